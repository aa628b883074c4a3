"""Whole and true stacks on the host's own architecture, from real recordings."""

import os
import shutil

import pytest
from support import awkward, programs
from support.programs import TOOLS, assert_reached_by, build, count_with, record
from support.tool import pathline, rows, run, stacks


@pytest.mark.parametrize(
    "flags",
    ["gcc", "clang", "gcc -fuse-ld=lld", "gcc -fuse-ld=mold", "gcc -fcf-protection -Wl,-z,now"],
)
def test_awkward_places(tmp_path, flags):
    if "cf-protection" in flags and os.uname().machine != "x86_64":
        pytest.skip("x86 only")
    compiler, *rest = flags.split()
    program = build(tmp_path / "awkward", "awkward.c", *rest, compiler=compiler)
    awkward.check(record(tmp_path, program, options=("--rate", "4000")))


def test_vdso_of_a_perf_recording_has_names(tmp_path):
    recording, _ = programs.perf_record(tmp_path, build(tmp_path / "awkward", "awkward.c"))
    in_vdso = [row for row in rows(recording, "functions") if row["image"] == "[vdso]"]
    assert "clock_gettime" in max(in_vdso, key=lambda row: row["self"])["function"]


def test_cold_part_belongs_to_its_function(tmp_path):
    capture = record(
        tmp_path, build(tmp_path / "awkward", "awkward.c", "-freorder-blocks-and-partition")
    )
    assert programs.self_counts(capture, "--no-inline")["split.cold"] > 30
    assert "split.cold" not in programs.self_counts(capture)
    assert_reached_by(stacks(capture), "main", "split")


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="x86 only")
def test_32_bit_program_under_a_64_bit_kernel(tmp_path):
    program = build(
        tmp_path / "plain", "plain.c", "-m32", "-idirafter", "/usr/include/x86_64-linux-gnu"
    )
    programs.assert_plain_profile(record(tmp_path, program))


def test_deep_stack_is_marked_and_counted(tmp_path):
    program = build(tmp_path / "deep", "deep.c", "-fomit-frame-pointer")
    short = record(tmp_path, program, options=("--stack-bytes", "8192"))
    folded = stacks(short)
    assert count_with(folded, "main", "descend") < count_with(folded, "hot") / 10
    assert all(stack[1] == "[truncated]" for stack in folded if "hot" in stack)
    reason = rows(short, "truncations")[0]
    assert "copy" in reason["text"] and reason["samples"] >= count_with(folded, "hot") > 50

    whole = record(tmp_path, program, options=("--stack-bytes", "60000"), name="whole.plc")
    assert_reached_by(stacks(whole), "main", *["descend"] * 40, "hot")


def test_frame_pointers_go_on_where_the_copy_ends(tmp_path):
    program = build(tmp_path / "deep", "deep.c", "-fno-omit-frame-pointer")
    folded = stacks(record(tmp_path, program, options=("--stack-bytes", "4096")))
    assert_reached_by(folded, "main", *["descend"] * 40, "hot")
    assert not [stack for stack in folded if "hot" in stack and "[truncated]" in stack]


def test_frame_pointers_serve_for_code_without_tables(tmp_path):
    flags = ["-g0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-O0"]
    folded = stacks(record(tmp_path, build(tmp_path / "awkward", "awkward.c", *flags)))
    assert_reached_by(folded, "main", "grow_frame")
    assert count_with(folded, "compare", "hot") > 30
    assert all(
        programs.contains(s, ("main", "sort"))
        for s in folded
        if programs.contains(s, ("compare", "hot"))
    )


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="a link register tells the caller")
def test_code_without_tables_or_frame_pointers_gets_no_guess(tmp_path):
    capture = record(
        tmp_path, build(tmp_path / "plain", "plain.c", "-g0", "-fno-asynchronous-unwind-tables")
    )
    folded = stacks(capture)
    assert count_with(folded, "[truncated]", "hot") >= 0.95 * count_with(folded, "hot") > 50
    assert rows(capture, "truncations")[0]["image"] == "plain"


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="perf records the link register")
def test_caller_that_perfs_chain_skips_is_reported(tmp_path):
    program = build(
        tmp_path / "plain", "plain.c", "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer"
    )
    recording, _ = programs.perf_record(tmp_path, program, options=("-g",))
    assert "skipped-caller" in programs.warnings(recording)


@pytest.mark.parametrize(
    "command",
    [["./awkward"], programs.BUSY_PYTHON],
    ids=["awkward", "python"],
)
def test_libunwind_agrees_frame_by_frame(tmp_path, command):
    build(tmp_path / "awkward", "awkward.c")
    capture = record(tmp_path, *command, options=("--rate", "4000", "--stack-bytes", "60000"))
    readings = []
    for unwinder in ("builtin", "libunwind"):
        pathline("analyze", capture, "-o", tmp_path / unwinder, "--unwinder", unwinder)
        lines = run(TOOLS / "dump_report", "samples", tmp_path / unwinder).stdout.splitlines()
        readings.append([line.split("\t") for line in lines])
    assert len(readings[0]) == len(readings[1]) > 500
    whole = 0
    for ours, theirs in zip(*readings, strict=True):
        if theirs[-1].startswith("[truncated]"):
            assert ours[: len(theirs) - 1] == theirs[:-1]
        else:
            assert ours == theirs
            whole += 1
    assert whole > 0.98 * len(readings[0])


