# shellcheck shell=bash
# ./dev bench [NAME]...
# Each benchmark is tests/bench/bench_NAME.py. Its recordings are kept in build/bench.
names=("$@")
[ $# -gt 0 ] || mapfile -t names < <(basename -s .py tests/bench/bench_*.py | sed 's/^bench_//')
install_packages bench
build_native
run_setup bench
mkdir -p "$BUILD/bench"
for name in "${names[@]}"; do
    [ -e "tests/bench/bench_$name.py" ] || die "no benchmark '$name'"
    say "Benchmark: $name"
    "$PYTHON" "tests/bench/bench_$name.py"
done
