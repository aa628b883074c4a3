# shellcheck shell=bash
# Capstone 5, from its makers' Python package. Debian 12 has 4, which lacks LSE atomics, SVE and
# much of AVX-512, and which the command falls back on.
capstone_package=capstone==5.0.9
if [ ! -e "$BUILD/lib/libcapstone.so.5" ]; then
    install_packages disassembly
    install_python_tools "$capstone_package" || true
    capstone_library=$(find "$BUILD/venv" -name libcapstone.so -print -quit 2>/dev/null || true)
    if [ -n "$capstone_library" ]; then
        install -D -m 644 "$capstone_library" "$BUILD/lib/libcapstone.so.5"
    else
        rm -f "$BUILD/venv/installed-$capstone_package"
        say "Capstone 5 could not be installed; disassembly will use the system's Capstone"
    fi
fi
