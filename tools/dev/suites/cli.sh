# shellcheck shell=bash
# The pathline command, on real programs and recordings.
build_native
"$PYTHON" -m pytest --quiet --junit-xml="$RESULTS/pytest.xml" tests/cli "$@"
