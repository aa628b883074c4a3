"""A capture's frames are unpacked ahead by other threads, which changes nothing that is read."""

import os
import shutil

import pytest
from support import programs
from support.capture import chunks, summary
from support.report_file import without_timings
from support.tool import pathline

RECORDS, STARTS_FRAME, PACKING_AT, HEADER_SIZE = 7, 1, 6, 20


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    options = ["--rate", "10000", "--call-graph", "dwarf"]
    return programs.record(tmp_path_factory.mktemp("ahead"), *programs.BUSY_PYTHON, options=options)


def frame_starts(capture):
    stream = (capture / "stream").read_bytes()
    records = [offset for kind, offset, _ in chunks(capture) if kind == RECORDS]
    return [offset for offset in records if stream[offset + PACKING_AT] == STARTS_FRAME]


def analysed(capture, threads):
    """One thread unpacks nothing ahead."""
    pathline("analyze", capture, "--force", env=os.environ | {"PATHLINE_THREADS": str(threads)})
    return without_timings(capture.with_suffix(".plr"))


def test_a_whole_capture(capture):
    assert len(frame_starts(capture)) >= 3
    assert analysed(capture, 1) == analysed(capture, 2) == analysed(capture, 5)


@pytest.mark.parametrize("place", [-1, 0, HEADER_SIZE + 1], ids=["end", "header", "payload"])
def test_damage_around_the_start_of_a_frame(capture, tmp_path, place):
    damaged = shutil.copytree(capture, tmp_path / "damaged.plc")
    stream = bytearray((capture / "stream").read_bytes())
    start = frame_starts(capture)[1]
    records_end = max(
        at + size for kind, at, size in chunks(capture) if kind == RECORDS and at < start
    )
    stream[(records_end if place < 0 else start) + place] ^= 0x40
    (damaged / "stream").write_bytes(stream)
    assert analysed(damaged, 1) == analysed(damaged, 2) == analysed(damaged, 5)
    assert 0 < summary(damaged)["samples"] <= summary(capture)["samples"]
