"""Findings on real programs, as far as no load on the machine can change them.

unit/test_findings.c has every kind on made-up runs, and `./dev bench findings` on real ones.
"""

import shlex

import pytest
from support.capture import line_of, needs_root, record
from support.made_runs import SLOWER, Build
from support.terminal import on_terminal
from support.tool import WORKLOADS, pathline, rows, run

SOURCE = WORKLOADS / "compare" / "habits.c"


def findings(folder, habit, *options, compiler=("gcc", "-O2", "-g")):
    program, capture = folder / "habits", folder / f"{habit}.plc"
    run(*compiler, "-D_GNU_SOURCE", "-pthread", SOURCE, "-o", program)
    record(capture, *options, "--", program, habit)
    return {row["kind"]: row for row in rows(capture, "findings")}


def test_a_hot_line(tmp_path):
    found = findings(tmp_path, "one-line")
    assert found["hot-line"]["line"] == line_of(SOURCE, "the hot line")
    assert not {"hot-line", "unoptimized", "lock-wait"} & findings(tmp_path, "many-lines").keys()


@pytest.mark.parametrize(
    ("compiler", "is_raised"),
    [
        ("gcc -g", True),
        ("gcc -O2 -g -O0 -gsplit-dwarf", True),
        ("gcc -O0 -Os -g", False),
        ("clang -g", True),
        ("clang -O1 -g", False),
    ],
)
def test_unoptimized_code(tmp_path, compiler, is_raised):
    found = findings(tmp_path, "many-lines", compiler=compiler.split())
    assert ("unoptimized" in found) == is_raised


def test_a_stripped_program_is_not_trusted(tmp_path):
    found = findings(tmp_path, "one-line", compiler=("gcc", "-O2", "-s"))
    assert "have no function name" in found["untrusted"]["evidence"]
    assert "hot-line" not in found


def test_three_threads_on_one_core(tmp_path):
    assert (
        "The longest to wait was worker" in findings(tmp_path, "crowded")["core-wait"]["evidence"]
    )


@needs_root
def test_a_shared_lock(tmp_path):
    found = findings(tmp_path, "shared-lock", "--off-cpu")["lock-wait"]
    assert (found["function"], found["source"]) == ("update", "off-cpu")
    assert "let go of it in update" in found["evidence"]
    assert "lock-wait" not in findings(tmp_path, "own-locks", "--off-cpu")


def test_they_head_the_report_and_their_links_work(tmp_path):
    report = Build(tmp_path).report(tmp_path / "run.plr", SLOWER, waits_ms=300)
    head = on_terminal("report", report, columns=100)
    assert head[0].startswith("* One line, in parse (editor.c:")
    assert head[1].startswith("* Threads that could run wait for a core 44%")
    assert max(map(len, on_terminal("report", report, "--view", "findings", columns=60))) < 60
    assert "*" not in pathline("report", report).stdout
    text = pathline("report", report, "--view", "findings").stdout
    links = [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("  See:")]
    source, times = (pathline("report", report, *link).stdout for link in links)
    assert "/* scan */" in source
    assert "Waiting" in times
