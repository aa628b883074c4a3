# shellcheck shell=bash
# New Debian roots for the long runs. They reach packages in the way that this machine does.
install_packages fresh-root
roots=$(mktemp -d /var/tmp/pathline-roots.XXXXXX)

remove_roots() {
    as_root rm -rf --one-file-system "$roots"
}
trap remove_roots EXIT

debian_mirror() {
    # shellcheck disable=SC2016 # These are apt's variables.
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

# Makes $roots/RELEASE: the least of Debian, with an ordinary user.
make_root() {
    local release=$1 folder=$roots/$1 file
    [ -n "$(debian_mirror)" ] || as_root apt-get -qq -o DPkg::Lock::Timeout=600 update
    say "Making a root of Debian $release"
    as_root debootstrap --variant=minbase "$release" "$folder" "$(debian_mirror)" \
        >"$RESULTS/debootstrap-$release.log" || die "see $RESULTS/debootstrap-$release.log"
    for file in /etc/{hosts,resolv.conf,pip.conf} /usr/local/share/ca-certificates; do
        [ ! -e "$file" ] || as_root cp -rL --parents "$file" "$folder"
    done
    apt-config dump | sed -n '/^Acquire::https\?::Proxy/p' |
        as_root tee "$folder/etc/apt/apt.conf.d/proxy" >/dev/null
    in_root "$release" root 'useradd --create-home --shell /bin/bash user'
}

# Runs a script in the root of RELEASE, as USER. Unlike chroot, pivot_root lets it make namespaces.
in_root() {
    # shellcheck disable=SC2016 # The inner shell expands them.
    as_root unshare --mount sh -ec '
        mount --bind "$0" "$0"
        cd "$0"
        mount -t proc proc proc
        mount --rbind /sys sys
        mount --rbind /dev dev
        pivot_root . mnt
        umount --lazy /mnt
        exec env -i /sbin/runuser --login "$1" --command "set -e; $2"' "$roots/$1" "$2" "$3" </dev/null
}

install_in_root() {
    local release=$1
    shift
    in_root "$release" root "apt-get -qq update
        DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $*" \
        >>"$RESULTS/apt-$release.log" 2>&1 || die "see $RESULTS/apt-$release.log"
}
