#!/bin/sh
# Starts the stand-alone workbench. The arguments are Eclipse's: -data WORKSPACE, -consoleLog, ...
# Its own are -open FILE, -sources FOLDER and -offer COMMAND; see docs/eclipse.md.
home=$(dirname "$(readlink -f "$0")")
# In any other locale, Java cannot name a file whose path is not ASCII.
[ "$(locale charmap 2>/dev/null)" = UTF-8 ] || export LC_ALL=C.UTF-8
# Scroll bars that stay in view show how much of a report there is.
export GTK_OVERLAY_SCROLLING="${GTK_OVERLAY_SCROLLING:-0}"
# shellcheck disable=SC2086 # The variable holds several options.
exec "${PATHLINE_JAVA:-@Java_JAVA_EXECUTABLE@}" -XX:+UseSerialGC \
    ${PATHLINE_JAVA_OPTIONS:-} -jar "$home"/plugins/org.eclipse.equinox.launcher_*.jar \
    -install "$home" -name Pathline -nosplash "$@"
