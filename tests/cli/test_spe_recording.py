"""The agent's side of SPE, against a made-up sysfs tree and a made-up device. No hardware."""

import errno
import json
import os
import platform
import shutil

import pytest
from support.annotated import QUIET
from support.capture import END, chunks, needs_root, write_tree
from support.spe import MADE_UP_PMU, PMU, TYPE, doubts, dumped, follow, made_up_tree
from support.tool import PATHLINE, pathline, rows, run

CORE = min(os.sched_getaffinity(0))
MIDR = f"sys/devices/system/cpu/cpu{CORE}/regs/identification/midr_el1"
NEOVERSE_N1 = {MIDR: "0x00000000413fd0c1"}
DEVICE = NEOVERSE_N1 | made_up_tree(CORE)
INVERSE = {f"{PMU}/format/inv_event_filter": "config3:0-63"}
ALWAYS = 1 << 3 | 1 << 17


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    program = tmp_path_factory.mktemp("device") / "made_up_pmu"
    run("gcc", "-o", program, *MADE_UP_PMU)
    return program


def with_tree(folder, files):
    write_tree(folder / "root", files)
    return os.environ | {"PATHLINE_SYSTEM_ROOT": str(folder / "root")}


def record(device, folder, *words, files=DEVICE, refusal=0, status=0):
    """Returns the lines that the device printed, as dictionaries, and the agent's messages."""
    command = [device, TYPE, refusal, PATHLINE, "record", "-o", "run.plc", *words]
    done = run(*command, cwd=folder, env=with_tree(folder, files), status=status)
    lines = [[word.split("=") for word in line.split()] for line in done.stdout.splitlines()]
    return [{name: int(value) for name, value in line} for line in lines], done.stderr


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ("spe", {"period": 99840, "config": ALWAYS, "config1": 0, "config2": 0, "config3": 0}),
        (
            "spe/ops=load+store,events=l1d-miss+retired,min-latency=50@4096",
            {"period": 4096, "config": ALWAYS | 3 << 41, "config1": 0xA, "config2": 50 << 4},
        ),
        (
            "SPE/ops=branch,without=0x80/@100",
            {"period": 1024, "config": ALWAYS | 1 << 40, "config3": 0x80},
        ),
    ],
)
def test_the_attribute_follows_sysfs(device, tmp_path, event, expected):
    words = ["--no-kernel", "-e", event, "--", "true"]
    lines, said = record(device, tmp_path, *words, files=DEVICE | INVERSE)
    (attr,) = (line for line in lines if line.get("pid"))
    expected |= {"cpu": CORE, "freq": 0, "inherit": 1, "exclude_kernel": 1, "exclude_idle": 0}
    assert {name: attr[name] for name in expected} == expected
    assert ("every 1024 operations" in said) == event.endswith("@100")


@pytest.mark.parametrize(
    "scope", [[], pytest.param(["-a", "--keep-images", "none"], marks=needs_root)]
)
def test_the_ring_is_drained_whole_as_it_wraps(device, tmp_path, scope):
    program = tmp_path / "program"
    program.write_bytes(device.read_bytes())
    program.chmod(0o755)
    words = ["--rate", "none", "--no-kernel", "-e", "spe@2048", "--", program]
    lines, said = record(device, tmp_path, *scope, *words)
    assert any(line.get("pid") == -1 for line in lines) == ("-a" in scope)
    if "-a" not in scope:
        program.unlink()  # the capture has it, though the agent saw no sample in it
    report = tmp_path / "run.plr"
    pathline("analyze", tmp_path / "run.plc", "-o", report)
    count = lines[-1]["records"]
    assert f"recorded: {count} samples" in said
    assert count * 35 > lines[-1]["ring"]
    found = dumped(report)
    assert [row[6] for row in found] == [number % 4096 for number in range(count)]
    assert len({row[0] for row in found}) > count / 100
    (top,) = rows(report, "functions", "--source", "spe")
    assert (top["function"], top["self_weight"]) == ("wait_for_the_end", 2048 * count)
    threads = [row for row in rows(report, "threads", "--source", "spe") if row["samples"]]
    assert [row["tid"] for row in threads] == [int((tmp_path / "ready").read_text())]
    assert rows(report, "memory")[0]["variables"] == "counters"
    assert doubts(report) == {"spe-collisions": 1, "spe-truncated": 1}


