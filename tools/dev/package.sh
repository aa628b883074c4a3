# shellcheck shell=bash
# ./dev package [here]
# Fills build/dist. With `here`, it does not also cross-build for the other kind of host.
if [ "${1:-here}" != here ] || [ $# -gt 1 ]; then
    die "package takes nothing, or 'here'"
fi
command -v dpkg >/dev/null ||
    die "packages are made on Debian. Elsewhere, use cmake --install; see docs/install.md"

# shellcheck source=tools/dev/cross.sh
source tools/dev/cross.sh
install_packages disassembly package
build_all

others=()
if [ $# -eq 0 ]; then
    # shellcheck source=tools/dev/other_host.sh
    source tools/dev/other_host.sh
    others+=("$other_host")
fi

say "Packing"
PYTHONPATH=tools:plugin "$PYTHON" -m dist "$BUILD" "${others[@]}"
find "${BUILD#"$ROOT"/}/dist" -type f -print0 | sort -z | xargs -0 du -h
