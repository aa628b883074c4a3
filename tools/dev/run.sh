# shellcheck shell=bash
# ./dev run [WORKBENCH_ARGUMENT]...
# Profiles the demo and shows its report: in the workbench, or else on the terminal.
workspace=${PATHLINE_WORKSPACE:-$BUILD/workspace}
pathline=$BUILD/bin/pathline
demo=$BUILD/bin/pathline-demo

has_display() {
    [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]
}

# Prints the path, without a suffix, of the first free NAME-N in the workspace.
free_name() {
    local number=1
    while compgen -G "$workspace/captures/$1-$number.pl[cr]" >/dev/null; do
        number=$((number + 1))
    done
    echo "$workspace/captures/$1-$number"
}

record_demo() {
    say "Profiling the demo, a camera's image pipeline on four threads"
    name=$(free_name pathline-demo)
    "$pathline" record --no-kernel -o "$name.plc" -- "$demo"
}

print_report() {
    "$pathline" report "$name.plr"
    say "$1, so the report is above. On a desktop, ./dev run opens it in Eclipse."
    say "More: build/bin/pathline report ${name#"$ROOT"/}.plr --view lines"
}

if has_display; then
    build_all
else
    build_native
fi

mkdir -p "$workspace/captures"
if ! record_demo && ! { offer_sampling_remedy && record_demo; }; then
    say "The demo cannot be sampled here, so this is a capture of it that comes with Pathline"
    name=$(free_name bundled-demo)
    cp -r demo/bundled.plc "$name.plc"
fi
"$pathline" analyze "$name.plc" -o "$name.plr"

if ! has_display; then
    print_report "There is no display (DISPLAY and WAYLAND_DISPLAY are not set)"
else
    say "Opening the report in Eclipse. Double-click a function to see its hottest line."
    "$BUILD/workbench/pathline-workbench" -data "$workspace" -open "$name.plr" -sources demo \
        -offer "\"$demo\"" "$@" >"$workspace/workbench.log" 2>&1 ||
        print_report "Eclipse did not run on this display (see $workspace/workbench.log)"
fi
