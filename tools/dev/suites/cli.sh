# shellcheck shell=bash
# The pathline command, on real programs and recordings.
# Cross compilers make the Arm programs; on x86-64, the 32-bit libraries make one more.
host=$(dpkg --print-architecture 2>/dev/null || true)
install_packages cross-armhf
[ "$host" = arm64 ] || install_packages cross-arm64 test-i386
[ "$host" = amd64 ] || install_packages cross-amd64
build_native
# The exports are read by pprof, and with Perfetto's schema.
install_packages exports
install_python_tools protobuf==7.37.1 perfetto==0.59.1
"$PYTHON" -m pytest --quiet --numprocesses "$(nproc)" --dist loadfile \
    --junit-xml="$RESULTS/pytest.xml" tests/cli "$@"
