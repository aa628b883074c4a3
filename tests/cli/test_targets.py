"""Reaching agents on loopback: a listening one, a stand-in for ssh, and links that misbehave."""

import contextlib
import os
import shutil
import socket
import threading
import time

import pytest
from support.capture import (
    AGENT,
    END,
    HELLO,
    PIECE,
    RECORDS,
    build_errand,
    chunk,
    counters,
    finish,
    kinds,
    listening,
    record,
    recording,
    self_counts,
    wait_until,
    warnings,
)
from support.tool import pathline, run


@pytest.fixture(scope="module")
def errand(tmp_path_factory):
    return build_errand(tmp_path_factory.mktemp("errand") / "errand")


@pytest.fixture
def capture(tmp_path):
    return tmp_path / "run.plc"


@contextlib.contextmanager
def serving(handle):
    """Gives the address of a server on loopback that passes its first connection to `handle`."""

    def serve():
        with contextlib.suppress(OSError), server.accept()[0] as connection:
            handle(connection)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{server.getsockname()[1]}"


class Link:
    """Carries a connection to an agent in small pieces, at a limited rate, until it is cut."""

    def __init__(self, address, bytes_per_second=None):
        self.port = int(address.rpartition(":")[2])
        self.bytes_per_second = bytes_per_second
        self.received = 0
        self.is_cut = False

    def __call__(self, host):
        with socket.create_connection(("127.0.0.1", self.port)) as agent:
            threading.Thread(target=self.pass_up, args=(host, agent), daemon=True).start()
            while not self.is_cut and (data := agent.recv(1499)):
                host.sendall(data)
                self.received += len(data)
                time.sleep(len(data) / self.bytes_per_second if self.bytes_per_second else 0)
            agent.shutdown(socket.SHUT_RDWR)
            host.shutdown(socket.SHUT_RDWR)

    @staticmethod
    def pass_up(host, agent):
        with contextlib.suppress(OSError):
            while data := host.recv(7):
                agent.sendall(data)


def test_listening_agent_needs_its_token(tmp_path, capture):
    with listening() as (address, environment):
        words = ["--target", address, "-p", os.getpid(), "-d", "0.1"]
        assert "needs its token" in record(capture, *words, status=1)
        token = environment["PATHLINE_TOKEN"]
        for wrong in (token[:-1], token + "0"):
            assert "refused the token" in record(
                capture, *words, status=1, env={**environment, "PATHLINE_TOKEN": wrong}
            )
        for encoding in "utf-8-sig", "utf-16":
            (tmp_path / "token").write_text(f"{token}\r\n", encoding=encoding)
            record(tmp_path / f"{encoding}.plc", *words, "--token-file", tmp_path / "token")


def test_listening_agent_takes_commands_and_counter_files_only_from_its_owner(tmp_path, capture):
    (tmp_path / "level").write_text("42\n")
    (tmp_path / "own.ini").write_text(f"[level]\nfile = {tmp_path}/level\n")
    with listening("--counter-file", tmp_path / "own.ini") as (address, environment):
        refused = {"env": environment, "status": 1}
        assert "--allow-command" in record(
            capture, "-t", address, "touch", tmp_path / "ran", **refused
        )
        words = ["-t", address, "-p", os.getpid(), "-d", "0.1"]
        assert "from the network" in record(
            capture, *words, "--counter-file", tmp_path / "own.ini", **refused
        )
        record(capture, *words, "-e", "level", env=environment)
    assert not (tmp_path / "ran").exists()
    assert counters(capture)["level"]["maximum"] == 42


def test_each_build_crosses_a_link_once(errand, tmp_path):
    received = []
    with listening("--allow-command") as (address, environment):
        environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
        for name in "ab":
            link = Link(address)
            with serving(link) as near_end:
                words = ["-t", near_end, "--no-kernel", errand, "burn", "100"]
                record(tmp_path / f"{name}.plc", *words, env=environment)
            received.append(link.received)
    assert received[1] < received[0] / 5
    assert errand.read_bytes() in [
        path.read_bytes() for path in (tmp_path / "b.plc/files").iterdir()
    ]


@pytest.mark.parametrize("buffer", ["streaming", "small"])
def test_slow_link_delivers_all_in_the_end(errand, capture, buffer):
    with (
        listening("--allow-command") as (address, environment),
        serving(Link(address, 500_000)) as near_end,
    ):
        words = ["--buffer", buffer, "--no-kernel", errand, "churn", "100"]
        record(capture, "-t", near_end, *words, env=environment)
    assert kinds(capture)[-1] == END
    assert self_counts(capture)["churn"] > 50


