# shellcheck shell=bash
# ./dev endure [all | NAME...] [-- ARGUMENT...]
# Each long run is tools/dev/endurance/NAME.sh. It gets the arguments, may leave files in $RESULTS,
# and fails by its exit status. Its first comment says in one line what it does and how long it takes.
runs=tools/dev/endurance

all_names() {
    local script
    for script in "$runs"/*.sh; do
        [ ! -e "$script" ] || basename -s .sh "$script"
    done
}

list_runs() {
    local name
    echo "Usage: ./dev endure all | NAME... [-- ARGUMENT...]"
    echo
    for name in $(all_names); do
        printf '  %-12s %s\n' "$name" \
            "$(sed -n '/^# shellcheck/d; /^# /{s///p;q}' "$runs/$name.sh")"
    done
}

names=()
while [ $# -gt 0 ] && [ "$1" != -- ]; do
    if [ "$1" = all ]; then
        mapfile -t -O "${#names[@]}" names < <(all_names)
    elif [ -e "$runs/$1.sh" ]; then
        names+=("$1")
    else
        die "no long run '$1'. There are: $(all_names | xargs)"
    fi
    shift
done
[ $# -eq 0 ] || shift
[ "${#names[@]}" -gt 0 ] || list_runs

failed=()
for name in "${names[@]}"; do
    export RESULTS=$BUILD/endurance/$name
    rm -rf "$RESULTS"
    mkdir -p "$RESULTS"
    say "Long run: $name"
    run_script "$runs/$name.sh" "$@" || failed+=("$name")
done
[ "${#failed[@]}" -eq 0 ] || die "failed: ${failed[*]}"
[ "${#names[@]}" -eq 0 ] || say "Passed: ${names[*]}"
