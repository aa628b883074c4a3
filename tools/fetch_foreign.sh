#!/usr/bin/env bash
# Usage: fetch_foreign.sh ARCH FOLDER PACKAGE...
# Unpacks Debian packages of another architecture into FOLDER. It needs no root, and keeps its own
# package lists, so the machine's apt never learns of the architecture. A PACKAGE that ends in "+"
# stands for what that metapackage depends on, since the names of kernel packages keep changing.
# `dpkg-query --admindir FOLDER/.dpkg` tells which package, of which version, a file came from.
set -euo pipefail

arch=$1
folder=$2
shift 2
[ "$(cat "$folder/.packages" 2>/dev/null)" != "$*" ] || [ ! -d "$folder/.dpkg" ] || exit 0
echo "==> Fetching Debian's $arch packages: $*" >&2

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state/lists/partial" "$state/cache/archives/partial" "$state/packages"
options=(-qq "-oAPT::Architecture=$arch" "-oAPT::Architectures=$arch"
    "-oDir::State::Lists=$state/lists" -oDir::State::status=/dev/null "-oDir::Cache=$state/cache"
    -oDebug::NoLocking=1 -oAcquire::Languages=none -oAcquire::Retries=3
    "-oAPT::Sandbox::User=$(id -un)")
apt-get "${options[@]}" update

# Prints the kernel packages that a package depends on, at any depth.
kernel_parts() {
    apt-cache "${options[@]}" depends --recurse --important "$1" |
        grep -E '^linux-(image|headers)-[0-9]' | sort -u
}

packages=()
for package in "$@"; do
    case $package in
        *+) mapfile -t -O "${#packages[@]}" packages < <(kernel_parts "${package%+}") ;;
        *) packages+=("$package") ;;
    esac
done
(cd "$state/packages" && apt-get "${options[@]}" download "${packages[@]}")

rm -rf "$folder"
mkdir -p "$folder/.dpkg/info"
for package in "$state"/packages/*.deb; do
    dpkg-deb --vextract "$package" "$folder" | sed 's|^\.||; s|/$||; /^$/d' \
        >"$folder/.dpkg/info/$(dpkg-deb --field "$package" Package).list"
    printf 'Status: install ok installed\n%s\n\n' "$(dpkg-deb --field "$package")" \
        >>"$folder/.dpkg/status"
done
echo "$*" >"$folder/.packages"