def test_dropped_link_keeps_what_arrived_and_the_agent_lives_on(errand, tmp_path, capture):
    with listening("--allow-command") as (address, environment):
        link = Link(address)
        with (
            serving(link) as near_end,
            recording(
                capture, "-t", near_end, errand, "burn", "900000", env=environment
            ) as recorder,
        ):
            wait_until(lambda: kinds(capture).count(RECORDS) > 2)
            link.is_cut = True
            assert "as incomplete" in finish(recorder, status=1)
        pathline("doctor", "-t", address, env=environment)
    assert "broke off" in warnings(capture)
    assert self_counts(capture)["hot"] > 0


@pytest.mark.parametrize(
    "answer, message",
    [
        (b"SSH-2.0-something\r\n", "is not pathline-agent"),
        (chunk(HELLO, b"\x02", b"pathline-agent 9\0"), "pathline-agent 9 speaks protocol 2"),
        (chunk(HELLO, b"\x01") + chunk(PIECE, b"../../outside\0", b"", b"\x01"), "out of place"),
        (chunk(HELLO, b"\x01") + chunk(RECORDS, b"records")[:-1] + b"!", "arrived damaged"),
    ],
    ids=["other-service", "newer-agent", "bad-file-name", "bad-checksum"],
)
def test_wrong_answers_are_refused(tmp_path, capture, answer, message):
    def reply(connection):
        connection.sendall(answer)
        while connection.recv(4096):
            pass

    with serving(reply) as address:
        assert message in record(capture, "-t", address, "-a", status=1)
    assert not list(tmp_path.iterdir())


def test_closed_port_is_explained(capture):
    with socket.socket() as unlistened:
        unlistened.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unlistened.getsockname()[1]}"
        assert "pathline-agent listen" in record(capture, "-t", address, "-a", status=1)


@pytest.fixture
def stand_in_ssh(tmp_path):
    """An `ssh` that notes its arguments, prints a banner, and runs the command here."""
    (tmp_path / "ssh").write_text(
        f"#!/bin/sh\nprintf '%s\\n' \"$@\" >{tmp_path}/arguments\nprintf 'Welcome\\nno newline'\n"
        'for last; do :; done\nexec sh -c "$last"\n'
    )
    (tmp_path / "ssh").chmod(0o755)
    (tmp_path / "tmp").mkdir()
    return {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}", "TMPDIR": f"{tmp_path}/tmp"}


def test_ssh_gets_the_address_only_as_operands(stand_in_ssh, errand, tmp_path, capture):
    record(
        capture, "-t", "ssh://me@[::1]:2222", "--no-kernel", errand, "burn", "100", env=stand_in_ssh
    )
    assert (tmp_path / "arguments").read_text().splitlines()[-7:-1] == [
        "-p",
        "2222",
        "-l",
        "me",
        "--",
        "::1",
    ]
    assert self_counts(capture)["hot"] > 50
    assert not list((tmp_path / "tmp").iterdir())


def test_board_without_head_or_gzip(stand_in_ssh, tmp_path):
    for tool in "sh uname mkdir chmod dd rm cat".split():
        (tmp_path / tool).symlink_to(shutil.which(tool))
    assert (
        "Linux"
        in pathline(
            "doctor", "-t", "ssh://board", env={**stand_in_ssh, "PATH": str(tmp_path)}
        ).stdout
    )


def test_installed_agent_is_used_and_left_alone(stand_in_ssh, tmp_path):
    installed = tmp_path / "the board's $agent"
    installed.symlink_to(AGENT)
    pathline("doctor", "-t", "ssh://board", "--agent", installed, env=stand_in_ssh)
    assert installed.exists()
    words = ["doctor", "-t", "ssh://board", "--agent", tmp_path / "absent"]
    assert "cannot start the agent" in pathline(*words, env=stand_in_ssh, status=1).stderr


@pytest.mark.parametrize(
    "target",
    [
        "ssh://-oOption=x",
        "ssh://-v@board",
        "ssh://me:secret@board",
        "ssh://a b",
        "ssh://board:99999",
        "ssh://",
    ],
)
def test_address_that_is_no_address_never_reaches_ssh(stand_in_ssh, tmp_path, capture, target):
    assert "secret" not in record(capture, f"--target={target}", "-a", env=stand_in_ssh, status=2)
    assert not (tmp_path / "arguments").exists()


def test_agent_refuses_a_weak_token_and_a_bad_counter_file(tmp_path):
    weak = {**os.environ, "PATHLINE_TOKEN": ""}
    assert "at least 8" in run(AGENT, "listen", "0", env=weak, status=2).stderr
    (tmp_path / "own.ini").write_text("[level]\n")
    assert (
        "line 1"
        in run(AGENT, "listen", "--counter-file", tmp_path / "own.ini", "0", status=1).stderr
    )
