"""A workload of known shape comes out right, and the same recording gives perf's own counts."""

import pytest
from support import programs
from support.programs import SOURCES, assert_reached_by, assert_share, count_with, marked_line
from support.tool import pathline, rows, run, stacks

WITH = "-fno-omit-frame-pointer"
WITHOUT = "-fomit-frame-pointer"


def build_shape(folder, flag, compiler="gcc"):
    programs.build(folder / "libshape.so", "library.c", flag, "-shared", "-fPIC", compiler=compiler)
    flags = [flag, "-pthread", "-L.", "-lshape", "-Wl,-rpath,$ORIGIN"]
    return programs.build(folder / "shape", "shape.c", *flags, compiler=compiler)


@pytest.fixture(
    scope="module",
    params=[
        ("gcc", WITH, "fp"),
        ("clang", WITH, "fp"),
        ("gcc", WITHOUT, "dwarf"),
        ("clang", WITHOUT, "dwarf"),
        ("gcc", WITHOUT, "perf"),
    ],
    ids="".join,
)
def report(request, tmp_path_factory):
    compiler, flag, method = request.param
    folder = tmp_path_factory.mktemp("shape")
    program = build_shape(folder, flag, compiler)
    if method == "perf":
        recording, _ = programs.perf_record(folder, program)
    else:
        recording = programs.record(folder, program, options=("--call-graph", method))
    pathline("analyze", recording, "-o", folder / "shape.plr")
    return folder / "shape.plr"


def total_of(report):
    total = rows(report, "summary")[0]["samples"]
    assert total > 800
    return total


def test_by_function(report):
    functions = {row["function"]: row for row in rows(report, "functions")}
    for name, share in [("inlined_helper", 0.6), ("library_work", 0.3), ("recurse", 0.1)]:
        assert_share(functions[name]["self"], total_of(report), share)
        assert_share(functions[name]["total"], total_of(report), share)
    assert_share(functions["heavy"]["total"], total_of(report), 0.6)
    assert functions["library_work"]["image"] == "libshape.so"
    folded_in = programs.self_counts(report, "--no-inline")
    assert "inlined_helper" not in folded_in
    assert folded_in["heavy"] == functions["heavy"]["self"] + functions["inlined_helper"]["self"]


def test_by_path(report):
    folded = stacks(report)
    recursion = ("second_thread", *["recurse"] * 5)
    assert_reached_by(folded, "main", "heavy", "inlined_helper")
    assert_reached_by(folded, "second_thread", "library_work")
    assert_share(count_with(folded, *recursion), total_of(report), 0.1)
    assert count_with(folded, *recursion, "recurse") == 0
    assert_share(
        sum(n for stack, n in folded.items() if stack[0] == "second"), total_of(report), 0.4
    )
    assert not [s for s in folded if "[truncated]" in s and ("heavy" in s or "recurse" in s)]


def test_by_line(report):
    lines = {
        (row["file"], row["line"]): row["self"] for row in rows(report, "lines") if row["self"]
    }
    for source, mark, share in [
        ("shape.c", "helper", 0.6),
        ("library.c", "library", 0.3),
        ("shape.c", "recursion", 0.1),
    ]:
        assert_share(
            lines[str(SOURCES / source), marked_line(source, mark)], total_of(report), share
        )


def test_missing_frame_pointers_are_explained(tmp_path):
    capture = programs.record(
        tmp_path, build_shape(tmp_path, WITHOUT), options=("--call-graph", "fp", "--rate", "4000")
    )
    summary = rows(capture, "summary")[0]
    assert_share(programs.self_counts(capture)["inlined_helper"], summary["samples"], 0.6)
    assert summary["truncated"] >= count_with(stacks(capture), *["recurse"] * 5) > 0
    assert "--call-graph dwarf" in rows(capture, "truncations")[0]["remedy"]


@pytest.mark.parametrize(
    "command",
    [["./shape"], programs.BUSY_PYTHON],
    ids=["shape", "python"],
)
def test_self_counts_equal_perf(tmp_path, command):
    build_shape(tmp_path, WITH)
    recording, _ = programs.perf_record(tmp_path, *command, options=("-g", "-F", "4000"))
    text = run(
        "perf",
        "report",
        "-i",
        recording,
        "--stdio",
        "-n",
        "--no-children",
        "-g",
        "none",
        "--sort",
        "sym",
    ).stdout
    # perf names PLT stubs by their order, which is wrong where a library has IRELATIVE slots.
    expected = {
        name: n for name, n in programs.perf_self_counts(text).items() if not name.endswith("@plt")
    }
    ours = programs.self_counts(recording, "--no-inline")
    assert sum(expected.values()) > 500
    assert {name: ours.get(name) for name in expected} == expected
