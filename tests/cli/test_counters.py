"""Counters and event-based sampling. Devices are a made-up /sys and a mapped file."""

import json
import os
import struct

import pytest
from support.capture import (
    ERRAND,
    build_errand,
    counters,
    finish,
    line_of,
    needs_root,
    record,
    recording,
    release,
    summary,
    write_tree,
)
from support.tool import pathline, rows, stacks

PMUS = "sys/bus/event_source/devices"
CPU = "sys/devices/system/cpu"
CORES = sorted(os.sched_getaffinity(0))
needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="it needs two cores")


@pytest.fixture(scope="module")
def errand(tmp_path_factory):
    return build_errand(tmp_path_factory.mktemp("errand") / "errand")


@pytest.fixture
def capture(tmp_path):
    return tmp_path / "run.plc"


def listed(*words, **options):
    text = pathline("counters", "--format", "json", *words, **options).stdout
    return {row["name"]: row for row in json.loads(text)["rows"]}


def readings(capture, name):
    return [row for row in rows(capture, "timeline") if row["counter"] == name]


def record_change(capture, change, *words, **options):
    """Records while `change` happens."""
    with recording(capture, *words, "--", "head", "-n1", **options) as recorder:
        change()
        release(recorder)
        finish(recorder)
    return counters(capture)


def test_sampling_on_page_faults_finds_their_line_and_total(errand, capture):
    events = ["-e", "page-faults@10", "-e", "minor-faults@100", "-e", "page-faults"]
    record(capture, "--call-graph", "fp", *events, errand, "fault", "20000")
    for source, every in ("page-faults", 10), ("minor-faults", 100):
        top = rows(capture, "lines", "--source", source)[0]
        assert top["line"] == line_of(ERRAND, "the faulting line")
        # Each core that the thread ran on is left with less than one period.
        assert abs(top["self_weight"] - 20000) <= every * os.cpu_count()
    assert 20000 < counters(capture)["page-faults"]["sum"] < 20500
    assert summary(capture)["samples"] > 100


@needs_root
def test_system_wide_counts_go_exactly_to_their_threads(errand, capture):
    command = ["taskset", "-c", CORES[0], errand, "fault", "20000"]
    record(capture, "-a", "--call-graph", "none", "-e", "page-faults", *command)
    names = {row["tid"]: row["thread"] for row in rows(capture, "threads")}
    faults = {"faulter": 0, "spinner": 0}
    for row in readings(capture, "page-faults"):
        if names.get(row["tid"]) in faults:
            faults[names[row["tid"]]] += row["value"]
            assert row["cpu"] == CORES[0]
    assert 20000 <= faults["faulter"] < 20050
    assert faults["spinner"] < 50


@needs_root
def test_off_cpu_shows_where_a_thread_waited_and_who_woke_it(errand, capture):
    record(capture, "--off-cpu", errand, "sleep", "400")
    waits = {row["function"]: row for row in rows(capture, "functions", "--source", "off-cpu")}
    assert waits["await_letter"]["total_weight"] > 0.3e9
    assert any("post_letter" in path for path in stacks(capture, "--source", "wakeups"))


@needs_root
def test_counts_and_samples_any_tracepoint(capture):
    with open("/proc/self/mounts") as file:
        mounts = file.read()
    events = ["-e", "sched:sched_process_fork", "-e", "sched:sched_process_exe?@1"]
    record(capture, *events, "sh", "-c", "for i in 1 2 3 4 5; do /bin/true; done; :")
    assert counters(capture)["sched:sched_process_fork"]["sum"] == 5
    assert summary(capture, "sched:sched_process_exec")["samples"] == 6
    with open("/proc/self/mounts") as file:
        assert file.read() == mounts


def made_up_pmu(name, cores_file, cores):
    """Its type is that of the kernel's software events, whose number 2 is page faults."""
    return {
        f"{PMUS}/{name}/type": 1,
        f"{PMUS}/{name}/{cores_file}": cores,
        f"{PMUS}/{name}/format/event": "config:0-7",
        f"{PMUS}/{name}/format/shifted": "config:1,8-9",
        f"{PMUS}/{name}/events/l1d_cache_refill": "event=0x02",
    }


@needs_two_cores
def test_each_cluster_has_its_own_pmu(errand, tmp_path, capture):
    little, big = CORES[:2]
    files = made_up_pmu("armv8_cortex_a53", "cpus", little)
    files |= made_up_pmu("armv8_cortex_a72", "cpus", big)
    files[f"{PMUS}/armv8_cortex_a72/events/big_only"] = "event=0x02"
    environment = write_tree(tmp_path, files)
    row = listed(env=environment)["armv8_cortex_a72/l1d_cache_refill"]
    assert (row["title"], row["cpus"], row["sampling"]) == ("L1 data cache refill", str(big), "yes")

    script = f"taskset -c {little} {errand} fault 3000; taskset -c {big} {errand} fault 9000"
    totals = {"l1d_cache_refill": 12000, "r2": 12000, "armv8_cortex_a53/shifted=1/": 3000}
    totals["armv8_cortex_a72/l1d_cache_refill"] = 9000
    record(capture, *(f"-e{name}" for name in totals), "sh", "-c", script, env=environment)
    found = counters(capture)
    for name, total in totals.items():
        assert total < found[name]["sum"] < total + 1500
    assert {row["cpu"] for row in readings(capture, "armv8_cortex_a72/l1d_cache_refill")} == {big}
    errors = record(tmp_path / "b.plc", "-e", "big_only", "true", env=environment, status=1)
    assert "armv8_cortex_a53 has no event" in errors


