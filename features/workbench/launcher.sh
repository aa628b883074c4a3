#!/bin/sh
# Starts the stand-alone workbench. The arguments are Eclipse's: -data WORKSPACE, -consoleLog, ...
# Its own are -open FILE, -sources FOLDER and -offer COMMAND; see docs/eclipse.md.
home=$(dirname "$(readlink -f "$0")")

fail() {
    printf 'pathline-workbench: error: %s\n  remedy: %s\n' "$1" "$2" >&2
    exit 1
}

# Whether that is Java 17 or later.
is_recent_java() {
    [ -n "$1" ] && "$1" -fullversion 2>&1 | grep -Eq 'version "(1[7-9]|[2-9][0-9])'
}

if [ -n "${PATHLINE_JAVA:-}" ]; then
    java=$PATHLINE_JAVA
    is_recent_java "$java" || fail "$java is not Java 17 or later" "correct or unset PATHLINE_JAVA"
else
    for java in "@Java_JAVA_EXECUTABLE@" "${JAVA_HOME:+$JAVA_HOME/bin/java}" java \
        /usr/lib/jvm/*/bin/java ""; do
        is_recent_java "$java" && break
    done
    [ -n "$java" ] || fail "Java 17 or later was not found" \
        "install it (on Debian or Ubuntu, openjdk-17-jre), or set PATHLINE_JAVA to its bin/java"
fi

case $(LC_ALL=C ldd "$home"/lib/libswt-pi3-*.so 2>&1) in
    *GLIBC_*"not found"*)
        fail "this system's C library is too old" \
            "use one with glibc 2.34 or later, such as Debian 12, Ubuntu 22.04 or RHEL 9"
        ;;
    *"=> not found"*)
        fail "GTK 3 was not found" "install it (on Debian or Ubuntu, libgtk-3-0)"
        ;;
esac

case " $* " in
    *" -application "*) ;;
    *)
        [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ] ||
            fail "there is no display" "start it on a desktop, or use the pathline command"
        ;;
esac

# In any other locale, Java cannot name a file whose path is not ASCII.
[ "$(locale charmap 2>/dev/null)" = UTF-8 ] || export LC_ALL=C.UTF-8
# Scroll bars that stay in view show how much of a report there is.
export GTK_OVERLAY_SCROLLING="${GTK_OVERLAY_SCROLLING:-0}"
# SWT's libraries are in lib/ once it is packaged, and until then where Debian keeps them.
# shellcheck disable=SC2086 # The variable holds several options.
exec "$java" -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED \
    -Djava.library.path="$home/lib:/usr/lib/jni" ${PATHLINE_JAVA_OPTIONS:-} \
    -jar "$home"/plugins/org.eclipse.equinox.launcher_*.jar -install "$home" -name Pathline \
    -nosplash "$@"
