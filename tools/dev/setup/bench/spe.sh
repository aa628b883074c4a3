# shellcheck shell=bash
# The SPE benchmark's records point into a program for AArch64.
[ "$(uname -m)" = aarch64 ] || install_packages cross-arm64
