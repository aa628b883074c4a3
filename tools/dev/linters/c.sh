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

# Runs clang-tidy, with the other arguments last, on the files that end in ENDING.
tidy() {
    local ending=$1
    shift
    printf '%s\n' "${files[@]}" | { grep -E "\\.$ending\$" || true; } |
        xargs -r -I FILE -P "$(nproc)" clang-tidy --quiet --extra-arg=-Wno-error \
            --extra-arg=-Wno-unknown-warning-option FILE "$@" 2>&1 |
        { grep -v ' generated\.$' || true; }
}

tidy c -p "$BUILD/lint"
# The only C++ is in workloads, which the tests compile themselves.
tidy cpp -- -std=c++17 -Wall -Wextra
