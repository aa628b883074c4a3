# shellcheck shell=bash
# The C tests under AddressSanitizer and UndefinedBehaviorSanitizer.
install_packages build
run_setup build
configure "$BUILD/sanitize" -DPATHLINE_PLUGIN=OFF -DPATHLINE_SANITIZE=ON
compile "$BUILD/sanitize"
CMOCKA_MESSAGE_OUTPUT=xml CMOCKA_XML_FILE=$RESULTS/%g.xml \
    ctest --test-dir "$BUILD/sanitize" --output-on-failure --parallel "$(nproc)" "$@"
