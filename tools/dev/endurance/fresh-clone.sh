# shellcheck shell=bash
# Follows the README in a new Debian 12 root: git clone, ./dev run, ./dev test [SUITE]... (20 minutes).
# It clones what is committed, as an ordinary user who has sudo.
install_packages workbench
# shellcheck source=tools/dev/fresh_root.sh
source tools/dev/fresh_root.sh

as_user() {
    in_root bookworm user "$1"
}

# Runs the README's first command on the current display, and closes the window that it opens.
run_on_desktop() {
    local runner
    openbox >/dev/null 2>&1 &
    as_user "cd pathline; DISPLAY=$DISPLAY NO_AT_BRIDGE=1 ./dev run" &
    runner=$!
    until xdotool search --onlyvisible --name '\.plr - Pathline' >/dev/null; do
        [ -e "/proc/$runner" ] || die "./dev run ended without opening the report"
        sleep 1
    done
    # The picture is for people, so it waits a moment for the panes.
    sleep 5
    import -window root "$RESULTS/run.png"
    xdotool key alt+F4
    wait "$runner"
    as_user '! cat pathline/build/workspace/.metadata/.log 2>/dev/null'
}

make_root bookworm
install_in_root bookworm ca-certificates git sudo
as_root git -c safe.directory='*' clone --quiet --bare --no-hardlinks "$ROOT" "$roots/bookworm/srv/pathline.git"
in_root bookworm root 'chown -R user /srv/pathline.git
    echo "user ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/user'
as_user 'git clone --quiet file:///srv/pathline.git'

say "./dev run, without a display"
as_user 'cd pathline; ./dev run' | tee "$RESULTS/run.txt"
grep -q median "$RESULTS/run.txt"

say "./dev run, on a desktop"
exec {numbers}< <(exec Xvfb -displayfd 1 -noreset -screen 0 1440x900x24)
server=$!
read -r number <&"$numbers"
trap 'kill "$server"; remove_roots' EXIT
DISPLAY=:$number run_on_desktop

say "./dev test $*"
as_user "cd pathline; ./dev test $*"
