"""Captures from this host of real Arm kernels, over SSH and TCP."""

import json
import os
import select
import shutil
import signal
from pathlib import Path

import pytest
from support.annotated import ANNOTATED_FLAGS
from support.capture import (
    END,
    ERRAND_FLAGS,
    RECORDS,
    counters,
    finish,
    kinds,
    line_of,
    record,
    recording,
    running,
    self_counts,
    summary,
    wait_until,
    warnings,
)
from support.guest import TRIPLETS, Guest, agent, cross_compile, packages
from support.initramfs import PASSWORD
from support.tool import BUILD, PATHLINE, pathline, rows, run, stacks

TOKEN = "a-token-for-the-tests"
WITH_TOKEN = {**os.environ, "PATHLINE_TOKEN": TOKEN}
MODULE_SOURCE = Path(__file__).with_name("hotmod.c.in")
QUICK = ["--no-kernel", "--keep-images", "none"]


def boot(arch, folder, **options):
    flags = ["-mthumb"] if arch == "armhf" else []
    errand = cross_compile(arch, folder / "errand", *ERRAND_FLAGS, *flags)
    annotated = cross_compile(arch, folder / "annotated", *ANNOTATED_FLAGS, *flags)
    files = {"/work/errand": errand, "/work/annotated": annotated}
    return Guest(arch, folder, files=files, **options)


def start_listening(guest):
    guest.run(
        f"PATHLINE_TOKEN={TOKEN} /work/pathline-agent listen --allow-command 0.0.0.0 >/run/log &\n"
        "until grep -q listening /run/log; do sleep 0.1; done"
    )
    return guest


@pytest.fixture(scope="module")
def arm64(tmp_path_factory):
    with boot("arm64", tmp_path_factory.mktemp("arm64")) as guest:
        yield start_listening(guest)


@pytest.fixture(scope="module")
def armhf(tmp_path_factory):
    with boot("armhf", tmp_path_factory.mktemp("armhf")) as guest:
        yield start_listening(guest)


@pytest.fixture(params=["arm64", "armhf"])
def board(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["arm64", "armhf"])
def steady_board(request, tmp_path):
    """Without icount, QEMU's counters now and then jump by 2 ** 31 while another one overflows."""
    with boot(request.param, tmp_path, cores=1, icount=3) as guest:
        yield start_listening(guest)


@pytest.fixture
def capture(tmp_path):
    return tmp_path / "run.plc"


def over_tcp(guest):
    return ["--target", f"127.0.0.1:{guest.agent_port}"]


def table(command, *words, **options):
    return json.loads(pathline(command, "--format", "json", *words, **options).stdout)["rows"]


def assert_whole_stacks(capture, *words):
    in_hot = {path: count for path, count in stacks(capture, *words).items() if path[-1] == "hot"}
    whole = sum(count for path, count in in_hot.items() if path[-3:] == ("main", "burn", "hot"))
    assert whole == sum(in_hot.values()) > 30
    assert all(path[1] == "_start" for path in in_hot)


def with_password(folder, password=PASSWORD):
    asker = folder / "askpass"
    asker.write_text(f"#!/bin/sh\necho '{password}'\n")
    asker.chmod(0o755)
    return {**os.environ, "SSH_ASKPASS": str(asker), "SSH_ASKPASS_REQUIRE": "force"}


def test_agents_are_small_and_static():
    for path in (BUILD / "bin" / "pathline-agent", agent("arm64"), agent("armhf")):
        assert path.stat().st_size < 1_500_000
        assert "no dynamic section" in run("readelf", "--dynamic", path).stdout


def test_annotations_of_several_threads(board, capture):
    record(
        capture, *over_tcp(board), *QUICK, "--", "/work/annotated", "threads", "500", env=WITH_TOKEN
    )
    found = rows(capture, "log")
    for name in "one", "two", "three", "four":
        own = [(row["text"], row["is_unfinished"]) for row in found if row["thread"] == name]
        assert own == [(f"{name} {number}", False) for number in range(500)]


def test_over_ssh_without_frame_pointers_or_a_sysroot(board, capture):
    before = board.run("ls -A /tmp /root /dev/shm /run || true; cat /proc/mounts")
    record(capture, *board.over_ssh(), "--", "/work/errand", "burn", "700")
    assert_whole_stacks(capture)
    assert any(
        row["image"] == "[kernel]" and row["function"][0] != "["
        for row in rows(capture, "functions")
    )
    assert board.run("ls -A /tmp /root /dev/shm /run || true; cat /proc/mounts") == before
    assert "serve" not in board.run("ps")


