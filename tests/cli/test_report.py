"""pathline report and pathline export: formats, options and messages."""

import csv
import io
import itertools
import json
import os
import platform
import re
import subprocess

import pytest
from support.formats import choices
from support.placed_samples import function_symbols, write_recording
from support.terminal import on_terminal
from support.tool import PATHLINE, ROOT, WORKLOADS, pathline, rows, run, stacks

HOSTILE_THREAD = b"=a;\x1b[2J\xff\n"
SAMPLES = {"leaf": 120, "variadic": 60, "main": 20}
LONG_NAME = "宽" * 100


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report")


@pytest.fixture(scope="module")
def recording(folder):
    program = folder / "program"
    source = folder / "src" / "frames.c"
    source.parent.mkdir()
    source.write_bytes((WORKLOADS / "frames.c").read_bytes())
    run("gcc", "-O1", "-g", f"-Dallocates={LONG_NAME}", source, "-o", program)
    symbols = function_symbols(program)
    addresses = [symbols[name][0] for name, count in SAMPLES.items() for _ in range(count)]
    addresses.append(symbols["calls_library"][0] - 1)
    return write_recording(
        folder / "perf.data", program, platform.machine(), addresses, HOSTILE_THREAD
    )


@pytest.fixture(scope="module")
def report(recording):
    pathline("analyze", recording, "-o", recording.with_suffix(".plr"))
    return recording.with_suffix(".plr")


# What these views need, this recording lacks. Their subjects' own tests have recordings for them.
REFUSALS = {
    **dict.fromkeys(["thread-states", "thread-times", "waits"], "no context switches"),
    **dict.fromkeys(["memory", "memory-accesses"], "only Arm SPE samples"),
    "picture": "no image number",
}


def test_every_view_prints_in_every_format_and_is_documented(report):
    pages = ("views.md", "annotations.md", "spe.md")
    manual = "".join((ROOT / "docs" / page).read_text() for page in pages)
    for view in choices("report", report, "--view"):
        words = ["report", report, "--view", view, "--series", "1", "--series", "2"]
        if view in REFUSALS:
            assert REFUSALS[view] in pathline(*words, status=1).stderr
            continue
        table, text, document = (
            pathline(*words, "--format", form, text=False).stdout.decode()
            for form in ("table", "csv", "json")
        )
        assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f]", table + text + document), view
        assert table
        header, *records = csv.reader(io.StringIO(text))
        assert not any(re.match(r"\s*[=+@]", cell) for record in records for cell in record)
        document = json.loads(document)
        assert document["view"] == view
        assert [list(row) for row in document["rows"]] == [header] * len(records)
        for name in [view, *header]:
            assert f"`{re.sub(r'^(self|total|samples)_.*', 'self', name)}`" in manual, (view, name)


def test_a_recording_and_its_report_agree_and_nothing_is_left_beside_it(folder, recording, report):
    before = sorted(folder.iterdir())
    for view in ("functions", "lines", "call-paths", "source", "instructions", "stack"):
        assert rows(recording, view) == rows(report, view)
    assert sorted(folder.iterdir()) == before
    found = {row["function"]: row["self"] for row in rows(report, "functions")}
    assert found == {**SAMPLES, LONG_NAME: 1}


def test_the_table_reads_well(report):
    lines = pathline("report", report, "--limit", "2").stdout.splitlines()
    assert [re.sub(r":\d+", ":N", line) for line in lines] == [
        "Self %  Self  Total %  Total  Function  Image    Hottest line",
        "59.70%   120   59.70%    120  leaf      program  frames.c:N",
        "29.85%    60   29.85%     60  variadic  program  frames.c:N",
        "2 more; --limit 0 shows all",
    ]


def test_a_terminal_gets_bars_and_lines_that_fit(report):
    lines = on_terminal("report", report, "--view=functions", columns=80)
    assert "████▊" in lines[1]
    assert "宽…" in lines[4]
    assert max(len(line) + line.count("宽") for line in lines) == 80
    assert "Paths below 0.5%" in on_terminal("report", report, "--view=call-paths", columns=80)[-1]


def test_folded_stacks_keep_a_hostile_name_in_one_field(report, tmp_path):
    assert stacks(report)[(r"=a:\x1b[2J\xff\x0a", "leaf")] == SAMPLES["leaf"]
    pathline("export", report, "--merge-threads", "-o", tmp_path / "folded")
    assert (tmp_path / "folded").read_text().startswith("leaf 120\nvariadic 60\n")


