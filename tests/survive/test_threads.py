"""Work on several threads gives the answers of one. `./dev endure threads` runs it under TSan."""

import os
import re

import pytest
from support.annotated import ANNOTATED_FLAGS, INCLUDE, build_annotated, island
from support.capture import finish, recording, running, summary
from support.report_file import without_timings
from support.tool import BUILD, PATHLINE, ROOT, pathline, rows, run

SANITIZER = os.environ.get("PATHLINE_SANITIZER_FLAGS", "").split()
# Many libraries, and the C library's debug information is compressed.
BUSY_PYTHON = """
import decimal, json, re, time, zlib
while time.process_time() < 0.6:
    text = json.dumps([str(decimal.Decimal(n).sqrt()) for n in range(50)])
    zlib.compress(re.sub("[0-4]", "x", text).encode())
"""


@pytest.fixture(scope="module")
def network():
    with island() as made:
        yield made


@pytest.mark.parametrize("call_graph", ["dwarf", "fp"])
def test_analysis_on_many_threads_live_and_from_the_cache(tmp_path, call_graph):
    capture = tmp_path / "run.plc"
    many = {**os.environ, "PATHLINE_THREADS": "5", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    words = ["--rate", "high", "--call-graph", call_graph, "/usr/bin/python3", "-c", BUSY_PYTHON]
    live = [PATHLINE, "analyze", capture, "--follow", "-o", tmp_path / "live.plr"]
    with recording(capture, *words) as recorder, running(*live, env=many) as follower:
        finish(recorder)
        finish(follower)
    pathline("analyze", capture, "-o", tmp_path / "many.plr", env=many)
    one = {**many, "PATHLINE_THREADS": "1"}
    pathline("analyze", capture, "-o", tmp_path / "one.plr", "--no-cache", env=one)
    assert summary(tmp_path / "one.plr")["samples"] > 100
    assert without_timings(tmp_path / "many.plr") == without_timings(tmp_path / "one.plr")
    assert rows(tmp_path / "live.plr", "lines") == rows(tmp_path / "one.plr", "lines")


def test_queries_from_several_threads_with_cancellation(network, tmp_path):
    network.record(tmp_path / "run.plc", "--rate", "high", build_annotated(tmp_path), "frames")
    pathline("analyze", tmp_path / "run.plc")
    linking = [f"-L{BUILD / 'lib'}", "-lpathline", f"-Wl,-rpath,{BUILD / 'lib'}", *SANITIZER]
    source, crowd = ROOT / "tests" / "library" / "crowd.c", tmp_path / "crowd"
    run("gcc", "-O1", "-g", "-pthread", INCLUDE, source, *linking, "-o", crowd)
    printed = run(crowd, tmp_path / "run.plr", PATHLINE, 4).stdout
    print(printed)
    views, answered, _cancelled = map(int, re.findall(r"\d+", printed))
    assert views >= 35
    assert answered > 800


def test_annotating_threads(network, tmp_path):
    program = tmp_path / "annotated"
    run("gcc", "-o", program, *ANNOTATED_FLAGS, *SANITIZER)
    errors = network.record(tmp_path / "run.plc", "--no-kernel", program, "threads", 2000).stderr
    assert "ended with status" not in errors
    assert [row["count"] for row in rows(tmp_path / "run.plc", "spans")] == [2000] * 4
