# shellcheck shell=bash
# clang-format and clang-tidy.
files=("$@")
[ $# -gt 0 ] || mapfile -t files < <(project_files '*.c' '*.h' '*.cpp')
[ -z "$FIX" ] || clang-format -i "${files[@]}"
clang-format --dry-run -Werror "${files[@]}"

# Configured apart from the build, and with the plugin, so that every file's flags are known.
install_packages build eclipse
run_setup build
configure "$BUILD/lint" -DPATHLINE_PLUGIN=ON
printf '%s\n' "${files[@]}" | { grep -E '\.c(pp)?$' || true; } |
    xargs -r -n 4 -P "$(nproc)" clang-tidy -p "$BUILD/lint" --quiet \
        --extra-arg=-Wno-error --extra-arg=-Wno-unknown-warning-option 2>&1 |
    { grep -v ' generated\.$' || true; }
