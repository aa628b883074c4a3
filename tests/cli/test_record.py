"""pathline record on this machine: scopes, options and bad input."""

import os
import resource
import shutil
import signal
import stat
import tempfile
from pathlib import Path

import pytest
from support.capture import (
    AGENT,
    END,
    RECORDS,
    build_errand,
    children,
    finish,
    is_running,
    kinds,
    needs_root,
    record,
    recording,
    release,
    running,
    self_counts,
    summary,
    wait_until,
    warnings,
)
from support.tool import PATHLINE, WORKLOADS, pathline, rows, run, stacks

NOBODY = 65534


@pytest.fixture(scope="module")
def open_folder():
    """Has the programs, where an ordinary user can run them and write."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copy(PATHLINE, folder)
        shutil.copy(AGENT, folder)
        build_errand(folder / "errand")
        source = WORKLOADS / "capture" / "old_kernel.c"
        run("gcc", "-O1", "-pthread", "-o", folder / "old_kernel", source)
        yield folder


@pytest.fixture
def errand(open_folder):
    return open_folder / "errand"


@pytest.fixture
def capture(tmp_path):
    return tmp_path / "run.plc"


def ordinary_user():
    return {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}


def assert_burned(capture, milliseconds, rate=1009):
    """The timer also ticks while a hypervisor has the core, so the upper bound is loose."""
    counts = self_counts(capture)
    assert counts.most_common(1)[0][0] == "hot"
    assert 0.6 < counts["hot"] / (milliseconds * rate / 1000) < 2


@pytest.mark.parametrize("rate, hertz", [("low", 101), ("normal", 1009), ("4000", 4000)])
def test_samples_a_command_at_the_rate_asked_for(errand, capture, rate, hertz):
    record(capture, "--rate", rate, "--", errand, "burn", "400")
    assert_burned(capture, 400, hertz)
    in_hot = [path for path in stacks(capture) if path[-1] == "hot"]
    assert {path[-3:] for path in in_hot} == {("main", "burn", "hot")}
    assert kinds(capture)[-1] == END


def test_follows_children_and_passes_their_streams_through(errand, capture):
    script = f"cat; {errand} burn 150 & {errand} burn 150; wait; exit 3"
    done = pathline("record", "-o", capture, "--", "sh", "-c", script, input="typed\n")
    assert done.stdout == "typed\n"
    assert "sh ended with status 3" in done.stderr
    assert_burned(capture, 300)
    assert len({row["pid"] for row in rows(capture, "threads") if row["thread"] == "errand"}) == 2


def test_gives_the_command_its_folder_and_environment(tmp_path, capture):
    options = ["--cwd", tmp_path, "--env", "GREETING=a b=c"]
    script = 'echo "$PWD $GREETING $(nice)"; ls /proc/$$/fd'
    done = pathline("record", "-o", capture, *options, "--", "sh", "-c", script)
    assert done.stdout == f"{tmp_path} a b=c {os.nice(0)}\n0\n1\n2\n"


@needs_root
def test_runs_the_command_as_another_user(capture):
    assert pathline("record", "-o", capture, "--user", "nobody", "id", "-u").stdout == "65534\n"


def test_attaches_to_a_process_and_ends_with_it(errand, capture):
    with running(errand, "gated", "300") as process:
        process.stdout.readline()
        with recording(capture, "-p", process.pid) as recorder:
            release(process)
            finish(recorder)
    assert_burned(capture, 300)


def test_waits_for_a_process_by_name(errand, tmp_path, capture):
    program = shutil.copy(errand, tmp_path / f"a-long-name-for-errand-{os.getpid()}")
    with running(PATHLINE, "record", "-o", capture, "--wait", program.name) as recorder:
        wait_until(lambda: len(kinds(capture)) > 1)
        with running(program, "gated", "300") as process:
            wait_until(lambda: len(kinds(capture)) > 5)
            release(process)
            finish(recorder)
    assert_burned(capture, 300)


@needs_root
def test_system_wide_capture_knows_processes_that_ran_before(errand, capture):
    with running(errand, "gated", "300") as process:
        process.stdout.readline()
        with recording(capture, "-a", "--keep-images", "none") as recorder:
            release(process)
            process.wait()
            recorder.send_signal(signal.SIGINT)
            finish(recorder)
    assert self_counts(capture, "--pid", process.pid)["hot"] > 180


def test_duration_ends_the_capture_and_the_command(errand, capture):
    with recording(capture, "--duration", "0.5", "--", errand, "burn", "900000") as recorder:
        finish(recorder)
    assert kinds(capture)[-1] == END
    assert not is_running(rows(capture, "threads")[0]["pid"])


@pytest.mark.parametrize("whole_group", [True, False])
def test_interrupt_keeps_the_capture(errand, capture, whole_group):
    with recording(capture, "--", errand, "burn", "900000", start_new_session=True) as recorder:
        wait_until(lambda: kinds(capture).count(RECORDS) > 1)
        (os.killpg if whole_group else os.kill)(recorder.pid, signal.SIGINT)
        assert "recorded" in finish(recorder)
    assert kinds(capture)[-1] == END
    assert self_counts(capture)["hot"] > 0


def test_killed_agent_leaves_an_incomplete_capture_and_no_command(errand, capture):
    with recording(capture, "--", errand, "burn", "900000") as recorder:
        wait_until(lambda: kinds(capture).count(RECORDS) > 2)
        (agent,) = children(children(recorder.pid)[0])
        (command,) = children(agent)
        os.kill(agent, signal.SIGKILL)
        assert "kept in" in finish(recorder, status=1)
    wait_until(lambda: not is_running(command))
    assert "the agent broke off" in warnings(capture)
    assert self_counts(capture)["hot"] > 0


def test_stalled_host_costs_counted_samples_and_does_not_stall_the_program(errand, capture):
    with recording(capture, "--rate", "4000", "--", errand, "churn", "1500") as recorder:
        (worker,) = children(recorder.pid)
        (agent,) = children(worker)
        (command,) = children(agent)
        os.kill(worker, signal.SIGSTOP)
        try:
            wait_until(lambda: not is_running(command))
            peak = Path(f"/proc/{agent}/status").read_text().partition("VmHWM:")[2].split()[0]
        finally:
            os.kill(worker, signal.SIGCONT)
        assert "too slow" in finish(recorder)
    timer = summary(capture)
    assert timer["lost"] > timer["samples"] > 0
    assert 0.7 < (timer["lost"] + timer["samples"]) / 6000 < 2
    assert int(peak) < 128 << 10


def test_loss_is_counted_even_if_the_agent_sleeps_to_the_end(errand, capture):
    with recording(
        capture, "-e", "page-faults@1", "--", "sh", "-c", f"read x; {errand} fault 9000"
    ) as recorder:
        (agent,) = children(children(recorder.pid)[0])
        (command,) = children(agent)
        os.kill(agent, signal.SIGSTOP)
        try:
            release(recorder)
            wait_until(lambda: not is_running(command))
        finally:
            os.kill(agent, signal.SIGCONT)
        finish(recorder)
    sources = rows(capture, "summary")
    assert sum(row["lost"] for row in sources) > 5000
    assert sum(row["lost"] + row["samples"] for row in sources) > 9000


def test_one_shot_buffer_sends_nothing_until_it_is_full(errand, capture):
    with recording(
        capture,
        "--buffer",
        "2",
        "--",
        "sh",
        "-c",
        f"{errand} burn 600; echo; read x; exec {errand} churn 900000",
    ) as recorder:
        recorder.stdout.readline()
        assert RECORDS not in kinds(capture)
        release(recorder)
        assert "buffer was full" in finish(recorder)
    assert 2 << 20 <= (capture / "stream").stat().st_size < 8 << 20
    assert self_counts(capture)["hot"] > 300


def test_ordinary_user_profiles_their_own_program(open_folder, errand):
    capture = open_folder / "own.plc"
    words = [open_folder / "pathline", "record", "-o", capture, "--", errand, "burn", "300"]
    run(*words, **ordinary_user())
    assert_burned(capture, 300)
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in capture.rglob("*"))


def test_thousands_of_threads_need_no_more_descriptors_than_the_limit(open_folder, errand):
    capture = open_folder / "crowd.plc"
    with running(errand, "crowd", "2000", **ordinary_user()) as process:
        process.stdout.readline()
        words = [open_folder / "pathline", "record", "-o", capture, "-p", process.pid]

        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))

        with running(*words, preexec_fn=limit, **ordinary_user()) as recorder:
            wait_until(lambda: RECORDS in kinds(capture) or recorder.poll() is not None)
            release(process)
            finish(recorder)
    assert_burned(capture, 200)
    assert len([row for row in rows(capture, "threads") if row["samples"] > 50]) == 2


@pytest.mark.parametrize("version", [314, 316, 401, 403, 512])
def test_does_without_what_old_kernels_lack(open_folder, errand, capture, version):
    words = ["record", "-o", capture, "-e", "page-faults", "--", errand, "burn", "300"]
    errors = run(open_folder / "old_kernel", version, PATHLINE, *words).stderr
    assert ("cannot copy stacks" in errors) == (version < 315)
    assert ("context switches" in errors) == (version < 403)
    assert_burned(capture, 300)
    # Samples and the agent's own readings must be on one clock.
    last_reading = rows(capture, "timeline")[-1]["time"]
    assert self_counts(capture, "--to", f"{last_reading:.6f}")["hot"] == self_counts(capture)["hot"]
    assert self_counts(capture, "--to", "0.05")["hot"] < 60


@pytest.mark.parametrize(
    "error, cause, remedy",
    [(13, "perf_event_paranoid", "sysctl"), (38, "no perf_event_open", "CONFIG_PERF_EVENTS")],
)
def test_refused_perf_event_open_is_explained(open_folder, capture, error, cause, remedy):
    refusing = [open_folder / "old_kernel", -error, PATHLINE]
    message, advice = run(*refusing, "record", "-o", capture, "true", status=1).stderr.splitlines()
    assert cause in message
    assert remedy in advice
    assert not capture.exists()
    assert cause in run(*refusing, "doctor", status=1).stdout


@pytest.mark.parametrize(
    "words, status, message",
    [
        (["--", "no-such-program"], 1, "cannot start no-such-program"),
        (["--", "/etc/passwd"], 1, "chmod +x"),
        (["--cwd", "/no/such", "true"], 1, "cannot enter the folder"),
        (["--user", "no-such-user", "true"], 1, "no user"),
        (["-p", "4194304"], 1, "no process 4194304"),
        ([], 2, "nothing to profile"),
        (["-a", "-p", "1"], 2, "only one of"),
        (["--rate", "fast", "true"], 2, "--rate takes"),
        (["--stack-bytes", "70000", "true"], 2, "65528"),
        (["--env", "NAME", "true"], 2, "NAME=VALUE"),
    ],
)
def test_bad_input_is_explained_and_leaves_nothing(capture, words, status, message):
    assert message in record(capture, *words, status=status)
    assert not capture.exists()


def test_never_overwrites(tmp_path):
    (tmp_path / "capture-1.plc").mkdir()
    assert "choose another name" in record("capture-1.plc", "true", cwd=tmp_path, status=1)
    assert "capture-2.plc" in pathline("record", "true", cwd=tmp_path).stderr
    assert not any((tmp_path / "capture-1.plc").iterdir())


def test_agent_records_alone(errand, capture):
    run(AGENT, "record", "-o", capture, "--rate=2000", "--buffer", "small", errand, "burn", "200")
    assert_burned(capture, 200, 2000)
    assert "unknown" in run(AGENT, "record", "--colour", status=2).stderr
