"""Captures and transcripts of real gatords, against what an independent decoder found in them."""

import json
import random
import shutil
from collections import Counter

import pytest
from support import gatord
from support.capture import counters, record, warnings
from support.tool import outside_data, pathline, rows, stacks

LIVE = ["7.8.0-live", "9.7.2-live", "9.7.2-live-ebs"]
CAPTURES = [
    "5.22-arm64-systemwide",
    "7.8.0-arm64-systemwide",
    "9.7.2-annotate",
    "9.7.2-ftrace-text",
    "9.7.2-local",
    "9.7.2-systemwide",
    *LIVE,
]
SOURCES = {"cpu-clock": "timer", "context-switch": "off-cpu"}
COMMON_NAMES = {"ARMv8_Cortex_A57_ccnt": "cycles", "ARMv8_Cortex_A57_cnt0": "instructions"}


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    """Gives a capture's report, and what is expected of it."""
    reports = tmp_path_factory.mktemp("apc")

    def analyse(name):
        folder, report = outside_data("gator") / name, reports / f"{name}.plr"
        if not report.exists():
            pathline("analyze", next(folder.glob("*.apc")), "--image", folder, "-o", report)
        return report, json.loads((folder / "expected.json").read_text())

    return analyse


def summed(pairs):
    total = Counter()
    for name, count in pairs:
        total[name] += count
    return +total


@pytest.mark.parametrize("name", CAPTURES)
def test_samples_threads_and_functions(analysed, name):
    report, expected = analysed(name)
    profiles = {SOURCES.get(k.split()[0], k): v for k, v in expected["pc_samples"].items()}
    found = {row["source"]: row["samples"] for row in rows(report, "summary")}
    assert found == {source: profile["count"] for source, profile in profiles.items()}
    for source, profile in profiles.items():
        threads = rows(report, "threads", "--source", source)
        wanted = {int(k.split()[0]): v for k, v in profile["per_thread"].items()}
        assert summed((row["tid"], row["samples"]) for row in threads) == wanted
        named = {f"{row['tid']} {row['thread']}" for row in threads}
        last_names = {k for k in profile["per_thread"] if k != "0 "}
        assert last_names <= named
        functions = rows(report, "functions", "--source", source, "--no-inline")
        by_function = summed(
            (row["function"] if row["image"] == "workload" else row["image"], row["self"])
            for row in functions
        )
        assert by_function == summed(
            (place if place in ("[kernel]", "[unknown]") else bare(place), count)
            for place, count in profile["per_function"].items()
        )
        lines = rows(report, "lines", "--source", source)
        assert profile["per_line"] == summed(
            (f"{row['file']}:{row['line']}", row["self"])
            for row in lines
            if row["file"].endswith("workload.c")
        )


def bare(place):
    return place[1:-1] if place.startswith("[") else place


@pytest.mark.parametrize("name", CAPTURES)
def test_counters(analysed, name):
    report, expected = analysed(name)
    found = counters(report)
    for counter, wanted in expected["counters"].items():
        row = found.get(COMMON_NAMES.get(counter, counter))
        if "host derives" in wanted["source"]:
            continue
        if "never sampled" in wanted["source"]:
            assert row["readings"] == 0 and counter in warnings(report)
        elif "arg_values" in wanted:
            assert values(report, counter) == wanted["arg_values"]
        elif counter == "ftrace_marker":
            assert values(report, counter) == [11, 22, 33]
        elif counter == "ftrace_fork":
            assert row["sum"] == expected["ftrace_events"]["sched_process_fork"]
        else:
            scale = 1e-9 if row["unit"] == "s" else 1
            assert sum(values(report, row["counter"])) == pytest.approx(wanted["sum"] * scale, 1e-5)
            assert row["readings"] == wanted.get("count", row["readings"])


def values(report, counter):
    found = rows(report, "readings", "--filter", counter)
    return [row["value"] for row in found if row["counter"] == counter]


