# shellcheck shell=bash
# Runs the analysis, queries, capture and annotations under ThreadSanitizer (4 minutes).
install_packages build test
run_setup build
flags="-fsanitize=thread"
# Without zstd's archive the agent is linked dynamically, as the sanitizer needs.
configure "$BUILD/threads" -DPATHLINE_PLUGIN=OFF -DPATHLINE_TESTS=OFF -DPATHLINE_zstd_ARCHIVE=OFF \
    -DCMAKE_C_COMPILER=gcc "-DCMAKE_C_FLAGS=$flags" "-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O1 -g"
say "Building with ThreadSanitizer"
compile "$BUILD/threads" --target pathline pathline-agent pathline_shared

[ $# -gt 0 ] || set -- tests/survive/test_threads.py tests/cli/test_{analyze,live,cache}.py
# The sanitizer needs a fixed layout of memory. Every process leaves its findings in a file, since a
# worker's exit status reaches no test.
status=0
BUILD=$BUILD/threads PATHLINE_SANITIZER_FLAGS=$flags PATHLINE_THREADS=4 \
    TSAN_OPTIONS="log_path=$RESULTS/race atexit_sleep_ms=0" \
    setarch --addr-no-randomize "$PYTHON" -m pytest --quiet "$@" || status=$?
if compgen -G "$RESULTS/race.*" >/dev/null; then
    grep -h '^SUMMARY' "$RESULTS"/race.* | sort | uniq -c >&2 || true
    die "ThreadSanitizer's reports are in $RESULTS"
fi
exit "$status"
