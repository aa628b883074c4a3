# shellcheck shell=bash
# What the verbs of ./dev share: messages, installing and building.

# Debian's own Python, which sees Debian's Python packages whatever else is on PATH.
export PYTHON=/usr/bin/python3
export PYTHONDONTWRITEBYTECODE=1

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf 'dev: %s\n' "$*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "this needs root and there is no sudo. As root, run: $*"
    fi
}

# Installs those of the packages in tools/packages/GROUP.txt that are missing.
install_packages() {
    local group wanted=() missing=()
    for group in "$@"; do
        mapfile -t -O "${#wanted[@]}" wanted < <(sed '/^#/d; /^$/d' "tools/packages/$group.txt")
    done
    if ! command -v dpkg-query >/dev/null; then
        say "Not a Debian system. Pathline needs the equivalents of: ${wanted[*]}"
        return
    fi
    mapfile -t missing < <(comm -23 <(printf '%s\n' "${wanted[@]}" | sort -u) \
        <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
    [ "${#missing[@]}" -gt 0 ] || return 0
    say "Installing ${#missing[@]} Debian packages: ${missing[*]}"
    as_root apt-get -qq -o DPkg::Lock::Timeout=600 update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
        install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs pinned tools from PyPI, as NAME==VERSION, into $BUILD/venv.
install_python_tools() {
    local tool stamp
    for tool in "$@"; do
        stamp=$BUILD/venv/installed-$tool
        [ -e "$stamp" ] && continue
        say "Installing $tool from PyPI into build/venv"
        [ -x "$BUILD/venv/bin/pip" ] || "$PYTHON" -m venv "$BUILD/venv"
        "$BUILD/venv/bin/python" -m pip install --quiet --disable-pip-version-check "$tool"
        touch "$stamp"
    done
}

# Runs the scripts in tools/dev/setup/STAGE, each of which fetches one thing that apt cannot.
run_setup() {
    local script
    for script in "tools/dev/setup/$1"/*.sh; do
        # shellcheck source=/dev/null
        [ ! -e "$script" ] || source "$script"
    done
}

# Runs SCRIPT with the other arguments and these functions. It gets a shell of its own, because
# `set -e` would not hold inside a condition.
run_script() {
    bash -euo pipefail -c 'source tools/dev/common.sh; source "$0"' "$@"
}

# Configures FOLDER with the other arguments, keeping the generator of an existing build.
configure() {
    local folder=$1 generator=()
    shift
    [ -e "$folder/CMakeCache.txt" ] || generator=(-G Ninja)
    cmake -S "$ROOT" -B "$folder" "${generator[@]}" --log-level=WARNING "$@" >/dev/null
}

# Builds FOLDER, and shows the compiler's output only if it fails.
compile() {
    local folder=$1
    shift
    if ! cmake --build "$folder" --parallel "$(nproc)" "$@" >"$folder/build.log" 2>&1; then
        grep -v '^\[[0-9 ]' "$folder/build.log" >&2
        die "the build failed"
    fi
}

build_native() {
    install_packages build
    run_setup build
    say "Building the command, the agent and the demo"
    configure "$BUILD" -DPATHLINE_PLUGIN=OFF
    compile "$BUILD"
}

build_all() {
    install_packages build eclipse
    run_setup build
    say "Building Pathline and its workbench"
    configure "$BUILD" -DPATHLINE_PLUGIN=ON
    compile "$BUILD"
}

# Succeeds if the user chose to allow sampling, and it has been done.
offer_sampling_remedy() {
    local answer paranoid=/proc/sys/kernel/perf_event_paranoid
    local remedy=(/sbin/sysctl kernel.perf_event_paranoid=2)
    [ -r $paranoid ] && [ "$(<$paranoid)" -gt 2 ] || return 1
    say "To let users sample their own programs until the next boot: sudo ${remedy[*]}"
    [ -t 0 ] && command -v sudo >/dev/null || return 1
    read -r -p "Run that now? [y/N] " answer || return 1
    [[ $answer == [yY]* ]] && as_root "${remedy[@]}"
}
