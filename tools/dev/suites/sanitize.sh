# shellcheck shell=bash
# The C tests, and a short run of each fuzz target, under AddressSanitizer and
# UndefinedBehaviorSanitizer. With arguments, only the C tests that those choose.
source tools/dev/sanitized.sh
CMOCKA_MESSAGE_OUTPUT=xml CMOCKA_XML_FILE=$RESULTS/%g.xml \
    ctest --test-dir "$BUILD/sanitize" --output-on-failure --parallel "$(nproc)" "$@"
[ $# -gt 0 ] || "$PYTHON" -m pytest --quiet --numprocesses "$(nproc)" \
    --junit-xml="$RESULTS/pytest.xml" tests/fuzz
