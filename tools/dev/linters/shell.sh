# shellcheck shell=bash
# ShellCheck.
files=("$@")
[ $# -gt 0 ] || mapfile -t files < <(project_files '*.sh' dev .ci/run)
shellcheck --external-sources "${files[@]}"