@needs_root
def test_uncore_pmu_is_read_on_its_own_core_with_its_scale(errand, tmp_path, capture):
    files = made_up_pmu("imx8_ddr0", "cpumask", CORES[0])
    files |= {
        f"{PMUS}/imx8_ddr0/events/read": "event=2",
        f"{PMUS}/imx8_ddr0/events/port": "event=?",
    }
    files |= {
        f"{PMUS}/imx8_ddr0/events/read.scale": "0.5",
        f"{PMUS}/imx8_ddr0/events/read.unit": "MB",
    }
    environment = write_tree(tmp_path, files)
    command = ["taskset", "-c", CORES[0], errand, "fault", "8000"]
    record(
        capture, "-e", "imx8_ddr0/read", "-e", "imx8_ddr0/port,event=2", *command, env=environment
    )
    found = counters(capture)
    assert found["imx8_ddr0/read"]["unit"] == "MB"
    assert found["imx8_ddr0/read"]["sum"] > 4000
    assert found["imx8_ddr0/port,event=2"]["sum"] == pytest.approx(
        2 * found["imx8_ddr0/read"]["sum"], 0.2
    )
    assert {(row["cpu"], row["tid"]) for row in readings(capture, "imx8_ddr0/read")} == {
        (None, None)
    }
    for event, message in (
        ("read@100", "not sampled"),
        ("port", "needs a value"),
        ("event=256", "does not fit"),
    ):
        words = ["-e", f"imx8_ddr0/{event}", "true"]
        assert message in record(tmp_path / "b.plc", *words, env=environment, status=None)


def drm_client(busy_ns):
    lines = ["drm-driver:\tpanfrost", "drm-client-id:\t7", f"drm-engine-fragment:\t{busy_ns} ns"]
    return "\n".join(
        [*lines, "drm-engine-capacity-fragment:\t2", f"drm-engine-vertex:\t{busy_ns // 2} ns"]
    )


def test_devices_have_plain_names_units_and_right_values(tmp_path, capture):
    # The counter, its file, what that says before and after, and its sum or its extremes.
    devices = [
        (
            "power.ina226.vdd-gpu",
            "sys/class/hwmon/hwmon0/power1_input",
            1500000,
            2250000,
            (1.5, 2.25),
        ),
        ("voltage.ina226.in1", "sys/class/hwmon/hwmon0/in1_input", 900, 1100, (0.9, 1.1)),
        ("energy.ina226.energy1", "sys/class/hwmon/hwmon0/energy1_input", 10**6, 4 * 10**6, 3),
        ("energy.package-0", "sys/class/powercap/rapl:0/energy_uj", 9_500_000, 1_500_000, 2),
        ("temperature.soc", "sys/class/thermal/thermal_zone0/temp", -5500, 41000, (-5.5, 41)),
        ("devfreq.ff9a.gpu.frequency", "sys/class/devfreq/ff9a.gpu/cur_freq", 2, 8, (2, 8)),
        ("devfreq.ff9a.gpu.load", "sys/class/devfreq/ff9a.gpu/load", "0@2Hz", "73@8Hz", (0, 73)),
        ("cpu.frequency", f"{CPU}/cpu0/cpufreq/scaling_cur_freq", 408000, 408000, (408e6, 408e6)),
        ("cpu.idle.WFI", f"{CPU}/cpu0/cpuidle/state0/time", 5, 250005, 0.25),
        (
            "disk.mmcblk0.write",
            "sys/block/mmcblk0/stat",
            " 1 0 8 1 1 0 8 1 0 1",
            " 1 0 8 1 2 0 18 1 0 1",
            5120,
        ),
        ("net.can0.receive", "sys/class/net/can0/statistics/rx_bytes", 100, 164, 64),
        (
            "memory.used",
            "proc/meminfo",
            "MemTotal: 9 kB\nMemAvailable: 8 kB",
            "MemTotal: 9 kB\nMemAvailable: 2 kB",
            (1024, 7168),
        ),
        ("gpu.panfrost.fragment", "proc/77/fdinfo/5", drm_client(10**9), drm_client(3 * 10**9), 2),
        ("gpu.busy", "proc/77/fdinfo/6", drm_client(10**9), drm_client(3 * 10**9), 3),
    ]
    labels = {
        "sys/class/hwmon/hwmon0/name": "ina226",
        "sys/class/hwmon/hwmon0/power1_label": "VDD GPU",
        "sys/class/powercap/rapl:0/name": "package-0",
        "sys/class/powercap/rapl:0/max_energy_range_uj": 9_999_999,
        "sys/class/thermal/thermal_zone0/type": "soc",
        f"{CPU}/cpu0/cpuidle/state0/name": "WFI",
        "sys/class/drm/renderD128/dev": "226:128",
    }
    environment = write_tree(tmp_path, labels | {path: before for _, path, before, _, _ in devices})
    (tmp_path / "proc/77/fd").mkdir()
    for number in "56":  # one client, through two descriptors
        (tmp_path / "proc/77/fd" / number).symlink_to("/dev/dri/renderD128")
    names = [name for name, *_ in devices]
    known = listed(env=environment)
    assert [known[name]["unit"] for name in names[:7]] == ["W", "V", "J", "J", "°C", "Hz", "%"]

    def change():
        write_tree(tmp_path, {path: after for _, path, _, after, _ in devices})

    found = record_change(capture, change, *(f"-e{name}" for name in names), env=environment)
    for name, *_, expected in devices:
        row = found[name]
        actual = row["sum"] if row["class"] == "delta" else (row["minimum"], row["maximum"])
        assert actual == pytest.approx(expected, rel=1e-5), name