def test_over_tcp_sampling_on_cycles_and_counting_them(steady_board, capture):
    events = ["--rate", "none", "-e", "cycles@4000000", "-e", "cpu_cycles", "-e", "task-clock"]
    record(
        capture,
        *over_tcp(steady_board),
        "--no-kernel",
        *events,
        "/work/errand",
        "burn",
        "900",
        env=WITH_TOKEN,
    )
    assert [row["source"] for row in rows(capture, "summary")] == ["cycles"]
    assert_whole_stacks(capture)
    # QEMU counts one cycle for each nanosecond.
    found = counters(capture)
    assert 0.5 < found["cpu_cycles"]["sum"] / 1e9 / found["task-clock"]["sum"] < 1.1


def test_lists_the_pmu_and_finds_it_sound(board):
    listed = {row["name"]: row for row in table("counters", *over_tcp(board), env=WITH_TOKEN)}
    assert (listed["cycles"]["slots"], listed["cpu_cycles"]["cpus"]) == (6, "0-1")
    assert "sched:sched_switch" in listed
    (pmu,) = (
        row for row in table("doctor", *over_tcp(board), env=WITH_TOKEN) if row["topic"] == "PMU"
    )
    assert pmu["verdict"] == "ok"


@pytest.mark.parametrize("scope", [[], ["-a"]])
def test_multiplexed_counters_are_scaled(arm64, capture, scope):
    events = [f"-er{'0' * zeros}11" for zeros in range(12)]  # all are cycles
    words = [*scope, *events, "-e", "task-clock", "--rate", "none", "/work/errand", "burn", "1500"]
    assert "scaled up" in record(capture, *over_tcp(arm64), *words, env=WITH_TOKEN)
    found = counters(capture)
    seconds = found.pop("task-clock")["sum"]
    assert len(found) == 12
    assert all(0.75 < row["sum"] / 1e9 / seconds < 1.25 for row in found.values()), (seconds, found)


def test_thumb_program_under_a_64_bit_kernel(arm64, capture):
    cross_compile("armhf", arm64.share / "thumb", *ERRAND_FLAGS, "-mthumb", "-static")
    record(capture, *over_tcp(arm64), "--no-kernel", "/share/thumb", "burn", "400", env=WITH_TOKEN)
    assert_whole_stacks(capture)


def build_module(folder):
    (headers,) = packages("arm64").glob("usr/src/linux-headers-*-arm64")
    (tools,) = Path("/usr/lib").glob("linux-kbuild-6.1")
    # The packages expect to be installed, so their absolute paths are bent to where they are.
    link = packages("arm64") / "usr/lib" / tools.name
    if not link.exists():
        link.symlink_to(tools)
    (headers / "Makefile").write_text(
        f"include {str(headers).removesuffix('arm64')}common/Makefile\n"
    )
    shutil.copy(MODULE_SOURCE, folder / "hotmod.c")
    (folder / "Kbuild").write_text(
        "obj-m := hotmod.o\nccflags-y := -Wno-declaration-after-statement\n"
    )
    run("make", "-C", headers, f"M={folder}", "ARCH=arm64", f"CROSS_COMPILE={TRIPLETS['arm64']}-")
    return folder / "hotmod.ko"


def test_out_of_tree_module_that_is_loaded_during_the_capture(arm64, tmp_path, capture):
    module = build_module(tmp_path)
    shutil.copy(module, arm64.share)
    script = "sleep 0.5; insmod /share/hotmod.ko; echo 1 >/sys/module/hotmod/parameters/work"
    record(
        capture, *arm64.over_ssh(), "-a", "--call-graph", "fp", "--rate", "300", "sh", "-c", script
    )
    assert self_counts(capture)["hotmod_spin"] > 30
    lines = rows(capture, "lines", "--image", module)
    top = next(row for row in lines if row["file"].endswith("hotmod.c"))
    assert (top["function"], top["line"]) == ("hotmod_spin", line_of(MODULE_SOURCE, "the hot line"))
    assert top["self"] > 30


