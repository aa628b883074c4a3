# shellcheck shell=bash
# ./dev lint [--fix] [LANGUAGE [FILE]...]
# Each language is tools/dev/linters/LANGUAGE.sh, which gets the files, if any were named.

export FIX=
if [ "${1:-}" = --fix ]; then
    FIX=1
    shift
fi
linters=(tools/dev/linters/*.sh)
if [ $# -gt 0 ]; then
    linters=("tools/dev/linters/$1.sh")
    [ -e "${linters[0]}" ] ||
        die "no linter '$1'. There are: $(basename -s .sh tools/dev/linters/*.sh | xargs)"
    shift
fi

# Prints the project's files that match the patterns, committed or not.
project_files() {
    git ls-files --cached --others --exclude-standard --deduplicate -- "$@" |
        while read -r file; do [ ! -e "$file" ] || echo "$file"; done
}
export -f project_files

install_packages lint
failed=()
for linter in "${linters[@]}"; do
    language=$(basename -s .sh "$linter")
    say "Lint: $language"
    bash -euo pipefail -c 'source tools/dev/common.sh; source "$0"' "$linter" "$@" ||
        failed+=("$language")
done
[ "${#failed[@]}" -eq 0 ] || die "lint failed: ${failed[*]}"
say "Lint is clean"
