# shellcheck shell=bash
# Installs the update site into the newest Eclipse with its own p2, profiles, and uninstalls (3 minutes).
install_packages test workbench package-test
./dev package here
compile "$BUILD" --target workbench-tests
# shellcheck source=tools/dev/newest_eclipse.sh
source tools/dev/newest_eclipse.sh

export PATHLINE_PLATFORM=$RESULTS/plugins
cp -r "$NEWEST_ECLIPSE/plugins" "$PATHLINE_PLATFORM"
"$PYTHON" tests/workbench/newest/fetch.py "$PATHLINE_PLATFORM" tests/package/newest-p2.txt
"$PYTHON" -m pytest --quiet tests/package/test_site.py -k 'installs or too_old' "$@"
