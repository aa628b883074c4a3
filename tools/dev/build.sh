# shellcheck shell=bash
# ./dev build [native]
case ${1:-all} in
    all) build_all ;;
    native) build_native ;;
    *) die "build takes nothing, or 'native'" ;;
esac
