# shellcheck shell=bash
# Opens and closes 200 reports in Eclipse under -Xcheck:jni, and looks for leaks (6 minutes).
install_packages test workbench
build_all
compile "$BUILD" --target workbench-tests

PATHLINE_JAVA_OPTIONS=-Dpathline.reports=${1:-200} xvfb-run --auto-servernum \
    --server-args '-screen 0 1440x900x24 -noreset' tests/workbench/session.sh "$RESULTS/junit.xml" LeakTest
