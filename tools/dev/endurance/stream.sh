# shellcheck shell=bash
# Streams at the highest rate, and checks that memory and descriptors stay flat (11 minutes).
install_packages test
build_native
PYTHONPATH=tests "$PYTHON" tests/survive/stream.py "$@" | tee "$RESULTS/figures.txt"
