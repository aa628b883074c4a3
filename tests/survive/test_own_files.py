"""What Pathline writes replaces nothing unasked, and only its user can read it."""

import os
import pwd
import shutil
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.capture import AGENT, listening, needs_root, record, running
from support.survival import contents
from support.tool import BUILD, PATHLINE, pathline, run

# Each ends with the option that names its output.
WRITERS = {
    "record": [PATHLINE, "record", "-d", "0.1", "-p", os.getpid(), "--no-kernel", "-o"],
    "agent": [AGENT, "record", "-d", "0.1", "-p", os.getpid(), "--keep-images", "none", "-o"],
    "analyze": [PATHLINE, "analyze", "{capture}", "-o"],
    "follow": [PATHLINE, "analyze", "{capture}", "--follow", "-o"],
    "export": [PATHLINE, "export", "{capture}", "-o"],
    "session": [PATHLINE, "record", "-a", "--export-session"],
    "configuration": [PATHLINE, "record", "-a", "--export-configuration"],
}


def words_of(writer, capture):
    return [str(word).format(capture=capture) for word in WRITERS[writer]]


def assert_private(folder, uid=None):
    found = list(Path(folder).rglob("*"))
    assert found
    for path in found:
        status = path.lstat()
        assert not stat.S_IMODE(status.st_mode) & 0o077, path
        assert status.st_uid == (os.geteuid() if uid is None else uid), path


@pytest.mark.parametrize("writer", WRITERS)
def test_nothing_is_replaced_unasked(recorded, tmp_path, writer):
    shutil.copytree(recorded, tmp_path / "old.plc")
    pathline("analyze", tmp_path / "old.plc")
    (tmp_path / "notes").write_text("mine\n")
    (tmp_path / "link").symlink_to("notes")
    before = contents(tmp_path)
    for name in "old.plc", "old.plc/stream", "old.plr", "notes", "link":
        done = run(*words_of(writer, recorded), tmp_path / name, status=1)
        assert str(tmp_path / name) in done.stderr
        assert contents(tmp_path) == before, name


def test_what_force_replaces(recorded, tmp_path):
    notes = tmp_path / "notes"
    notes.write_text("mine\n")
    pathline("analyze", recorded, "-o", notes, "--force", status=1)
    run(*words_of("record", recorded), notes, "--force", status=1)
    assert notes.read_text() == "mine\n"
    pathline("export", recorded, "-o", notes, "--force")
    assert notes.read_text() == pathline("export", recorded).stdout


def test_a_link_to_a_report_stays_when_that_is_replaced(recorded, tmp_path):
    report = tmp_path / "kept/run.plr"
    report.parent.mkdir()
    pathline("analyze", recorded, "-o", report)
    old = report.stat().st_ino
    (tmp_path / "latest.plr").symlink_to("kept/run.plr")
    pathline("analyze", recorded, "-o", tmp_path / "latest.plr", "--force")
    assert os.readlink(tmp_path / "latest.plr") == "kept/run.plr"
    assert os.listdir(report.parent) == ["run.plr"]
    assert report.stat().st_ino != old
    assert pathline("export", report).stdout == pathline("export", recorded).stdout


def test_an_export_needs_no_force_where_nothing_can_be_lost(recorded, tmp_path):
    expected = pathline("export", recorded).stdout
    assert pathline("export", recorded, "-o", "/dev/stdout").stdout == expected
    (tmp_path / "empty").touch()
    pathline("export", recorded, "-o", tmp_path / "empty")
    assert contents(tmp_path) == {"empty": expected.encode()}


