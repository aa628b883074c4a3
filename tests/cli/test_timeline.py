"""The timeline of real recordings, against the kernel's accounting and the other views."""

import csv
import io
import itertools
import os
import statistics
from types import SimpleNamespace

import pytest
from support.tool import ROOT, WORKLOADS, pathline, rows, run

FIRST_PID_NAMESPACE = "pid:[4026531836]"


@pytest.fixture(scope="module")
def shifts(tmp_path_factory):
    program = tmp_path_factory.mktemp("shifts") / "shifts"
    run("gcc", "-O2", "-g", "-D_GNU_SOURCE", "-pthread", WORKLOADS / "shifts.c", "-o", program)
    return program


def stolen_seconds():
    with open("/proc/stat") as file:
        lines = [line.split() for line in file if line.startswith("cpu")]
    return {words[0]: int(words[8]) / os.sysconf("SC_CLK_TCK") for words in lines}


@pytest.fixture(scope="module")
def work(shifts):
    """The report, and each thread's tid and seconds on a core by the kernel's clock."""
    capture, report = shifts.parent / "work.plc", shifts.parent / "work.plr"
    events = ["-e", "task-clock", "-e", "page-faults", "-e", "memory.used"]
    before = stolen_seconds()
    done = pathline("record", "-o", capture, "--call-graph", "fp", *events, shifts, "work")
    stolen = {core: seconds - before[core] for core, seconds in stolen_seconds().items()}
    pathline("analyze", capture, "-o", report)
    lines = [line.split() for line in done.stdout.splitlines()]
    assert len(lines) == 4
    return SimpleNamespace(
        report=report,
        stolen=stolen,
        tids={name: int(tid) for name, tid, _ in lines},
        seconds={name: int(ran_ns) / 1e9 for name, _, ran_ns in lines},
    )


def bins(work, series, *words):
    return rows(work.report, "timeline", "--series", series, *words)


def total(found, column="value"):
    return sum(row[column] or 0 for row in found)


@pytest.mark.parametrize("count", [1, 7, 1000])
def test_sums_agree_with_the_tables_at_every_zoom(work, count):
    counters = {row["counter"]: row for row in rows(work.report, "counters")}
    expected = {name: counters[name]["sum"] for name in ("task-clock", "page-faults")}
    expected["samples:timer"] = rows(work.report, "summary")[0]["samples"]
    for name, amount in expected.items():
        assert total(bins(work, name, "--bins", count)) == pytest.approx(amount)
        assert total(bins(work, name, "--bins", count, "--by-core")) == pytest.approx(amount)
    peak = max(row["maximum"] or 0 for row in bins(work, "memory.used", "--bins", count))
    assert peak == counters["memory.used"]["maximum"]


def test_samples_of_a_range_are_those_of_the_calipers(work):
    words = ["--from", "0.2", "--to", "0.9", "--tid", work.tids["steady"]]
    found = bins(work, "samples:timer", *words)
    assert total(found) == rows(work.report, "summary", *words)[0]["samples"] > 0
    assert total(found, "total") == rows(work.report, "summary", *words[:4])[0]["samples"]


def test_threads_on_one_core_contend_for_it(work):
    busiest = max(bins(work, "activity", "--bins", 1, "--by-core"), key=lambda row: row["value"])
    assert busiest["value"] / 100 * busiest["duration"] > 0.98 * sum(work.seconds.values())
    assert bins(work, "contention", "--bins", 1)[0]["maximum"] >= 2


def test_the_kernels_task_clock_follows_the_activity(work):
    cores = rows(work.report, "info")[0]["cores"]
    ratio = f"100 * rate($TaskClock) / ($activity * {cores})"
    assert bins(work, ratio, "--bins", 1)[0]["value"] == pytest.approx(1, rel=0.1)
    words = ["--series", "activity", "--series", "task-clock", "--tid", work.tids["dozer"]]
    points = rows(work.report, "timeline", *words, "--bins", 10)
    xs, ys = ([row["mean"] for row in half] for half in (points[:10], points[10:]))
    fit = rows(work.report, "correlation", *words, "--bins", 10)[0]
    assert fit["r"] == pytest.approx(statistics.correlation(xs, ys))
    assert fit["slope"] == pytest.approx(statistics.linear_regression(xs, ys).slope)
    assert fit["r"] > 0.8