def test_annotations(analysed):
    report, expected = analysed("9.7.2-annotate")
    log = rows(report, "log")
    said = {"span": "text", "marker": "marker"}
    found = [(said[r["kind"]], r["tid"], r["text"], r["time"]) for r in log if r["kind"] in said]
    wanted = [
        (entry["kind"], entry["tid"], entry["text"], round(entry["time"] / 1e9, 9))
        for entry in expected["annotations"]
        if entry["kind"] in said.values() and entry["text"]
    ]
    assert sorted(found) == sorted(wanted) and len(found) > 10
    kinds = Counter(row["kind"] for row in log)
    assert (kinds["image"], kinds["job"]) == (1, 2)
    assert sum(values(report, "Custom: Items")) == expected["annotation_counter_sums"]["0xa0"]


def test_link_register_restores_the_caller_of_a_leaf(analysed):
    report, expected = analysed("7.8.0-arm64-systemwide")
    leaves = [(s[-2], n) for s, n in stacks(report).items() if s[-1] in ("work_a", "work_b")]
    wanted = {k.split()[1]: n for k, n in expected["user_regs"].items() if "from_lr" in k}
    assert summed(leaves) == wanted


@pytest.mark.parametrize("name", ["5.22-arm64-systemwide", "9.7.2-systemwide", "9.7.2-local"])
def test_switches_agree_with_the_samples(analysed, name):
    report, _ = analysed(name)
    sampled = summed((r["tid"], r["samples_weight"] / 1e9) for r in rows(report, "threads"))
    times = rows(report, "thread-times")
    worker = next(row for row in times if row["thread"] == "worker")
    assert worker["running"] == pytest.approx(sampled[worker["tid"]], rel=0.05)


def test_a_killed_capture_keeps_its_samples(tmp_path):
    folder = outside_data("gator") / "9.7.2-systemwide"
    killed = tmp_path / "killed.apc"
    killed.mkdir()
    shutil.copy(folder / "capture.apc" / "events.xml", killed)
    (killed / "0000000000").write_bytes((folder / "capture.apc" / "0000000000").read_bytes()[:-9])
    found = {row["function"]: row["self"] for row in rows(killed, "functions", "--image", folder)}
    assert (found["work_a"], found["work_b"]) == (359, 188)
    assert "without captured.xml" in warnings(killed)


def splittings():
    chance = random.Random(8)
    return {
        "whole": [1 << 20],
        "bytes": [1],
        "random": [chance.randint(1, 3000) for _ in range(97)],
    }


@pytest.mark.parametrize("splitting", splittings())
@pytest.mark.parametrize("name", LIVE)
def test_replayed_session_is_saved_as_it_was(tmp_path, name, splitting):
    folder, saved = outside_data("gator") / name, tmp_path / "run.apc"
    with gatord.Replay(folder, pieces=splittings()[splitting]) as daemon:
        # One transcript lacks this question; the same version answered it in another.
        other = gatord.Replay(folder.with_name("9.7.2-live"))
        other.listener.close()
        daemon.replies.setdefault((gatord.ASK_MODE, None), other.replies[gatord.ASK_MODE, None])
        said = record(saved, "-t", daemon.address, "-e", "memory.used")
    for file in ["0000000000", "captured.xml", "counters.xml", "events.xml", "configuration.xml"]:
        assert (saved / file).read_bytes() == (folder / "live.apc" / file).read_bytes(), file
    expected = json.loads((folder / "expected.json").read_text())["pc_samples"]
    assert f"recorded: {next(iter(expected.values()))['count']} samples" in said


@pytest.mark.parametrize("name", LIVE[:2])
def test_replayed_refusals_come_in_the_daemons_words(tmp_path, name):
    folder = outside_data("gator") / name
    with gatord.Replay(folder, prefixes=("", "errors-"), pieces=[3]) as daemon:
        said = record(tmp_path / "run.apc", "-t", daemon.address, status=1)
        assert "gatord says: Invalid sample rate (bogus) in session xml" in said
        asked = gatord.REQUEST, "counters"
        daemon.replies[asked] = daemon.replies[gatord.REQUEST, "nonsense"]
        said = record(tmp_path / "run.apc", "-t", daemon.address, status=1)
        assert "gatord refuses: Unknown request" in said
        daemon.replies[asked] = (folder / "busy-target-to-host.bin").read_bytes().split(b"\n", 1)[1]
        said = record(tmp_path / "run.apc", "-t", daemon.address, status=1)
        assert "gatord says: Session already in progress" in said
    assert not list(tmp_path.iterdir())
