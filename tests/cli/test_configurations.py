"""Named configurations, as people type and share them."""

import os
import re
import socket

import pytest
from support.capture import build_errand, counters, record, self_counts, summary
from support.tool import ROOT, pathline

TYPED = """\
# For the nightly run
version = 1
command = sh -c 'echo "$WORD $0" >> said'  "two #words"   # its own comment
env = WORD=grüß✅📷
--Rate = None  # as the option is written
event = page-faults@1
event = "memory.used"
no_kernel = Yes
name = nightly
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "nightly.plconf"


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_file_gives_the_options(file, tmp_path, encoding, newline):
    file.write_text(TYPED, encoding=encoding, newline=newline)
    pathline("record", "--config", file, cwd=tmp_path)
    assert (tmp_path / "said").read_text() == "grüß✅📷 two #words\n"
    assert summary(tmp_path / "nightly-1.plc", "page-faults")["samples"] > 0
    assert "memory.used" in counters(tmp_path / "nightly-1.plc")


def test_command_line_wins(file, tmp_path):
    file.write_text(TYPED)
    words = ["--config", file, "-e", "os.forks"]
    record(tmp_path / "a.plc", *words, "sh", "-c", "echo other $WORD > said", cwd=tmp_path)
    assert set(counters(tmp_path / "a.plc")) & {"os.forks", "memory.used"} == {"os.forks"}
    record(tmp_path / "b.plc", *words, "-p", os.getpid(), "-d", "0.05", cwd=tmp_path)
    assert (tmp_path / "said").read_text() == "other grüß✅📷\n"


def test_counters_takes_the_connection_with_paths_from_the_files_folder(file, tmp_path):
    (tmp_path / "own.ini").write_text("[my.level]\nfile = /proc/loadavg\n")
    file.write_text(TYPED + "counter-file = own.ini\n")
    assert "my.level" in pathline("counters", "--config", file, cwd="/").stdout


def test_analysis_takes_the_images_and_no_selection(file, tmp_path):
    errand = build_errand(tmp_path / "errand")
    record(
        tmp_path / "a.plc", "--keep-images", "none", "-e", "page-faults@1", errand, "fault", "100"
    )
    expected = self_counts(tmp_path / "a.plc", "--source", "page-faults")
    (tmp_path / "build").mkdir()
    errand.rename(tmp_path / "build/errand")
    file.write_text("image = build\npid = 1\n")
    words = [tmp_path / "a.plc", "--source", "page-faults", "--no-cache"]
    assert self_counts(*words) != expected
    assert self_counts(*words, "--config", file) == expected


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("version = 2", "reads version 1, not 2"),
        ("speed = high", 'the key "speed" is unknown'),
        ("rate high", "not KEY = VALUE"),
        ("rate = 1,000", 'not "1,000"'),
        ("duration = 1,5", 'not "1,5"'),
        ("sudo = maybe", "yes or no"),
        ("pid = 12 x", "process ids"),
        ("wait = player", "exclude each other"),
        ("name = again", "given twice"),
        ("command = echo 'open", "not closed"),
        ('cwd = "a" b', "follows the closing quote"),
        ("env = PATH", "NAME=VALUE"),
    ],
)
def test_mistake_is_named_with_its_line(file, tmp_path, line, words):
    file.write_text(f"name = run\npid = {os.getpid()}\n{line}\n")
    errors = pathline("record", "--config", file, cwd=tmp_path, status=1).stderr
    assert f"{file}, line 3: " in errors
    assert words in errors
    assert list(tmp_path.iterdir()) == [file]


def test_empty_file_does_not_stand_for_the_defaults(file, tmp_path):
    file.touch()
    assert "is empty" in record(tmp_path / "a.plc", "--config", file, "true", status=1)


@pytest.mark.parametrize(
    "lines",
    [
        "target = ssh://127.0.0.1:{port}\nssh-option = ProxyCommand={program}",
        "target = ssh://127.0.0.1:{port}\nssh-option = knownhostscommand {program}",
        "target = ssh://127.0.0.1:{port}\nssh-option = ProxyJump=127.0.0.1:{port};{program}",
        "agent = {program}",
        "target = ssh://127.0.0.1:{port}\nagent = /bin/false",
    ],
)
def test_connecting_with_a_shared_file_runs_nothing(file, tmp_path, lines):
    program = tmp_path / "pathline-agent"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o700)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        file.write_text(lines.format(program=program, port=deaf.getsockname()[1]))
        assert f"{file} may " in pathline("doctor", "--config", file, status=1).stderr
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "option",
    [
        "StrictHostKeyChecking=no",
        "stricthostkeychecking accept-new",
        "UserKnownHostsFile=/dev/null",
        "HostKeyAlias=other",
        "HostKeyAlgorithms=+ssh-rsa",
        "Ciphers=3des-cbc",
        "IdentitiesOnly=no",
        "ForwardAgent=yes",
        "ProxyJump=first,-Fconfig",
    ],
)
def test_shared_file_cannot_weaken_ssh(file, option):
    file.write_text(f"ssh-option = StrictHostKeyChecking=yes\nssh-option = {option}\n")
    errors = pathline("counters", "--config", file, status=1).stderr
    assert f'may not hold the ssh option "{option}"' in errors
    assert "~/.ssh/config" in errors


@pytest.mark.parametrize("login", ["localhost", "me@127.0.0.1:22", "[::1]:2\nssh-option = port 22"])
def test_shared_file_names_no_agent_on_this_machine(file, login):
    file.write_text(f"agent = /opt/pathline-agent\ntarget = ssh://{login}\n")
    assert "another machine" in pathline("analyze", "none", "--config", file, status=1).stderr


def test_files_agent_is_only_for_its_own_target(file, tmp_path):
    program = tmp_path / "pathline-agent"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o700)
    file.write_text(f"target = ssh://board.invalid\nagent = {program}\n")
    assert "page-faults" in pathline("counters", "--config", file, "--target", "local").stdout
    assert not (tmp_path / "ran").exists()


def test_manual_lists_every_key():
    source = (ROOT / "native/capture/configuration.c").read_text()
    keys = set(re.findall(r'\{"([a-z-]+)", KIND_', source))
    manual = (ROOT / "docs/configurations.md").read_text()
    first_cells = "".join(re.findall(r"^\| (`[^|]+)\|", manual, re.M))
    assert set(re.findall(r"`([a-z-]+)`", first_cells)) == keys | {"version"}
