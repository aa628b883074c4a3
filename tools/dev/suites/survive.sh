# shellcheck shell=bash
# Damage, kills, full disks and failed allocations: a seeded part of what `./dev endure survive` runs.
install_packages survive
build_native
source tools/dev/sanitized.sh
export PATHLINE_FAULTY_BUILD=${PATHLINE_FAULTY_BUILD:-$BUILD/sanitize}
"$PYTHON" -m pytest --quiet --numprocesses "$(nproc)" \
    --junit-xml="$RESULTS/pytest.xml" tests/survive "$@"
