# shellcheck shell=bash
# Assembles the newest Eclipse platform in $NEWEST_ECLIPSE, and points PATHLINE_JAVA at a Java for it.
# It needs a finished build.
NEWEST_ECLIPSE=$BUILD/newest-eclipse
export PATHLINE_JAVA=$BUILD/newest-java/bin/java
artifacts=tests/workbench/newest/artifacts.txt

if [ ! -x "$PATHLINE_JAVA" ]; then
    command -v micromamba >/dev/null ||
        die "the newest Eclipse needs a Java from conda-forge; install micromamba, and run this again"
    say "Installing Java 25 from conda-forge into build/newest-java"
    micromamba create --quiet --yes --prefix "$BUILD/newest-java" --override-channels \
        --channel conda-forge --no-deps openjdk=25
fi

if ! cmp -s "$artifacts" "$NEWEST_ECLIPSE/artifacts.txt"; then
    install_packages newest-eclipse
    say "Fetching the newest Eclipse from Maven Central into build/newest-eclipse"
    rm -rf "$NEWEST_ECLIPSE"
    "$PYTHON" plugin/assemble_workbench.py gather tests/workbench/newest/bundles.toml "$NEWEST_ECLIPSE/plugins"
    "$PYTHON" tests/workbench/newest/fetch.py "$NEWEST_ECLIPSE/plugins" "$artifacts"
    cp "$artifacts" "$NEWEST_ECLIPSE"
fi
cp "$BUILD/workbench/pathline-workbench" "$NEWEST_ECLIPSE"