def test_a_followed_capture_ends_as_its_later_analysis(device, tmp_path):
    # A follower shows records only once the agent has gone half a second beyond them.
    command = ["sh", "-c", '"$0" && sleep 1', device]
    record(device, tmp_path, *QUIET, "--no-kernel", "-e", "spe@2048", "--", *command)
    original, growing = tmp_path / "run.plc", tmp_path / "growing.plc"
    data = (original / "stream").read_bytes()
    last = max(at for kind, at, _ in chunks(original) if kind == END)
    shutil.copytree(original, growing)
    live = follow(growing, "stream", data[:last], data[last:], "spe")
    saved = tmp_path / "saved.plr"
    pathline("analyze", growing, "-o", saved)
    assert dumped(live) == dumped(saved)
    for view in "lines", "memory", "threads", "warnings":
        assert rows(live, view, "--source", "spe") == rows(saved, view, "--source", "spe")


@pytest.mark.parametrize(
    ("event", "refusal", "words"),
    [
        ("spe/ops=loads", 0, "load, store and branch"),
        ("spe/events=slow", 0, "l1d-miss"),
        ("spe/min-latency=4096", 0, "from 0 to 4095"),
        ("spe/latency=4", 0, "min-latency="),
        ("spe@0", 0, "interval"),
        ("spe/events=retired,without=retired", 0, "not in both"),
        ("spe/without=retired", 0, "SPE 1.2"),
        ("arm_spe_0/ts_enable=1/", 0, "here it is spe"),
        ("spe", errno.EBUSY, "other profiler"),
        ("spe/events=llc-miss", errno.EOPNOTSUPP, "lacks one of the filters"),
    ],
)
def test_mistakes_and_refusals_are_explained(device, tmp_path, event, refusal, words):
    _, said = record(device, tmp_path, "-e", event, "--", "true", refusal=refusal, status=None)
    assert "error" in said
    assert words in said


def test_it_is_listed_once_and_the_doctor_finds_it(device, tmp_path):
    environment = with_tree(tmp_path, DEVICE)
    listed = json.loads(pathline("counters", "--format", "json", env=environment).stdout)["rows"]
    (row,) = (row for row in listed if "spe" in row["name"].split("_"))
    assert (row["title"], row["cpus"]) == ("Arm Statistical Profiling Extension", str(CORE))
    assert (
        "record it with -e spe" in run(device, TYPE, 0, PATHLINE, "doctor", env=environment).stdout
    )


DESCRIBED = {"sys/bus/platform/devices/arm,spe-v1/modalias": "platform:arm,spe-v1"}
IN_TREE = {"sys/bus/platform/devices/pmu/modalias": "of:Carm,statistical-profiling-extension-v1"}
DRIVER = {"sys/bus/platform/drivers/arm_spe_pmu/uevent": ""}
ISOLATED = {"sys/devices/system/cpu/vulnerabilities/meltdown": "Mitigation: PTI"}
EXPOSED = {"sys/devices/system/cpu/vulnerabilities/meltdown": "Not affected"}
BARE = dict.fromkeys(
    ["sys/class/dmi/id/sys_vendor", "sys/class/dmi/id/product_name", "sys/hypervisor/type"], ""
)


@pytest.mark.skipif(
    platform.machine() != "x86_64", reason="an Arm machine's own files show through"
)
@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "only 64-bit Arm"),
        ({MIDR: "0x00000000410fd034"}, "designs that lack it"),
        (NEOVERSE_N1 | {"sys/class/dmi/id/sys_vendor": "QEMU"}, "virtual machine"),
        (NEOVERSE_N1 | BARE, "firmware does not describe it"),
        (NEOVERSE_N1 | IN_TREE, "driver is not loaded"),
        (NEOVERSE_N1 | DESCRIBED | DRIVER | ISOLATED, "refuses to work with page table isolation"),
        (NEOVERSE_N1 | DESCRIBED | DRIVER | EXPOSED, "firmware keeps the profiling buffer"),
    ],
)
def test_the_likely_cause_of_its_absence_is_named(tmp_path, files, words):
    environment = with_tree(tmp_path, files)
    findings = json.loads(pathline("doctor", "--format", "json", env=environment).stdout)["rows"]
    assert words in next(row["finding"] for row in findings if row["topic"] == "SPE")
    command = ["record", "-o", tmp_path / "run.plc", "-e", "spe", "--", "true"]
    assert words in pathline(*command, env=environment, status=1).stderr