@pytest.mark.parametrize("scope", [[], ["-a"]])
def test_core_that_is_plugged_in_and_out(arm64, capture, scope):
    online = "/sys/devices/system/cpu/cpu1/online"
    burn = "taskset -c 1 /work/errand burn 700"
    script = f"echo 1 >{online}; {burn}; echo 0 >{online}; echo 1 >{online}; {burn}"
    arm64.run(f"echo 0 >{online}")
    words = [*scope, "--no-kernel", "--rate", "300", "-e", "cycles", "sh", "-c", script]
    record(capture, *over_tcp(arm64), *words, env=WITH_TOKEN)
    on_core = rows(capture, "threads", "--cpu", "1")
    assert len([row for row in on_core if row["thread"] == "errand" and row["samples"] > 40]) == 2


def test_clock_that_says_1970_and_steps(arm64, capture):
    arm64.run("date -s @5")
    script = "/work/errand burn 300; date -s 2031-01-01; /work/errand burn 300"
    record(capture, *over_tcp(arm64), "--no-kernel", "sh", "-c", script, env=WITH_TOKEN)
    assert self_counts(capture, "--to", "120")["hot"] == self_counts(capture)["hot"] > 100


def test_ordinary_user_with_a_password_and_sudo(arm64, tmp_path, capture):
    """Debian's kernels start with perf_event_paranoid at 3."""
    login = arm64.over_ssh("tester")
    environment = with_password(tmp_path)
    errors = record(capture, *login, "true", env=environment, status=1)
    assert "perf_event_paranoid is 3" in errors
    assert "kernel.perf_event_paranoid=2" in errors
    words = ["--sudo", *QUICK, "--user", "tester", "id", "-u"]
    assert pathline("record", "-o", capture, *login, *words, env=environment).stdout == "1000\n"
    assert arm64.run("ls -A /tmp") == ""
    wrong = with_password(tmp_path, "wrong")
    words = ["--ssh-option", "NumberOfPasswordPrompts=1", "true"]
    assert "cannot log in" in record(tmp_path / "b.plc", *login, *words, env=wrong, status=1)


def test_passwords_are_asked_on_the_terminal_without_echo(arm64, capture):
    words = [PATHLINE, "record", "-o", capture, *arm64.over_ssh("tester"), "--sudo", *QUICK, "id"]
    environment = {**os.environ, "SSH_ASKPASS_REQUIRE": "never"}
    near, far = os.openpty()
    shown = ""
    with running(
        "setsid",
        "--wait",
        "sh",
        "-c",
        f'exec "$@" <>{os.ttyname(far)}',
        "sh",
        *words,
        env=environment,
    ) as recorder:
        for prompt, answer in (
            ("'s password:", PASSWORD),
            ("for sudo", "wrong"),
            ("Try again", PASSWORD),
        ):
            while prompt not in shown:
                assert select.select([near], [], [], 120)[0], shown
                shown += os.read(near, 4096).decode()
            os.write(near, f"{answer}\n".encode())
        assert "uid=0" in recorder.stdout.readline()
        finish(recorder)
    os.close(near)
    os.close(far)
    assert PASSWORD not in shown
    assert "wrong" not in shown


@pytest.mark.parametrize("how", ["ro", "noexec", "size=64k"])
def test_unusable_tmp_and_awkward_arguments(arm64, capture, how):
    words = ["it's", '"$HOME" `id`', "a\nb", ";", ""]
    arm64.run(f"mount -t tmpfs -o {how} awkward /tmp")
    try:
        done = pathline(
            "record", "-o", capture, *arm64.over_ssh(), *QUICK, "printf", "<%s>", *words
        )
    finally:
        arm64.run("until umount /tmp; do sleep 0.2; done")
    assert done.stdout == "".join(f"<{word}>" for word in words)


def test_interrupt_over_ssh_keeps_the_capture(arm64, capture):
    words = [*arm64.over_ssh(), "--no-kernel", "/work/errand", "burn", "900000"]
    with recording(capture, *words, start_new_session=True) as recorder:
        wait_until(lambda: kinds(capture).count(RECORDS) > 2)
        os.killpg(recorder.pid, signal.SIGINT)
        finish(recorder)
    assert kinds(capture)[-1] == END
    assert "errand" not in arm64.run("ps")


def test_board_that_goes_down_without_a_word(arm64, capture):
    """It comes last, because the guest stays frozen."""
    with recording(
        capture, *arm64.over_ssh(), "--no-kernel", "/work/errand", "burn", "900000"
    ) as recorder:
        wait_until(lambda: kinds(capture).count(RECORDS) > 6)
        arm64.process.send_signal(signal.SIGSTOP)
        assert "silent for 8 seconds" in finish(recorder, status=1)
    assert summary(capture)["samples"] > 100
    assert "silent" in warnings(capture)
