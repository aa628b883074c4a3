# shellcheck shell=bash
# Runs the packages that are cross-built for AArch64 hosts under QEMU (4 minutes).
[ "$(uname -m)" = x86_64 ] || die "this host needs no emulator: run ./dev test package"
install_packages test arm-host
# The guest suite fetches the kernel, and with these arguments runs nothing.
run_script tools/dev/suites/guest.sh --collect-only >/dev/null
./dev package
tools/fetch_foreign.sh arm64 "$BUILD/hosts/arm64/java" openjdk-17-jre-headless libc6 libexpat1 \
    libgcc-s1 libstdc++6 zlib1g
"$PYTHON" -m pytest --quiet tests/package/arm_host.py "$@"
