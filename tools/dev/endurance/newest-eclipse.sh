# shellcheck shell=bash
# Runs the workbench's tests on the newest Eclipse platform, with Java 25 (6 minutes).
install_packages test workbench
build_all
compile "$BUILD" --target workbench-tests
# shellcheck source=tools/dev/newest_eclipse.sh
source tools/dev/newest_eclipse.sh

export PATHLINE_JAVA_OPTIONS="-Dpathline.choosers=true ${PATHLINE_JAVA_OPTIONS:-}"
WORKBENCH_INSTALLATION=$NEWEST_ECLIPSE xvfb-run --auto-servernum \
    --server-args '-screen 0 1440x900x24 -noreset' tests/workbench/session.sh "$RESULTS/junit.xml" "$@"
