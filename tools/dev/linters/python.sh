# shellcheck shell=bash
# ruff on all Python, and mypy on what is not a test.
install_python_tools ruff==0.6.9 mypy==1.11.2
export RUFF_NO_CACHE=true
files=("$@")
[ $# -gt 0 ] || mapfile -t files < <(project_files '*.py')
if [ -n "$FIX" ]; then
    "$BUILD/venv/bin/ruff" check --quiet --fix-only "${files[@]}"
    "$BUILD/venv/bin/ruff" format --quiet "${files[@]}"
fi
"$BUILD/venv/bin/ruff" format --quiet --check "${files[@]}"
"$BUILD/venv/bin/ruff" check --quiet "${files[@]}"
mapfile -t typed < <(project_files '*.py' ':!tests'; project_files 'tests/bench/*.py')
"$BUILD/venv/bin/mypy" --cache-dir "$BUILD/mypy" --no-error-summary "${typed[@]}"
