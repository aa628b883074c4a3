"""Whatever is killed in mid-capture, what was written is kept and no process is left."""

import contextlib
import os
import signal
import sys

import pytest
from support.capture import (
    AGENT,
    END,
    children,
    finish,
    kinds,
    record,
    recording,
    running,
    summary,
    wait_until,
    warnings,
)
from support.survival import command_line, contents, leaving_no_process, samples_by_chunk
from support.tool import BUILD, PATHLINE, ROOT, pathline, run

# A shell, a busy child, and an idle one whose parent has gone.
SCRIPT = '(sleep 9999 &); "$0" burn 900000 & wait'


@contextlib.contextmanager
def local(_folder):
    yield [], {}


@contextlib.contextmanager
def tcp(_folder):
    with running(AGENT, "listen", "--allow-command", "0") as listener:
        address, token = (listener.stdout.readline().split()[-1] for _ in range(2))
        yield ["--target", address], {"PATHLINE_TOKEN": token}


@contextlib.contextmanager
def ssh(folder):
    server = [sys.executable, ROOT / "tests" / "support" / "ssh_server.py", folder]
    with running(*server, env={**os.environ, "TMPDIR": str(folder / "tmp")}) as process:
        port, _, password, _ = process.stdout.readline().split()
        (folder / "askpass").write_text(f"#!/bin/sh\necho {password}\n")
        (folder / "askpass").chmod(0o700)
        options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "ProxyCommand=none"]
        options += ["PreferredAuthentications=password", "ControlPath=none"]
        words = ["--target", f"ssh://127.0.0.1:{port}", *(f"--ssh-option={o}" for o in options)]
        yield words, {"SSH_ASKPASS": str(folder / "askpass"), "SSH_ASKPASS_REQUIRE": "force"}


def await_samples(capture, family):
    wait_until(lambda: family.named("sleep") and sum(samples_by_chunk(capture)) > 20)
    return (capture / "stream").read_bytes()


def find(victim, recorder, family):
    if victim == "command":
        return recorder.pid
    if victim == "recorder":
        return children(recorder.pid)[0]
    (pid,) = family.named(victim)
    return pid


# What is killed, the command's exit status, and whether the capture still ends in good order.
ENDINGS = {
    "pathline-agent": (1, False),
    "recorder": (1, False),
    "command": (-signal.SIGKILL, True),
    "ssh": (1, False),
}
CASES = [(route, victim) for route in (local, tcp, ssh) for victim in list(ENDINGS)[:3]]


@pytest.mark.parametrize(("route", "victim"), [*CASES, (ssh, "ssh")])
def test_killed_in_mid_capture(errand, tmp_path, route, victim):
    capture, (status, is_complete) = tmp_path / "run.plc", ENDINGS[victim]
    (tmp_path / "tmp").mkdir()
    with route(tmp_path) as (words, settings), leaving_no_process() as family:
        environment = {**os.environ, **settings, "TMPDIR": str(tmp_path / "tmp")}
        command = ["--no-kernel", "--keep-images", "none", "sh", "-c", SCRIPT, errand]
        with recording(capture, *words, *command, env=environment) as recorder:
            written = await_samples(capture, family)
            os.kill(find(victim, recorder, family), signal.SIGKILL)
            said = finish(recorder, status)
    assert (capture / "stream").read_bytes().startswith(written)
    assert summary(capture)["samples"] == sum(samples_by_chunk(capture))
    assert (END in kinds(capture)) == is_complete
    assert is_complete or ("is kept" in said and "incomplete" in warnings(capture))
    assert contents(tmp_path / "tmp") == {}


def test_a_listening_agent_that_is_killed_lets_its_captures_end(errand, tmp_path):
    capture = tmp_path / "run.plc"
    with leaving_no_process() as family, tcp(tmp_path) as (words, settings):
        (listener,) = family.living()
        command = ["--no-kernel", "--keep-images", "none", "sh", "-c", SCRIPT, errand]
        with recording(capture, *words, *command, env=os.environ | settings) as recorder:
            await_samples(capture, family)
            os.kill(listener, signal.SIGKILL)
            finish(recorder)
    assert kinds(capture)[-1] == END


