# shellcheck shell=bash
# Builds build/sanitize with Clang, for the sanitizers and libFuzzer.
install_packages build test fuzz
run_setup build
# CMake would forget the other options on a change of compiler.
grep -qs '^CMAKE_C_COMPILER:.*clang' "$BUILD/sanitize/CMakeCache.txt" || rm -rf "$BUILD/sanitize"
configure "$BUILD/sanitize" -DCMAKE_C_COMPILER=clang -DPATHLINE_PLUGIN=OFF -DPATHLINE_SANITIZE=ON
compile "$BUILD/sanitize"
