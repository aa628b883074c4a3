"""Frame sizes against the compiler's own, and disassembly against objdump, on each architecture."""

import os
import platform
import re
from dataclasses import dataclass

import pytest
from support.placed_samples import function_symbols, write_recording
from support.tool import BUILD, WORKLOADS, pathline, rows, run


@dataclass(frozen=True)
class Target:
    prefix: str
    machine: str
    flags: tuple = ()


TARGETS = {
    "x86-64": Target("x86_64-linux-gnu-", "x86_64"),
    "aarch64": Target("aarch64-linux-gnu-", "aarch64"),
    "arm": Target("arm-linux-gnueabihf-", "armv7l", ("-marm",)),
    "thumb": Target("arm-linux-gnueabihf-", "armv7l", ("-mthumb",)),
}
NO_TABLES = "-fno-asynchronous-unwind-tables -fno-unwind-tables"
# A variadic function starts with "push {r0-r3}", which GCC leaves out of its figure.
ARM_SPILLED_ARGUMENTS = 16
each_target = pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)


def build(folder, target, flags, source="frames.c"):
    if target.machine == "x86_64" != platform.machine():
        pytest.skip("no cross compiler for x86-64 is installed")
    program = folder / "program"
    compiler = target.prefix + "gcc"
    run(compiler, *target.flags, *flags.split(), WORKLOADS / source, "-o", program, cwd=folder)
    return program


def analyse(program, target, addresses=None):
    """A report with a sample at each address, or else at the start of every function."""
    addresses = addresses or [address for address, _ in function_symbols(program).values()]
    recording = write_recording(program.with_suffix(".data"), program, target.machine, addresses)
    pathline("analyze", recording, "-o", program.with_suffix(".plr"), "--image", program)
    return program.with_suffix(".plr")


def instructions(report, function, **options):
    return rows(report, "instructions", "--no-inline", "--function", function, **options)


@each_target
@pytest.mark.parametrize(
    "flags",
    ["-O2 -g", "-O0 -g", "-O2 -g -fno-omit-frame-pointer", f"-O2 {NO_TABLES}", f"-Os {NO_TABLES}"],
)
def test_frame_sizes_are_the_compilers(tmp_path, target, flags):
    program = build(tmp_path, target, f"{flags} -fstack-usage")
    found = {row["function"]: row for row in rows(analyse(program, target), "stack", "--no-inline")}
    (usage,) = tmp_path.glob("*.su")
    expected = re.findall(r":(\w+)\t(\d+)\t(\S+)", usage.read_text())
    assert len(expected) == 18
    for name, size, kind in expected:
        row = found[name]
        if name == "variadic" and target.machine == "armv7l":
            size = int(size) + ARM_SPILLED_ARGUMENTS
        if kind == "dynamic":
            assert row["frame_kind"] == "variable", name
            assert 0 < row["frame_bytes"] <= int(size), name
        else:
            assert (name, row["frame_kind"], row["frame_bytes"]) == (name, "fixed", int(size))
        if NO_TABLES in flags:
            assert row["frame_origin"] == "prologue"


@pytest.mark.parametrize("target", [TARGETS["x86-64"], TARGETS["aarch64"]], ids=lambda t: t.machine)
def test_prologues_agree_with_the_c_librarys_frame_tables(tmp_path, target):
    program, bare = build(tmp_path, target, "-O2 -static -Wl,--build-id=none"), tmp_path / "bare"
    run(target.prefix + "objcopy", "-R", ".eh_frame", "-R", ".eh_frame_hdr", program, bare)
    with_tables, without = (
        {row["function"]: row for row in rows(analyse(file, target), "stack", "--no-inline")}
        for file in (program, bare)
    )
    told = [name for name, row in with_tables.items() if row["frame_origin"] == "frame table"]
    differing = {
        name
        for name in told
        if not name.endswith(".cold")
        and without[name]["frame_bytes"] != with_tables[name]["frame_bytes"]
    }
    assert len(told) > 500
    assert {row["frame_origin"] for row in without.values()} <= {"prologue", ""}
    # Hand-written assembly whose tables leave out its pushes.
    assert differing <= {"_start", "__mpn_addmul_1", "__mpn_submul_1"}


def objdump(program, target, address, size):
    """Maps each address to its bytes and its text."""
    limits = (f"--start-address={address}", f"--stop-address={address + size}")
    text = run(target.prefix + "objdump", "-dwz", *limits, program).stdout
    lines = re.findall(r"^ *([0-9a-f]+):\t([0-9a-f ]+?) *\t(.*)$", text, re.M)
    return {int(start, 16): (code, words) for start, code, words in lines}