def test_a_wrong_expression_is_wrong_usage(work):
    done = pathline(
        "report", work.report, "--view", "timeline", "--series", "2 * $cycels", status=2
    )
    assert 'column 5 of the expression, at "$cycels"' in done.stderr


def test_csv_and_table_show_the_same_bins(work):
    words = ["report", work.report, "--view", "timeline", "--series", "activity", "--bins", 5]
    found = list(csv.DictReader(io.StringIO(pathline(*words, "--format", "csv").stdout)))
    expected = bins(work, "activity", "--bins", 5)
    assert [float(row["value"]) for row in found] == [row["value"] for row in expected]
    table = pathline(*words).stdout
    assert "activity:" in table
    assert "Maximum" in table


def test_busy_time_agrees_with_the_kernels_accounting(work):
    found = {row["thread"]: row for row in rows(work.report, "thread-times")}
    # What a hypervisor took meanwhile is time on the core, but not the thread's CPU time.
    stolen = work.stolen[f"cpu{found['steady']['cpu']}"]
    for name, seconds in work.seconds.items():
        assert 0.98 * seconds < found[name]["running"] < 1.02 * seconds + stolen, name
        states = rows(work.report, "thread-states", "--tid", work.tids[name])
        ran = sum(row["running_percent"] / 100 * row["duration"] for row in states)
        assert ran == pytest.approx(found[name]["running"], rel=1e-4)
        assert {row["cpu"] for row in states} <= {None, found["steady"]["cpu"]}
    assert found["dozer"]["blocked"] >= 0.59
    assert found["steady"]["waiting"] > 0.2


def test_a_deadlock_is_two_threads_blocked_for_good(shifts, tmp_path):
    capture = tmp_path / "deadlock.plc"
    pathline("record", "-o", capture, "--call-graph", "fp", shifts, "deadlock")
    pid = rows(capture, "thread-times")[0]["pid"]
    main = rows(capture, "thread-states", "--bins", 1000, "--tid", pid)
    ran = itertools.accumulate(row["running_percent"] / 100 * row["duration"] for row in main)
    late = next(row["time"] for row, seconds in zip(main, ran, strict=True) if seconds > 0.35)
    found = rows(capture, "thread-times", "--to", f"{late:.6f}", "--filter", "stuck")
    assert [row["last_state"] for row in found] == ["blocked", "blocked"]
    assert all(row["since"] < late - 0.1 for row in found)


def test_waits_tell_where_a_deadlock_is_and_who_woke_whom(tmp_path):
    bank, capture = tmp_path / "bank", tmp_path / "bank.plc"
    run("gcc", "-O2", "-g", "-D_GNU_SOURCE", "-pthread", WORKLOADS / "bank.c", "-o", bank)
    if os.geteuid() != 0:
        pytest.skip("only root may see whom a thread wakes")
    pathline("record", "-o", capture, "--off-cpu", bank)
    waits = rows(capture, "waits")
    stuck = [row for row in waits if row["function"] == "transfer" and row["duration"] > 0.39]
    assert sorted(row["thread"] for row in stuck) == ["teller-a", "teller-b"]
    assert all("pthread_mutex_lock" in row["call"] and row["is_lock"] for row in stuck)
    assert not any(row["is_lock"] for row in waits if row["call"] in ("sem_wait", "usleep"))
    if "wakeups" not in [row["source"] for row in rows(capture, "summary")]:
        pytest.skip("the kernel's tracepoints are out of reach")
    assert [row["waker_tid"] for row in stuck] == [None, None]
    if os.readlink("/proc/self/ns/pid") != FIRST_PID_NAMESPACE:
        pytest.skip("in a container, tracepoints number threads differently")
    woken = [row for row in waits if row["function"] == "teller" and row["call"] == "sem_wait"]
    assert [(row["waker"], row["waker_function"]) for row in woken] == [("bank", "open_doors")] * 2


@pytest.mark.parametrize("view", ["thread-states", "thread-times", "waits"])
def test_thread_views_print_and_are_documented(work, view):
    manual = (ROOT / "docs" / "views.md").read_text()
    for name in [view, *rows(work.report, view)[0]]:
        assert f"`{name}`" in manual
    for form in "table", "csv":
        assert "dozer" in pathline("report", work.report, "--view", view, "--format", form).stdout
