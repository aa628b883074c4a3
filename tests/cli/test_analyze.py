"""What `pathline analyze` writes, keeps and refuses."""

import contextlib
import os
import pty
import re
import subprocess
import time

import pytest
from support import programs
from support.capture import build_errand, record
from support.report_file import without_timings
from support.tool import PATHLINE, pathline, rows


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analyze")
    return programs.record(folder, programs.build(folder / "names", "names.cpp", compiler="g++"))


def assert_refused(words, cause, status=1):
    done = pathline(*words, status=status)
    assert cause in done.stderr and done.stderr.count("error:") == 1 and "remedy: " in done.stderr
    assert not done.stdout


@pytest.mark.parametrize("command", ["analyze", "report"])
def test_input_that_is_no_recording(tmp_path, command):
    (tmp_path / "notes.txt").write_text("hello\n")
    (tmp_path / "empty").touch()
    (tmp_path / "folder").mkdir()
    (tmp_path / "swapped").write_bytes(b"2ELIFREP" + bytes(200))
    (tmp_path / "stub").write_bytes(b"PERFILE2")
    os.mkfifo(tmp_path / "fifo")
    causes = {
        "notes.txt": "not a recording",
        "empty": "not a recording",
        "folder": "not a recording",
        "swapped": "big-endian",
        "stub": "damaged",
        "fifo": "not a regular file",
        "absent": "No such file",
    }
    for name, cause in causes.items():
        assert_refused([command, tmp_path / name], cause)
    assert not list(tmp_path.glob("*.plr"))


def test_options_that_name_nothing(capture, tmp_path):
    (tmp_path / "notes.txt").write_text("hello\n")
    assert_refused(["report", capture, "--image", tmp_path / "absent"], "No such file")
    assert_refused(["report", capture, "--image", tmp_path / "notes.txt"], "not an ELF file")
    assert_refused(["report", capture, "--sysroot", tmp_path / "absent"], "not a folder")
    assert_refused(["report", capture, "--kallsyms", tmp_path / "absent"], "No such file")
    assert_refused(["analyze", capture, "-o", tmp_path / "absent/x.plr"], "cannot create")


def test_wrong_usage(capture):
    assert_refused(["analyze"], "no input", status=2)
    assert_refused(["analyze", capture, "--nonsense"], "unknown option --nonsense", status=2)
    assert_refused(["analyze", capture, "--unwinder", "x"], "builtin or libunwind", status=2)
    assert_refused(["analyse"], "unknown command", status=2)


def test_nothing_is_overwritten_unasked(capture, tmp_path):
    report, other = tmp_path / "a.plr", tmp_path / "thesis.txt"
    other.write_text("years of work")
    pathline("analyze", capture, "-o", report)
    before = report.read_bytes()
    assert_refused(["analyze", capture, "-o", report], "already exists")
    assert_refused(["analyze", capture, "-o", other, "--force"], "not a report")
    assert_refused(["analyze", other, "-o", report, "--force"], "not a recording")
    assert (report.read_bytes(), other.read_text()) == (before, "years of work")
    pathline("analyze", capture, "-o", report, "--force", "--no-sources")
    assert len(report.read_bytes()) < len(before)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.plr", "thesis.txt"]
    assert report.stat().st_mode & 0o077 == 0


@pytest.fixture(scope="module")
def long_capture(tmp_path_factory):
    """Enough samples for several batches to pass between the threads."""
    folder = tmp_path_factory.mktemp("long")
    errand = build_errand(folder / "errand")
    record(folder / "run.plc", "--rate", "8000", "--", errand, "burn", "1500")
    return folder / "run.plc"


@pytest.mark.parametrize("which", ["capture", "long_capture"])
def test_report_is_the_same_for_any_number_of_threads(request, which, tmp_path):
    for threads in ("1", "2", "7"):
        pathline(
            "analyze",
            request.getfixturevalue(which),
            "-o",
            tmp_path / threads,
            env=os.environ | {"PATHLINE_THREADS": threads},
        )
    assert len({without_timings(path) for path in tmp_path.iterdir()}) == 1


def test_timings_tell_each_stage_and_image(long_capture, tmp_path):
    report = tmp_path / "run.plr"
    start = time.monotonic()
    told = pathline("analyze", long_capture, "-o", report, "--timings").stderr
    seconds = time.monotonic() - start
    timings = rows(report, "timings")
    assert {("Unwinding", ""), ("Reading debug information", "errand")} <= {
        (row["stage"], row["image"]) for row in timings
    }
    whole = timings[0]["whole_duration"]
    assert sum(row["duration"] for row in timings) == pytest.approx(whole, abs=1e-4)
    assert 0 < whole < seconds
    assert "The analysis took" in told
    assert timings[0]["stage"] in told
    assert "The analysis took" in pathline("report", report, "--view", "summary").stdout


def test_progress_shows_on_a_terminal(long_capture, tmp_path):
    terminal, device = pty.openpty()
    words = [PATHLINE, "analyze", long_capture, "-o", tmp_path / "run.plr"]
    shown = b""
    with subprocess.Popen(words, stderr=device), contextlib.suppress(OSError):
        os.close(device)
        while part := os.read(terminal, 4096):
            shown += part
    os.close(terminal)
    assert re.search(rb"\[=* *\] Reading debug information: errand", shown)


def test_report_that_was_cut_after_its_names_still_opens(capture, tmp_path):
    pathline("analyze", capture, "-o", tmp_path / "whole.plr")
    (tmp_path / "cut.plr").write_bytes((tmp_path / "whole.plr").read_bytes()[:-1])
    assert not rows(tmp_path / "cut.plr", "info")[0]["has_lines"]
    assert programs.self_counts(tmp_path / "cut.plr") == programs.self_counts(
        tmp_path / "whole.plr", "--no-inline"
    )