def test_activity_agrees_with_the_program(errand, capture):
    record(capture, "-e", "cpu.*", "-e", "os.*", "-e", "task-clock", errand, "burn", "500")
    found = counters(capture)
    assert 0.5 <= found["task-clock"]["sum"] < 1
    assert found["cpu.user"]["sum"] > 0.3
    assert found["os.runnable"]["maximum"] >= 1


COUNTER_FILE = """\
# The memory controller
[ddr.reads]
title = DDR reads, µ-ops
device = {folder}/registers
offset = 0x1004
width = 32
wrap = 24
scale = 64

[queue]
file = {folder}/status
key = depth
column = 2
unit = jobs
every = 5
"""


def set_board(folder, register, depth):
    with open(folder / "registers", "r+b" if (folder / "registers").exists() else "wb") as file:
        file.write(bytes(0x1000) + struct.pack("<3I", 1, register, 1))
    write_tree(folder, {"status": f"depth_limit: 9 9\ndepth: now {depth} jobs"})


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace(" = ", "\t=  ").replace("width", " WIDTH").encode("latin-1"),
    ],
    ids=["plain", "bom-crlf", "utf-16", "latin-1-loose"],
)
def test_own_counters_from_a_register_that_wraps_and_from_a_file(tmp_path, capture, save):
    (tmp_path / "board.ini").write_bytes(save(COUNTER_FILE.format(folder=tmp_path)))
    set_board(tmp_path, 0xAAFFFFF0, 2.5)
    words = ["--counter-file", tmp_path / "board.ini"]
    found = record_change(capture, lambda: set_board(tmp_path, 0xBB000010, -7.25), *words)
    assert (found["ddr.reads"]["title"], found["ddr.reads"]["sum"]) == ("DDR reads, µ-ops", 32 * 64)
    assert (found["queue"]["minimum"], found["queue"]["maximum"]) == (-7.25, 2.5)


def test_register_that_goes_away_leaves_a_gap_and_a_warning(tmp_path, capture):
    (tmp_path / "board.ini").write_text(COUNTER_FILE.format(folder=tmp_path))
    set_board(tmp_path, 1, 1)
    words = ["--counter-file", tmp_path / "board.ini"]
    record_change(capture, lambda: os.truncate(tmp_path / "registers", 0), *words)
    assert any("bus error" in row["text"] for row in rows(capture, "warnings"))


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("scale = 64", "scale = 0,5", 'line 8 of the counter file: scale is "0,5"'),
        ("width = 32", "width = 24", "line 6 of the counter file: width is not"),
        ("0x1004", "0x1002", "not aligned"),
        ("0x1004", "0x9000", "lies beyond"),
        ("unit = jobs", "colour = red", 'the key "colour" is unknown'),
        ("[queue]", "[ddr.reads]", "declared twice"),
        ("[", "", "declares no counter"),
        ("/status", "/absent", "cannot read the counter queue"),
        ("column = 2", "column = 1", "no number in column 1"),
    ],
)
def test_mistakes_in_a_counter_file_are_named(tmp_path, capture, old, new, message):
    (tmp_path / "board.ini").write_text(COUNTER_FILE.format(folder=tmp_path).replace(old, new))
    set_board(tmp_path, 1, 1)
    assert message in record(capture, "--counter-file", tmp_path / "board.ini", "true", status=1)


@pytest.mark.parametrize(
    "event, status, message",
    [
        ("no-such-event", 1, "no-such-event"),
        ("no.such.*", 1, "no counter"),
        ("nowhere/event=1", 1, "no PMU of that name"),
        ("memory.used@10", 1, "not sampled on"),
        ("page-faults@0", 2, "positive whole number"),
    ],
)
def test_event_that_cannot_be_opened_is_an_error(capture, event, status, message):
    assert message in record(capture, "-e", event, "true", status=status)
    assert not capture.exists()


def test_cycles_are_never_replaced_by_the_timer(capture):
    if "cycles" in listed():
        pytest.skip("this machine has a PMU")
    assert "no PMU with this event" in record(capture, "-e", "cycles@100000", "true", status=1)
    assert "have no PMU" in pathline("doctor").stdout
