#!/usr/bin/env bash
# session.sh RESULT_XML [TEST]...: runs JUnit tests in a fresh workbench on the current display.
# It fails on any entry in the Eclipse log, and on any complaint about Pathline's use of JNI.
# Tests whose names start with Cdt run in the Eclipse installation that PATHLINE_CDT names, if it is set.
# Other variables, all of which start with WORKBENCH_:
#   INSTALLATION  another Eclipse          WORKSPACE  one that is kept
#   ARGUMENTS     more for Eclipse         TOLERATES  a bundle that may write to the log
#   LOCALE        in place of C.UTF-8      CONFIG     a folder with GTK's settings
set -euo pipefail
result=$1
shift
root=$(readlink -f "$(dirname "$0")/../..")
build=${BUILD:-$root/build}
scratch=$(mktemp -d)
openbox >/dev/null 2>&1 &
window_manager=$!
trap 'kill $window_manager 2>/dev/null || true; rm -rf "$scratch"' EXIT

export NO_AT_BRIDGE=1 GDK_BACKEND=x11 LC_ALL=${WORKBENCH_LOCALE:-C.UTF-8} XDG_CACHE_HOME=$scratch/cache
export GSETTINGS_BACKEND=memory XDG_DATA_HOME=$scratch/data XDG_CONFIG_HOME=${WORKBENCH_CONFIG:-$scratch/config}
export PATHLINE_JAVA_OPTIONS="-Xcheck:jni -XX:TieredStopAtLevel=1 -Xmx1g ${PATHLINE_JAVA_OPTIONS:-}"
export DBUS_SESSION_BUS_ADDRESS=disabled: # neither the user's desktop, nor a bus that would outlive the session
unset DEBUGINFOD_URLS
installation=${WORKBENCH_INSTALLATION:-$build/workbench}
launcher=$installation/pathline-workbench
[[ ${1:-} != Cdt* || -z ${PATHLINE_CDT:-} ]] || installation=$(readlink -f "$PATHLINE_CDT")
if [ "$installation" != "$build/workbench" ]; then
    shopt -s nullglob
    python3 -B "$root/plugin/assemble_workbench.py" configure "$installation" "$scratch/configuration" \
        "$installation"/plugins/*/ "$build"/workbench/pathline/* \
        "$build"/workbench-tests/{plugins,org.pathline.tests.jar}
else
    cp -r "$build/workbench-tests/configuration" "$scratch"
fi
mkdir -p "$XDG_DATA_HOME/applications"
printf '[Desktop Entry]\nType=Application\nName=Files\nExec=ln -s %%f %s\n' "$XDG_DATA_HOME/shown" \
    >"$XDG_DATA_HOME/applications/files.desktop"
printf '[Default Applications]\ninode/directory=files.desktop\n' >"$XDG_DATA_HOME/applications/mimeapps.list"
echo only-for-tests >"$scratch/master-password"
output=${result%.xml}.log
workspace=${WORKBENCH_WORKSPACE:-workspace}
read -ra more <<<"${WORKBENCH_ARGUMENTS:-}"
status=0
cd "$scratch"
# LeakTest reads the count. LD_PRELOAD can name no path with a space, so this one is relative.
ln -s "$build/tests/tools/libblock_counter.so" .
timeout --kill-after 10 1800 env LD_PRELOAD=./libblock_counter.so COUNTED_BLOCKS="$scratch/blocks" \
    "$launcher" -data "$workspace" -install "$installation" \
    -configuration "$scratch/configuration" -application org.pathline.tests.runner \
    -eclipse.keyring "$scratch/keyring" -eclipse.password "$scratch/master-password" \
    -root "$root" -build "$build" -result "$result" -tests "$*" "${more[@]}" 2>&1 |
    tee "$output" | sed -un 's/^test: //p' || status=1

for log in "$workspace/.metadata/.log" configuration/*.log; do
    if [ -s "$log" ] && grep '^!ENTRY' "$log" | grep -v "^!ENTRY ${WORKBENCH_TOLERATES:-} " >/dev/null; then
        echo "The Eclipse log is not empty:" >&2
        head -n 40 "$log" >&2
        status=1
    fi
done
if grep -B1 'at org.pathline.core.internal.Native.*(Native Method)' "$output" | grep -E '^(WARNING|FATAL)' >&2; then
    status=1
fi
[ $status -eq 0 ] || echo "The workbench's output is in $output" >&2
exit $status
