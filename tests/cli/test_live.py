"""An analysis that follows a capture: it keeps pace, and ends as that of the saved file does."""

import shutil
import signal

import pytest
from support.capture import (
    build_errand,
    finish,
    listening,
    record,
    recording,
    running,
    self_counts,
    wait_until,
    warnings,
)
from support.live import Replay, samples_so_far
from support.tool import PATHLINE, pathline, rows

VIEWS = [
    "summary",
    "functions",
    "call-paths",
    "lines",
    "call-graph",
    "stack",
    "images",
    "threads",
    "counters",
    "warnings",
    "thread-times",
]
FOREVER_MS = 600_000


@pytest.fixture
def errand(tmp_path):
    return build_errand(tmp_path / "errand")


@pytest.fixture
def capture(tmp_path):
    return tmp_path / "run.plc"


@pytest.fixture
def live(tmp_path):
    return tmp_path / "live.plr"


def following(capture, report):
    return running(PATHLINE, "analyze", capture, "--follow", "-o", report)


def assert_as_saved(capture, live):
    saved = live.with_name("saved.plr")
    pathline("analyze", capture, "-o", saved)
    for view in VIEWS:
        assert rows(live, view) == rows(saved, view), view
    assert rows(live, "timeline") == rows(saved, "timeline")
    assert not list(live.parent.glob("*draft*"))


def watch_and_stop(capture, live, *words, **options):
    with following(capture, live) as analysis, recording(capture, *words, **options) as recorder:
        first = wait_until(lambda: samples_so_far(live, "hot"))
        wait_until(lambda: samples_so_far(live, "hot") > first)
        recorder.send_signal(signal.SIGINT)
        finish(recorder)
        finish(analysis)
    assert self_counts(live)["hot"] > first
    assert_as_saved(capture, live)


def test_tables_fill_in_and_end_as_those_of_the_saved_file(errand, capture, live):
    watch_and_stop(capture, live, "--", errand, "burn", FOREVER_MS)


def test_from_an_agent_whose_files_come_late(errand, capture, live):
    with listening("--allow-command") as (address, environment):
        words = ["--target", address, "--", errand, "burn", FOREVER_MS]
        watch_and_stop(capture, live, *words, env=environment)


@pytest.fixture
def replay(errand, capture, tmp_path):
    record(tmp_path / "original.plc", "--", errand, "burn", "1500")
    errand.unlink()
    replay = Replay(tmp_path / "original.plc", capture)
    with replay.stream:
        yield replay


def test_a_program_that_arrives_after_its_samples_still_gives_their_stacks(replay, capture, live):
    with following(capture, live) as analysis:
        replay.write_samples()
        wait_until(lambda: samples_so_far(live, "[errand]"))
        replay.write_files_and_end()
        finish(analysis)
    assert self_counts(live)["hot"] > 0
    assert "[errand]" not in self_counts(live)
    assert_as_saved(capture, live)


def test_a_recorder_that_dies_leaves_an_incomplete_report(replay, capture, live):
    with following(capture, live) as analysis:
        replay.write_samples()
        wait_until(lambda: samples_so_far(live, "[errand]"))
        replay.stream.close()
        finish(analysis)
    assert "incomplete" in warnings(live)
    assert_as_saved(capture, live)


def test_a_discarded_capture_leaves_no_report(replay, capture, live):
    with following(capture, live) as analysis:
        replay.write_samples()
        wait_until(lambda: samples_so_far(live, "[errand]"))
        shutil.rmtree(capture)
        replay.stream.close()
        assert "cancelled" in finish(analysis, status=1)
    assert not live.exists()


def test_a_live_report_replaces_none(replay, capture, live):
    pathline("analyze", replay.original, "-o", live)
    before = live.read_bytes()
    done = pathline("analyze", capture, "--follow", "--force", "-o", live, status=1)
    assert "already exists" in done.stderr
    assert live.read_bytes() == before
