# shellcheck shell=bash
# Only `./dev build` and the guest tests wait for cross compilers: a first `./dev run` needs none.
# shellcheck source=tools/dev/cross.sh
[ "${verb:-}" != build ] || source tools/dev/cross.sh
