"""Programs that use pathline_annotate.h, and selections of their spans."""

import os
import signal
from collections import Counter

import pytest
from support import annotated
from support.annotated import INCLUDE, QUIET, SOURCES, stop, tell, texts
from support.capture import children, counters, finish, needs_root, running, wait_until, warnings
from support.programs import AARCH64, ARMHF
from support.tool import PATHLINE, pathline, rows, run, stacks

STRICT = ["-O2", "-Werror", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", INCLUDE]


@pytest.fixture
def island():
    with annotated.island() as made:
        yield made


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return annotated.build_annotated(tmp_path_factory.mktemp("annotated"))


@pytest.fixture(scope="module")
def frames(program):
    """A report of the frames scene, and the times around each frame by the program's own clock."""
    capture, report = program.with_suffix(".plc"), program.with_suffix(".plr")
    with annotated.island() as island:
        printed = island.record(capture, "--", program, "frames").stdout
    pathline("analyze", capture, "-o", report)
    lines = [line.split() for line in printed.splitlines() if line[0].isdigit()]
    return report, [(int(before), int(after)) for before, after in lines]


def ns(seconds):
    return round(seconds * 1e9)


def time_range(row):
    return ["--from", f"{row['time']:.9f}", "--to", f"{row['time'] + row['duration']:.9f}"]


def frame_rows(report):
    return rows(report, "log", "--filter", "text:frame")


def test_spans_nest_and_have_the_programs_own_times(frames):
    report, outside = frames
    found = frame_rows(report)
    assert [row["text"] for row in found] == [f"frame {number}" for number in range(1, 21)]
    assert {(r["kind"], r["channel"], r["thread"], r["depth"]) for r in found} == {
        ("span", "render", "annotated", 0)
    }
    # One offset between the clocks must put every span inside what the program measured.
    pairs = list(zip(found, outside, strict=True))
    least = max(before - ns(row["time"]) for row, (before, _) in pairs)
    most = min(after - ns(row["time"] + row["duration"]) for row, (_, after) in pairs)
    assert least <= most + 2
    assert min(row["duration"] for row in found) >= 0.004
    inner = rows(report, "log", "--filter", "shaders")
    assert [row["depth"] for row in inner] == [1] * 4
    for shaders, frame in zip(inner, found[4::5], strict=True):
        assert frame["time"] < shaders["time"] < frame["time"] + frame["duration"]
    assert rows(report, "log", "--limit", "1")[0]["kind"] == "marker"


def test_counters_chart_like_any_other(frames):
    found = counters(frames[0])
    assert (found["drawn"]["sum"], found["drawn"]["unit"]) == (210, "pixels")
    assert (found["queue"]["minimum"], found["queue"]["maximum"]) == (80, 99)
    bins = rows(frames[0], "timeline", "--series", "drawn", "--bins", "7")
    assert sum(row["value"] for row in bins) == pytest.approx(210)


def test_the_spans_view_sums_up_each_name(frames):
    durations = [row["duration"] for row in frame_rows(frames[0])]
    frame, shaders = rows(frames[0], "spans")
    assert [(r["span"], r["count"]) for r in (frame, shaders)] == [("frame #", 20), ("shaders", 4)]
    assert [frame[name] for name in ("total", "mean", "minimum", "maximum")] == pytest.approx(
        [sum(durations), sum(durations) / 20, min(durations), max(durations)]
    )


def test_a_selection_of_spans_is_the_sum_of_their_ranges(frames):
    report = frames[0]
    ranked = sorted(frame_rows(report), key=lambda row: -row["duration"])
    # Two frames can take the same nanoseconds, and no limit would part those.
    count = max(n for n in range(1, 18) if ranked[n - 1]["duration"] > ranked[n]["duration"])
    slowest = ranked[:count]
    expected = sum((Counter(stacks(report, *time_range(row))) for row in slowest), Counter())
    assert expected.total() > 50
    assert stacks(report, "--span", "frame #", "--slowest", count) == expected
    limit = f"{slowest[-1]['duration']:.9f}"
    assert stacks(report, "--span", "fr*", "--longer-than", limit) == expected
    one = slowest[0]
    assert stacks(report, "--span", one["text"]) == stacks(report, *time_range(one))
    assert stacks(report, "--span", "*", *time_range(one)) == stacks(report, *time_range(one))


def test_selected_spans_hold_only_their_own_work(frames):
    def functions(*words):
        return {row["function"] for row in rows(frames[0], "functions", *words)}

    work = {"draw", "compile_shaders", "between_frames"}
    assert work <= functions()
    assert work & functions("--span", "frame #") == {"draw", "compile_shaders"}
    assert work & functions("--span", "shaders") == {"compile_shaders"}


def test_charts_and_thread_times_obey_selected_spans(frames):
    report = frames[0]
    spans = rows(report, "log", "--filter", "shaders")

    def running(*words):
        return sum(row["running"] for row in rows(report, "thread-times", *words))

    expected = sum(running(*time_range(row)) for row in spans)
    assert running("--span", "shaders") == pytest.approx(expected)
    bins = rows(report, "timeline", "--series", "samples:timer", "--span", "shaders")
    samples = sum(stacks(report, "--span", "shaders").values())
    assert sum(row["value"] or 0 for row in bins) == pytest.approx(samples)


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        (["--span", "frames"], 1, 'no span is called "frames"'),
        (["--span", "frame #", "--longer-than", "999"], 1, "the longest takes"),
        (["--slowest", "3"], 2, "add --span"),
    ],
)
def test_a_selection_of_no_spans_is_explained(frames, words, status, complaint):
    assert complaint in pathline("report", frames[0], *words, status=status).stderr