def test_fork_and_exec(tmp_path):
    command = [
        build(tmp_path / "family", "family.c", "-no-pie"),
        build(tmp_path / "plain", "plain.c", "-no-pie"),
    ]
    for recording in (record(tmp_path, *command), programs.perf_record(tmp_path, *command)[0]):
        folded = stacks(recording)
        assert_reached_by(folded, "main", "child_work", least=50)
        assert_reached_by(folded, *programs.PLAIN_PATH, least=50)
        assert {stack[0] for stack in folded if "child_work" in stack} == {"family"}
        assert {stack[0] for stack in folded if "inner" in stack} == {"plain"}


def test_libraries_that_take_turns_at_one_address(tmp_path):
    command = [build(tmp_path / "plugins", "plugins.c")]
    for name in ("earlier", "later__"):
        command += [
            build(tmp_path / f"{name}.so", "library.c", "-shared", "-fPIC", f"-DWORK={name}"),
            name,
        ]
    recording, addresses = programs.perf_record(tmp_path, *command)
    assert len(set(addresses.split())) == 1
    for source in (recording, record(tmp_path, *command)):
        assert_reached_by(stacks(source), "main", "earlier", least=50)
        assert_reached_by(stacks(source), "main", "later__", least=50)


def test_jitdump_follows_reused_addresses(tmp_path):
    capture = record(tmp_path, build(tmp_path / "jit", "jit.c"))
    next(tmp_path.glob("jit-*.dump")).unlink()
    recording, _ = programs.perf_record(
        tmp_path, "./jit", options=("--call-graph", "dwarf", "-k", "mono")
    )
    for source in (capture, recording):
        lines = {
            (row["function"], row["line"]): row["self"]
            for row in rows(source, "lines")
            if row["file"] == "/scripts/game.js"
        }
        assert set(lines) == {("first", 11), ("second", 22)}
        programs.assert_share(lines["first", 11], sum(lines.values()), 0.5)
        assert (
            count_with(stacks(source), "main", "run_generated", "first") > 0.9 * lines["first", 11]
        )

    untimed, _ = programs.perf_record(tmp_path, "./jit", name="untimed.data")
    assert "reused addresses" in programs.warnings(untimed)["jit"]


def test_perf_map_outlives_its_file(tmp_path):
    program = build(tmp_path / "jit", "jit.c")
    done = pathline("record", "-o", tmp_path / "run.plc", "--", program, "map")
    os.remove(done.stdout.strip())
    assert programs.self_counts(tmp_path / "run.plc")["Game::tick [optimized]"] > 50

    recording, printed = programs.perf_record(tmp_path, program, "map")
    (tmp_path / "maps").mkdir()
    moved = shutil.move(printed.strip(), tmp_path / "maps")
    assert "Game::tick [optimized]" not in programs.self_counts(recording)
    assert programs.self_counts(recording, "--image", moved)["Game::tick [optimized]"] > 50


def test_versions_of_a_generated_function_are_one(tmp_path):
    program = build(tmp_path / "jit", "jit.c")
    done = pathline("record", "-o", tmp_path / "run.plc", "--", program, "map")
    os.remove(done.stdout.strip())

    def costs(*options):
        functions = rows(tmp_path / "run.plc", "functions", "--filter", "Game::tick", *options)
        return [row["self"] for row in functions]

    versions = costs("--no-inline")
    assert len(versions) == 2
    assert costs() == [sum(versions)]


def test_java_methods(tmp_path):
    run("javac", "-d", tmp_path, programs.SOURCES / "Spin.java")
    flags = [
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+DumpPerfMapAtExit",
        "-XX:+PreserveFramePointer",
        "-XX:-UsePerfData",
        "-XX:-Inline",
    ]
    capture = record(tmp_path, "java", *flags, "Spin")
    os.remove(f"/tmp/perf-{rows(capture, 'threads')[0]['pid']}.map")
    hottest = rows(capture, "functions")[0]
    assert hottest["function"] == "int Spin.churn(int)"
    callers = [stack for stack in stacks(capture) if stack[-1] == hottest["function"]]
    assert any("JavaMain" in stack or "[libjli.so]" in stack for stack in callers)


def test_jit_code_that_perf_injected(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    recording, _ = programs.perf_record(
        tmp_path, build(tmp_path / "jit", "jit.c"), options=("-k", "mono")
    )
    run("perf", "inject", "--jit", "-i", recording, "-o", tmp_path / "injected.data", cwd=tmp_path)
    counts = programs.self_counts(tmp_path / "injected.data")
    assert counts["first"] > 50 and counts["second"] > 50


def test_a_programs_own_start_is_no_root(tmp_path):
    program = build(tmp_path / "deep", "deep.c", "-fomit-frame-pointer", "-Ddescend=start")
    folded = stacks(record(tmp_path, program, options=("--stack-bytes", "8192")))
    assert count_with(folded, "[truncated]", "start") >= count_with(folded, "hot") > 50


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the trampoline's name differs")
def test_coroutine_is_whole(tmp_path):
    folded = stacks(record(tmp_path, build(tmp_path / "contexts", "coroutine.c")))
    assert_reached_by(folded, "__start_context", "coroutine", least=50)
    assert count_with(folded, "[truncated]", "__start_context") == 0


@pytest.mark.skipif(not shutil.which("go"), reason="Go is not installed")
@pytest.mark.parametrize("method", ["fp", "dwarf"])
def test_go(tmp_path, method):
    run("go", "build", "-o", tmp_path / "spin", programs.SOURCES / "spin.go")
    capture = record(tmp_path, tmp_path / "spin", options=("--call-graph", method))
    path = ("runtime.main", "main.main", "main.top", "main.middle", "main.hot")
    folded = stacks(capture)
    assert count_with(folded, *path) > 0.95 * count_with(folded, "main.hot") > 30
    assert not [stack for stack in folded if stack.count("main.top") > 1]
    assert "skipped-caller" not in programs.warnings(capture)
