# shellcheck shell=bash
# The real workbench under Xvfb, driven by real input; and ./dev run.
# The arguments choose JUnit tests, as CLASS or CLASS#METHOD.
install_packages workbench
[ -z "${PATHLINE_CDT:-}" ] || install_packages cdt
build_all
compile "$BUILD" --target workbench-tests

xvfb-run --auto-servernum --server-args '-screen 0 1440x900x24 -noreset' \
    tests/workbench/session.sh "$RESULTS/junit.xml" "$@"
[ $# -gt 0 ] || [ -z "${PATHLINE_CDT:-}" ] ||
    xvfb-run --auto-servernum --server-args '-screen 0 1440x900x24 -noreset' \
        tests/workbench/session.sh "$RESULTS/cdt.xml" CdtTest CdtGdbserverTest CdtRemoteTest
[ $# -gt 0 ] ||
    "$PYTHON" -m pytest --quiet --junit-xml="$RESULTS/pytest.xml" tests/workbench