def test_threads_do_not_disturb_each_other(island, program, tmp_path):
    island.record(tmp_path / "run.plc", *QUIET, "--", program, "threads", "3000")
    found = rows(tmp_path / "run.plc", "log")
    for name in "one", "two", "three", "four":
        own = [(row["text"], row["depth"]) for row in found if row["thread"] == name]
        assert own == [(f"{name} {number}", 0) for number in range(3000)]


def test_a_forked_child_speaks_for_itself(island, program, tmp_path):
    island.record(tmp_path / "run.plc", *QUIET, "--", program, "forks")
    span, child, parent = rows(tmp_path / "run.plc", "log")
    assert (child["text"], child["tid"]) == (f"child {child['pid']}", child["pid"])
    assert (parent["text"], span["pid"]) == (f"parent {parent['pid']}", parent["pid"])
    assert span["time"] + span["duration"] > child["time"]


def test_what_a_program_said_outlives_its_crash(island, program, tmp_path):
    island.record(tmp_path / "run.plc", *QUIET, "--", program, "crash")
    [span] = rows(tmp_path / "run.plc", "log")
    assert (span["text"], span["is_unfinished"]) == ("last words", True)


def test_a_running_program_is_recorded_only_during_each_capture(island, program, tmp_path):
    with island.program(program, "obey") as speaker:
        for name in "first", "second":
            assert tell(speaker, "unheard") == "0"
            with island.recording(tmp_path / f"{name}.plc", "-p", speaker.pid) as recorder:
                assert tell(speaker, name) == "1"
                stop(recorder)
            assert texts(tmp_path / f"{name}.plc") == [name]


def test_each_capture_gets_only_its_own_program(island, program, tmp_path):
    first, second, third = (tmp_path / f"{name}.plc" for name in "abc")
    with (
        island.program(program, "obey") as one,
        island.recording(first, "-p", one.pid) as recorder,
        island.program(program, "obey") as bystander,
    ):
        island.record(second, *QUIET, "--", program, "crash")
        tell(one, "one")
        tell(bystander, "bystander")
        with island.recording(third, "-p", one.pid) as latecomer:
            stop(latecomer)
        stop(recorder)
    assert (texts(first), texts(second), texts(third)) == (["one"], ["last words"], [])
    assert "another capture of the same program" in warnings(third)


def test_a_stalled_agent_never_blocks_the_program(island, program, tmp_path):
    capture, spans = tmp_path / "run.plc", 100_000
    with (
        island.program(program, "obey", spans) as speaker,
        island.recording(capture, "-p", speaker.pid) as recorder,
    ):
        family = [recorder.pid]
        while children(family[-1]):
            family += children(family[-1])
        os.kill(family[-1], signal.SIGSTOP)
        try:
            tell(speaker, "+")
        finally:
            os.kill(family[-1], signal.SIGCONT)
        stop(recorder)
    found = rows(capture, "log")
    assert 0 < len(found) < spans
    assert [row["text"] for row in found] == [f"job {number}" for number in range(len(found))]
    kept = 2 * len(found) - found[-1]["is_unfinished"]
    assert f"dropped {2 * spans - kept} annotations" in warnings(capture)


