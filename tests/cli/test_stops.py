"""Stops in a debugger, against the times that the debugger itself measured."""

import contextlib
import os
import signal
import struct
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.capture import (
    RECORDS,
    STARTED,
    chunks,
    finish,
    kinds,
    needs_root,
    recording,
    running,
    wait_until,
)
from support.tool import WORKLOADS, pathline, rows, run


@pytest.fixture(scope="module")
def tracer(tmp_path_factory):
    program = tmp_path_factory.mktemp("tracer") / "tracer"
    source = WORKLOADS / "debug" / "tracer.c"
    run("gcc", "-O1", "-g", "-D_GNU_SOURCE", "-pthread", source, "-o", program)
    return program


def order(debugger, word):
    debugger.stdin.write(f"{word}\n")
    debugger.stdin.flush()
    return [float(word) for word in debugger.stdout.readline().split()]


def start_of(capture):
    """The first field of the STARTED chunk: seconds on the monotonic clock."""
    offset = next(offset for kind, offset, _ in chunks(capture) if kind == STARTED)
    payload = (Path(capture) / "stream").read_bytes()[offset + 20 :]
    return struct.unpack("<Q", payload[2 : 2 + payload[1]].ljust(8, b"\0"))[0] / 1e9


def await_records(capture):
    """Until the agent has gone round its loop several times, and for longer than a brief stop."""
    wanted, until = kinds(capture).count(RECORDS) + 3, time.monotonic() + 0.3
    wait_until(lambda: kinds(capture).count(RECORDS) >= wanted and time.monotonic() > until)


@contextlib.contextmanager
def debugging(tracer):
    with running(tracer) as debugger:
        debugger.program, debugger.napper = map(int, debugger.stdout.readline().split())
        yield debugger


def record_session(tracer, capture, *options):
    """Starts in a stop, has one in the middle, and ends in a third."""
    with debugging(tracer) as debugger:
        order(debugger, "stop")
        with recording(capture, "-p", debugger.program, *options) as recorder:
            orders = []
            for word in ("go", "stop", "go", "stop"):
                await_records(capture)
                orders.append(order(debugger, word))
            await_records(capture)
            recorder.send_signal(signal.SIGINT)
            finish(recorder)
    report = capture.with_suffix(".plr")
    pathline("analyze", capture, "-o", report)
    start = start_of(capture)
    return SimpleNamespace(
        report=report,
        pid=debugger.program,
        napper=debugger.napper,
        orders=[[moment - start for moment in times] for times in orders],
    )


@pytest.fixture(scope="module")
def session(tracer):
    options = ["--off-cpu"] if os.geteuid() == 0 else []
    return record_session(tracer, tracer.parent / "run.plc", *options)


def test_each_stop_lies_where_the_debugger_made_it(session):
    first, middle, last = rows(session.report, "stops")
    go, stop, go_again, stop_again = session.orders
    duration = rows(session.report, "info")[0]["duration"]
    assert first["time"] == 0
    assert go[0] <= first["duration"] < stop[1]
    assert stop[0] <= middle["time"] <= stop[1]
    assert go_again[0] <= middle["time"] + middle["duration"] < stop_again[1]
    assert stop_again[0] <= last["time"] <= stop_again[1]
    assert last["time"] + last["duration"] == pytest.approx(duration)
    assert {(row["pid"], row["process"]) for row in (first, middle, last)} == {
        (session.pid, "debugged")
    }
    assert all(row["is_left_out"] and not row["is_brief"] for row in (first, middle, last))


def test_a_stop_holds_no_samples_and_is_listed_for_its_time_only(session):
    stops = rows(session.report, "stops")
    middle = stops[1]
    inside = ["--from", middle["time"] + 1e-6, "--to", middle["time"] + middle["duration"] - 1e-6]
    assert rows(session.report, "stops", *inside) == [middle]
    assert sum(row["samples"] for row in rows(session.report, "summary", *inside)) == 0
    assert rows(session.report, "info")[0]["stopped"] == pytest.approx(
        sum(row["duration"] for row in stops)
    )


def free_seconds(session):
    info = rows(session.report, "info")[0]
    return info["duration"] - info["stopped"]


def test_rates_and_thread_times_leave_the_stops_out(session):
    free = free_seconds(session)
    (whole,) = rows(session.report, "timeline", "--series", "samples:timer", "--bins", 1)
    # The sample at a stop's very edge may count for either side.
    assert whole["mean"] * free == pytest.approx(whole["value"], abs=3)
    for thread in rows(session.report, "thread-times"):
        assert 0 < thread["running"] + thread["waiting"] + thread["blocked"] <= free + 1e-6


@needs_root
def test_off_cpu_time_leaves_the_stops_out(session):
    for tid in (session.pid, session.napper):
        sources = rows(session.report, "summary", "--tid", tid)
        waited = next(row["weight"] for row in sources if row["source"] == "off-cpu") / 1e9
        assert waited <= free_seconds(session)
    assert waited > 0, "the naps are still there"


def test_a_stop_beside_another_process_stays_in_the_rates(tracer, tmp_path):
    capture = tmp_path / "two.plc"
    with debugging(tracer) as held, debugging(tracer) as free:
        order(held, "stop")
        with recording(capture, "-p", held.program, "-p", free.program) as recorder:
            await_records(capture)
            wait_until(lambda: rows(capture, "summary")[0]["samples"])
            recorder.send_signal(signal.SIGINT)
            finish(recorder)
    assert [(row["pid"], row["is_left_out"]) for row in rows(capture, "stops")] == [
        (held.program, False)
    ]
    assert rows(capture, "stops", "--pid", free.program) == []
    assert rows(capture, "info")[0]["stopped"] == 0