def test_an_export_never_replaces_its_input(report):
    before = report.read_bytes()
    assert "overwrite its input" in pathline("export", report, "-o", report, status=1).stderr
    assert report.read_bytes() == before


def test_functions_are_chosen_by_name_and_rows_sorted(report):
    listing = rows(report, "source", "--function", "VARIAD")
    assert [row["self"] for row in listing if row["is_in_function"]] == [SAMPLES["variadic"]]
    source = (WORKLOADS / "frames.c").read_text().splitlines()
    assert [row["text"] for row in listing] == source
    names = [row["function"] for row in rows(report, "functions", "--sort", "function")]
    assert names == ["leaf", "main", "variadic", LONG_NAME]


def test_moved_and_newer_sources(folder, recording, tmp_path):
    report = tmp_path / "bare.plr"
    pathline("analyze", recording, "--no-sources", "-o", report)
    moved = (folder / "src").rename(tmp_path / "src")
    try:
        assert "--source-path" in pathline("report", report, "--view=source", status=1).stderr
        done = pathline("report", report, "--view=source", "--source-path", tmp_path)
        assert "int leaf(int value)" in done.stdout
        assert "newer" not in done.stderr
        (tmp_path / "edited").mkdir()
        (tmp_path / "edited" / "frames.c").write_text("edited\n")
        os.utime(tmp_path / "edited" / "frames.c", (2**32, 2**32))
        rule = f"{folder / 'src'}={tmp_path / 'edited'}"
        done = pathline("report", report, "--view=source", "--source-path", rule)
        assert "newer than its binary" in done.stderr
    finally:
        moved.rename(folder / "src")


def test_an_empty_selection_warns_on_stderr_only(report):
    done = pathline("report", report, "--pid", "1,2", "--format", "json")
    assert json.loads(done.stdout) == {"view": "functions", "rows": []}
    assert "warning: the selection holds no samples" in done.stderr


def test_an_id_that_was_not_recorded_is_named(report):
    thread = rows(report, "threads")[0]
    assert "has no process 1\n" in pathline("report", report, "--pid", "1").stderr
    done = pathline("report", report, "--pid", str(thread["pid"]), "--tid", "1")
    assert "has no thread 1\n" in done.stderr
    done = pathline("report", report, "--tid", str(thread["tid"]), "--from", "1000")
    assert "widen the selection" in done.stderr


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("--format xml", 2, "json"),
        ("--from 2 --to 1", 2, "time range is empty"),
        ("--to 0", 2, "time range is empty"),
        ("--tid main", 2, "--tid"),
        ("--sort cost", 2, "choose one of: function"),
        ("--min-percent nan", 2, 'a percentage such as 5 or 0.5, not "nan"'),
        ("--node -1", 2, "--node"),
        ("--source cycles", 1, "choose one of: cpu-clock"),
        ("--view callers --function absent", 1, 'no sampled function is called "absent"'),
        ("--view source --file absent.c", 1, "absent.c"),
        ("--view call-paths --node 999", 1, "no node 999"),
    ],
)
def test_wrong_options_say_why(report, words, status, message):
    done = pathline("report", report, *words.split(), status=status)
    assert message in done.stderr
    assert "remedy:" in done.stderr
    assert not done.stdout


def test_a_full_disk_is_an_error(report):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([PATHLINE, "report", report], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"No space left" in done.stderr


def test_running_out_of_memory_never_gives_a_wrong_answer(report, tmp_path):
    allocator = tmp_path / "allocator.so"
    run("cc", "-shared", "-fPIC", WORKLOADS / "failing_allocator.c", "-o", allocator)
    views = ("functions", "call-paths", "call-graph", "source", "thread-stacks", "images")
    commands = [("report", report, "--format=csv", "--view", view) for view in views]
    for words in [*commands, ("report", report), ("export", report)]:
        expected = pathline(*words).stdout
        for number in itertools.count():
            failing = {**os.environ, "LD_PRELOAD": str(allocator), "FAIL_ALLOCATION": str(number)}
            done = pathline(*words, status=None, env=failing)
            if "allocation failed" not in done.stderr:
                break
            if done.returncode == 0:
                assert done.stdout == expected, (words, number)
            else:
                assert done.returncode == 1, (words, number, done.stderr)
                assert "memory" in done.stderr, (words, number, done.stderr)
        assert number > 50