def same_mnemonic(ours, theirs):
    """Allows for size suffixes, for conditions that have two names, and for objdump's aliases."""
    theirs = re.sub(r"^(?:push|pop)\s.*@ \(", "", theirs) if ours in ("str", "ldr") else theirs

    def plain(mnemonic):
        mnemonic = re.sub(r"\.[nw]$", "", mnemonic.split()[0])
        return re.sub(r"hs$", "cs", re.sub(r"lo$", "cc", mnemonic))

    return plain(theirs) in (plain(ours), re.sub(r"[bwlq]$", "", plain(ours)))


def compare_with_objdump(report, program, target, names):
    """Checks boundaries, bytes, data and targets; returns the pairs of texts."""
    symbols = function_symbols(program)
    texts = []
    for name in names:
        listing = instructions(report, name)
        expected = objdump(program, target, *symbols[name])
        assert [int(row["address"], 16) for row in listing] == list(expected), name
        for row, (code, text) in zip(listing, expected.values(), strict=True):
            assert row["bytes"] == code
            assert (row["kind"] == "data") == text.startswith((".word", ".short", ".byte")), text
            assert row["kind"] != "unknown", text
            aim = re.match(r"(?:b|j|call|[ct]bn?z)(?:[^#@]|#\d+,)*?\b([0-9a-f]+) <(.+?)>", text)
            assert row["target"] == (f"0x{aim[1]}" if aim else None), text
            if row["target_row"] is not None:
                assert listing[row["target_row"]]["address"] == row["target"]
            texts.append((row, text))
    return texts


@each_target
def test_disassembly_is_objdumps(tmp_path, target):
    program = build(tmp_path, target, "-O2 -g")
    names = ["tail_call", "huge_array", "saves_floats", "many_cases", "variadic", "calls_library"]
    texts = compare_with_objdump(analyse(program, target), program, target, names)
    for row, text in texts:
        assert same_mnemonic(row["mnemonic"], text), (row["mnemonic"], text)
        if row["target"] and row["target_row"] is None:
            assert f"<{row['target_name']}>" in text
        if row["target_name"] and "@" not in row["target_name"]:
            assert row["target_id"]
    assert {"call", "return", "branch", "jump"} <= {row["kind"] for row, _ in texts}
    assert any(row["kind"] == "data" for row, _ in texts) == (target.machine == "armv7l")


@each_target
def test_large_functions_of_the_c_library_decode(tmp_path, target):
    program = build(tmp_path, target, "-O2 -static")
    names = ["_int_malloc", "__vfprintf_internal", "_dl_relocate_object"]
    symbols = function_symbols(program)
    report = analyse(program, target, [symbols[name][0] for name in names])
    texts = compare_with_objdump(report, program, target, names)
    assert len(texts) > 3000
    arrows = {}
    for index, row in enumerate(instructions(report, "_int_malloc")):
        if row["lane"] is not None:
            for crossed in range(min(index, row["target_row"]), max(index, row["target_row"]) + 1):
                assert arrows.setdefault((crossed, row["lane"]), index) == index
    assert arrows


@each_target
def test_samples_and_lines_land_on_their_instructions(tmp_path, target):
    program = build(tmp_path, target, "-O2 -g")
    starts = list(objdump(program, target, *function_symbols(program)["saves_registers"]))
    report = analyse(program, target, [starts[3]] * 4 + [starts[8]])
    located = run("llvm-symbolizer", "--obj", program, *map(hex, starts)).stdout
    lines = [int(line) or None for line in re.findall(r"frames\.c:(\d+):", located)]
    program.unlink()
    listing = instructions(report, "saves_registers")
    heat = {index: (row["self"], row["heat"]) for index, row in enumerate(listing) if row["self"]}
    assert heat == {3: (4, 1), 8: (1, 0.25)}
    assert [row["line"] for row in listing] == lines


@pytest.fixture
def extensions(tmp_path):
    target = TARGETS["aarch64"]
    return analyse(build(tmp_path, target, "", "extensions.S"), target)


def test_capstone_5_knows_lse_and_sve(extensions):
    if not (BUILD / "lib" / "libcapstone.so.5").exists():
        pytest.skip("Capstone 5 could not be installed")
    mnemonics = [row["mnemonic"] for row in instructions(extensions, "main")]
    assert mnemonics == ["ldaddal", "casal", "whilelo", "ld1w", "fmla", "ret"]


def test_capstone_4_says_what_it_cannot_decode(extensions):
    environment = {**os.environ, "PATHLINE_CAPSTONE": "libcapstone.so.4"}
    listing = instructions(extensions, "main", env=environment)
    assert [row["kind"] for row in listing] == ["unknown"] * 5 + ["return"]
    assert (listing[0]["self"], listing[0]["operands"]) == (1, "Capstone 4 cannot decode this")
    assert listing[-1]["mnemonic"] == "ret"


def test_without_capstone_the_remedy_is_given(extensions):
    environment = {**os.environ, "PATHLINE_CAPSTONE": "/nonexistent/libcapstone.so"}
    done = pathline("report", extensions, "--view", "instructions", status=1, env=environment)
    assert "needs Capstone" in done.stderr
    assert "remedy: install" in done.stderr
