# shellcheck shell=bash
# The C tests.
build_native
CMOCKA_MESSAGE_OUTPUT=xml CMOCKA_XML_FILE=$RESULTS/%g.xml \
    ctest --test-dir "$BUILD" --output-on-failure --parallel "$(nproc)" "$@"
