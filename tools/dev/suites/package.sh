# shellcheck shell=bash
# What ./dev package makes for this kind of host, each away from the checkout.
install_packages workbench package-test
./dev package here >/dev/null
compile "$BUILD" --target workbench-tests
"$PYTHON" -m pytest --quiet --numprocesses "$(nproc)" --dist loadfile \
    --junit-xml="$RESULTS/pytest.xml" tests/package "$@"