def test_the_ring_wraps_around_without_a_loss(island, program, tmp_path):
    island.record(tmp_path / "run.plc", *QUIET, "--", program, "steady", "100000")
    [jobs] = rows(tmp_path / "run.plc", "spans")
    assert (jobs["span"], jobs["count"]) == ("job #", 100_000)
    assert texts(tmp_path / "run.plc", "--limit", "3") == ["job 0", "job 1", "job 2"]
    assert "annotations" not in warnings(tmp_path / "run.plc")


def test_a_live_report_has_them_as_they_come(island, program, tmp_path):
    capture, live = tmp_path / "run.plc", tmp_path / "live.plr"

    def is_shown(text):
        tell(speaker, "tick")
        return text in pathline("report", live, "--view", "log", status=None).stdout

    with (
        island.program(program, "obey", "5") as speaker,
        island.recording(capture, "-p", speaker.pid) as recorder,
        running(PATHLINE, "analyze", capture, "--follow", "-o", live) as analysis,
    ):
        tell(speaker, "+")
        wait_until(lambda: is_shown("job 4"))
        tell(speaker, "later")
        wait_until(lambda: is_shown("later"))
        stop(recorder)
        finish(analysis)
    assert rows(live, "log") == rows(capture, "log")


def test_a_program_that_overwrites_its_ring_is_cut_off(island, program, tmp_path):
    with (
        island.program(program, "obey") as speaker,
        island.recording(tmp_path / "run.plc", "-p", speaker.pid) as recorder,
    ):
        tell(speaker, "!")
        wait_until(lambda: tell(speaker, "anyone?") == "0")
        stop(recorder)
    assert "could not read a program's memory" in warnings(tmp_path / "run.plc")


@needs_root
def test_threads_in_a_container_get_their_outer_numbers(island, program, tmp_path):
    capture = tmp_path / "run.plc"
    words = ("--", "unshare", "--pid", "--fork", program, "obey")
    with island.recording(capture, *words) as recorder:
        assert recorder.stdout.readline() == "ready\n"
        wait_until(lambda: tell(recorder, "inside") and texts(capture))
        finish(recorder)
    first = rows(capture, "log")[0]
    assert (first["thread"], first["tid"]) == ("annotated", first["pid"])
    assert first["pid"] != 1


def build_portable(folder, compiler, *flags):
    for name, more in ("first.o", []), ("second.o", ["-DSECOND"]):
        run(compiler, *STRICT, *flags, *more, "-c", SOURCES / "portable.c", "-o", folder / name)
    run(compiler, "-o", folder / "portable", folder / "first.o", folder / "second.o")
    return folder / "portable"


@pytest.mark.parametrize(
    "words",
    [
        ["gcc", "-std=c99"],
        ["clang", "-std=gnu17"],
        ["musl-gcc", "-std=c11"],
        ["g++", "-xc++", "-std=c++11", "-Wold-style-cast"],
        ["clang++", "-xc++", "-std=c++20"],
    ],
    ids=lambda words: words[0],
)
def test_the_header_serves_strict_c_and_cpp(island, words, tmp_path):
    done = island.record(tmp_path / "run.plc", *QUIET, "--", build_portable(tmp_path, *words))
    assert "ended with status" not in done.stderr
    found = [
        (row["text"], row["depth"], row["is_unfinished"])
        for row in rows(tmp_path / "run.plc", "log")
    ]
    assert found == [("across 2 files", 0, 0), ("inner", 1, 0), ("", 0, 0), ("formatted", 0, 0)]
    assert counters(tmp_path / "run.plc")["wide"]["minimum"] == -5e9


@pytest.mark.parametrize("compiler", [AARCH64, ARMHF])
def test_the_header_needs_no_library_on_arm(compiler, tmp_path):
    undefined = run("llvm-nm", "-u", build_portable(tmp_path, compiler, "-std=c11")).stdout
    assert "mmap" in undefined
    assert "atomic" not in undefined


def test_a_limit_on_the_size_of_files_does_not_kill_the_program(program):
    run("prlimit", "--fsize=0", program, "forks")


def test_the_header_can_be_compiled_away(tmp_path):
    program = build_portable(tmp_path, "gcc", "-DPATHLINE_DISABLE")
    assert "pathline" not in run("llvm-nm", program).stdout
    run(program)