@pytest.mark.parametrize("writer", ["export", "session", "configuration"])
def test_links_and_pipes_are_written_through(recorded, tmp_path, writer):
    """The link `stdout` stands for /dev/stdout, which a run as root must not lose."""
    words = words_of(writer, recorded)
    run(*words, tmp_path / "plain")
    expected = (tmp_path / "plain").read_bytes()
    links = {"stdout": "/proc/self/fd/1", "to-empty": "empty", "to-absent": "absent"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    (tmp_path / "empty").touch()

    assert run(*words, tmp_path / "stdout", text=False).stdout == expected
    with tempfile.TemporaryFile() as nameless:
        subprocess.run([*words, tmp_path / "stdout"], stdout=nameless, check=True)
        assert nameless.read() == expected
    for target in "empty", "absent":
        run(*words, tmp_path / f"to-{target}")
        assert (tmp_path / target).read_bytes() == expected
    assert {name: os.readlink(tmp_path / name) for name in links} == links


def test_default_names_avoid_what_is_there(tmp_path):
    for recorder in PATHLINE, AGENT, PATHLINE:
        run(recorder, "record", "--keep-images", "none", "true", cwd=tmp_path)
    assert sorted(os.listdir(tmp_path)) == [f"capture-{number}.plc" for number in (1, 2, 3)]


def test_outputs_and_caches_are_private_whatever_the_umask(recorded, tmp_path):
    for writer in WRITERS:
        run(*words_of(writer, recorded), tmp_path / writer, umask=0)
    with listening("--allow-command") as (address, environment):
        options = {"env": environment | {"XDG_CACHE_HOME": str(tmp_path / "cache")}, "umask": 0}
        busy = ["--no-kernel", "--rate", "high", "sh", "-c", "seq 2000000 >/dev/null"]
        record(tmp_path / "remote.plc", "-t", address, *busy, **options)
    pathline("analyze", tmp_path / "remote.plc", **options)
    assert sorted(os.listdir(tmp_path / "cache/pathline")) == ["fetched", "sections"]
    assert_private(tmp_path)


def test_temporary_files_are_private(errand, tmp_path):
    record(tmp_path / "run.plc", "--no-kernel", "--keep-images", "none", errand, "burn", "50")
    (tmp_path / "tmp").mkdir()
    hanging = {"FAULT": "hang", "FAULT_PATH": str(errand), "TMPDIR": str(tmp_path / "tmp")}
    hanging["LD_PRELOAD"] = str(BUILD / "tests/tools/libmapping_fault.so")
    words = [PATHLINE, "report", tmp_path / "run.plc"]
    with running(*words, env=os.environ | hanging, umask=0) as reporter:
        assert reporter.stderr.readline() == "hanging\n"
        assert_private(tmp_path / "tmp")
        reporter.terminate()
        reporter.communicate()
    assert contents(tmp_path / "tmp") == {}


def test_the_agent_that_is_copied_to_a_board_is_private(tmp_path):
    """The board's gzip looks at the folder into which it unpacks the agent."""
    scripts = {
        "ssh": 'for last; do :; done; exec sh -c "$last"',
        "gzip": f'stat -c %a "$TMPDIR"/.pathline-* "$TMPDIR"/.pathline-*/* >{tmp_path}/modes; '
        f'exec {shutil.which("gzip")} "$@"',
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o700)
    (tmp_path / "tmp").mkdir()
    settings = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TMPDIR": str(tmp_path / "tmp")}
    words = ["-t", "ssh://127.0.0.1", "--keep-images", "none", "true"]
    record(tmp_path / "run.plc", *words, env=os.environ | settings, umask=0)
    assert (tmp_path / "modes").read_text().split() == ["700", "700"]
    assert contents(tmp_path / "tmp") == {}


@needs_root
@pytest.mark.skipif(not shutil.which("sudo"), reason="sudo is not installed")
def test_with_sudo_only_the_agent_is_root_and_the_files_are_the_users():
    """The rule that lets nobody use sudo exists only in a mount namespace of the test's own."""
    nobody = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        agent, command = shutil.copy(AGENT, folder), shutil.copy(PATHLINE, folder)
        (folder / "sudoers").write_text(f"Defaults !fqdn\nnobody ALL=NOPASSWD: {agent}\n")
        (folder / "sudoers").chmod(0o440)
        (folder / "home").mkdir()
        os.chown(folder / "home", nobody.pw_uid, nobody.pw_gid)
        inside = ["unshare", "--mount", "--net", "sh", "-c"]
        inside += ['mount --bind "$0" /etc/sudoers && exec "$@"', folder / "sudoers"]
        inside += ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}"]
        words = ["--clear-groups", command, "record", "--sudo", "-o", "run.plc", "id", "-u"]
        assert run(*inside, *words, cwd=folder / "home", umask=0).stdout == "0\n"
        assert_private(folder / "home", nobody.pw_uid)
