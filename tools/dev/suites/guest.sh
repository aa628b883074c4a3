# shellcheck shell=bash
# Captures from Debian's arm64 and armhf kernels under QEMU.
install_packages guest
# shellcheck source=tools/dev/cross.sh
source tools/dev/cross.sh
board=(busybox-static dropbear-bin libc6 libcrypt1 libgcc-s1 libgmp10 libtomcrypt1 libtommath1 zlib1g)
sudo=(sudo libaudit1 libcap-ng0 libpam0g libpam-modules libpcre2-8-0 libselinux1)
tools/fetch_foreign.sh arm64 "$BUILD/guest/arm64" linux-image-arm64+ linux-headers-arm64+ \
    "${board[@]}" "${sudo[@]}"
tools/fetch_foreign.sh armhf "$BUILD/guest/armhf" linux-image-armmp+ "${board[@]}"
build_native
"$PYTHON" -m pytest --quiet --junit-xml="$RESULTS/pytest.xml" tests/guest "$@"
