# shellcheck shell=bash
# ./dev test [SUITE]... [-- ARGUMENT...]
# Each suite is tools/dev/suites/SUITE.sh. It gets the arguments, and leaves JUnit XML in $RESULTS.

suites=()
while [ $# -gt 0 ] && [ "$1" != -- ]; do
    [ -e "tools/dev/suites/$1.sh" ] ||
        die "no suite '$1'. There are: $(basename -s .sh tools/dev/suites/*.sh | xargs)"
    suites+=("$1")
    shift
done
[ $# -eq 0 ] || shift
[ "${#suites[@]}" -gt 0 ] || mapfile -t suites < <(basename -s .sh tools/dev/suites/*.sh)

paranoid=$(cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null || echo 0)
if [ "$(id -u)" -ne 0 ] && [ "$paranoid" -gt 2 ] && ! offer_sampling_remedy; then
    say "kernel.perf_event_paranoid is $paranoid, so the tests that sample a program will fail"
fi

install_packages test
rm -rf "$BUILD/results"
for suite in "${suites[@]}"; do
    export RESULTS=$BUILD/results/$suite
    mkdir -p "$RESULTS"
    say "Suite: $suite"
    run_script "tools/dev/suites/$suite.sh" "$@" || touch "$RESULTS/failed"
done
"$PYTHON" tools/count_results.py "$BUILD/results"