def test_the_end_of_a_capture_ends_all_that_the_command_started(tmp_path):
    script = "(sleep 9999 &); trap '' TERM; sleep 9999; true"
    with (
        leaving_no_process() as family,
        recording(tmp_path / "run.plc", "sh", "-c", script) as recorder,
    ):
        wait_until(lambda: len(family.named("sleep")) == 2)
        recorder.terminate()
        finish(recorder)


@pytest.mark.parametrize(
    "script",
    ["setsid sleep 9999 <&- >&- 2>&- & wait", "sleep 9999 <&- >&- 2>&- & read _"],
    ids=["a daemon", "what a finished command left on purpose"],
)
def test_it_spares(tmp_path, script):
    with leaving_no_process() as family:
        with recording(tmp_path / "run.plc", "sh", "-c", script) as recorder:
            (spared,) = wait_until(lambda: family.named("sleep"))
            if "setsid" in script:
                recorder.terminate()
            finish(recorder)
        assert family.living() == [spared]
        os.kill(spared, signal.SIGKILL)


@pytest.mark.parametrize("victim", ["worker", "command"])
def test_a_killed_live_analysis_costs_the_capture_nothing(errand, tmp_path, victim):
    capture, live = tmp_path / "run.plc", tmp_path / "live.plr"
    with (
        leaving_no_process(),
        recording(capture, "--no-kernel", errand, "burn", "900000") as recorder,
        running(PATHLINE, "analyze", capture, "--follow", "-o", live) as analysis,
    ):
        wait_until(lambda: live.exists() and live.stat().st_size)
        is_worker = victim == "worker"
        os.kill(children(analysis.pid)[0] if is_worker else analysis.pid, signal.SIGKILL)
        said = finish(analysis, 1 if is_worker else -signal.SIGKILL)
        assert not is_worker or "died of signal 9" in said
        before = sum(samples_by_chunk(capture))
        wait_until(lambda: sum(samples_by_chunk(capture)) > before)
        recorder.terminate()
        finish(recorder)
    assert [path.name for path in tmp_path.iterdir()] == ["run.plc"]
    assert summary(capture)["samples"] == sum(samples_by_chunk(capture))


@pytest.mark.parametrize("victim", ["worker", "command"])
def test_a_killed_analysis_leaves_the_old_report(errand, tmp_path, victim):
    record(tmp_path / "run.plc", "--no-kernel", "--keep-images", "none", errand, "burn", "50")
    pathline("analyze", tmp_path / "run.plc")
    before = contents(tmp_path)
    hanging = {"FAULT": "hang", "FAULT_PATH": str(errand)}
    hanging["LD_PRELOAD"] = str(BUILD / "tests/tools/libmapping_fault.so")
    words = [PATHLINE, "analyze", tmp_path / "run.plc", "--force"]
    with leaving_no_process() as family, running(*words, env=os.environ | hanging) as analysis:
        assert analysis.stderr.readline() == "hanging\n"
        (worker,) = (pid for pid in family.living() if "worker" in command_line(pid))
        os.kill(worker if victim == "worker" else analysis.pid, signal.SIGKILL)
        analysis.communicate()
    assert contents(tmp_path) == before


def test_the_end_of_the_command_hangs_up_no_bystander(tmp_path):
    """The kernel hangs up a group with a stopped member, if an exit leaves it orphaned."""
    script = 'sleep 9999 & kill -STOP $!; "$0" record -o "$1" true; kill -KILL $!; wait $!; echo $?'
    words = ["env", "--default-signal=HUP", "sh", "-c", script, PATHLINE, tmp_path / "run.plc"]
    with leaving_no_process():
        assert run(*words, start_new_session=True).stdout == f"{128 + signal.SIGKILL}\n"
