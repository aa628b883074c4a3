"""File, line and inline chain equal llvm-symbolizer's, on GoogleTest's own code."""

import json
import os
import random
import re
from collections import Counter

import pytest
from support import programs
from support.perf_file import PerfFile
from support.tool import pathline, run

GOOGLETEST = "/usr/src/googletest/googletest"
ADDRESS_COUNT = 20000


def instruction_addresses(program):
    listing = run("objdump", "-d", "-j", ".text", "--no-show-raw-insn", program).stdout
    # Padding between functions never runs, and belongs to none of them.
    found = re.findall(r"^ +([0-9a-f]+):\t(?!nop|cs nop|data16|xchg +%ax,%ax|int3)", listing, re.M)
    return [int(address, 16) for address in found]


def our_answers(folder, program, addresses):
    file = PerfFile(os.uname().machine)
    file.load(program, 1 << 40, path=program)
    for address in addresses:
        file.sample((1 << 40) + address)
    pathline("analyze", file.write(folder / "perf.data"))
    for line in run(
        programs.TOOLS / "dump_report", "frames", folder / "perf.plr"
    ).stdout.splitlines():
        address, *fields = line.split("\t")
        chain = zip(fields[::3], fields[1::3], map(int, fields[2::3]), strict=True)
        yield int(address, 16), [frame for frame in chain if frame[1]]


def llvm_answers(program, addresses):
    text = "".join(f"{address:#x}\n" for address in addresses)
    lines = run(
        "llvm-symbolizer", "--output-style=JSON", "--no-demangle", "--obj", program, input=text
    ).stdout.splitlines()
    answers = [json.loads(line) for line in lines]
    mangled = sorted({frame["FunctionName"] for answer in answers for frame in answer["Symbol"]})
    bare = "".join(
        re.sub(r"\.(cold|part|isra|constprop|localalias).*", "", name) + "\n" for name in mangled
    )
    names = dict(
        zip(mangled, run("c++filt", "--no-verbose", input=bare).stdout.splitlines(), strict=True)
    )
    for answer in answers:
        # Without debug information, it gives the bare name of a file from the symbol table.
        frames = [frame for frame in answer["Symbol"] if "/" in frame["FileName"]]
        yield (
            int(answer["Address"], 16),
            [
                (names[f["FunctionName"]], os.path.normpath(f["FileName"]), f["Line"])
                for f in frames
            ],
        )


def same_function(ours, theirs):
    """c++filt also prints a template's return type, and for a function without a linkage name
    llvm-symbolizer gives the bare name where Pathline has the qualified one."""
    return (
        ours == theirs
        or ours.replace(" ", "") in theirs.replace(" ", "")
        or f"{theirs}(" in ours
        or ours.endswith(f"::{theirs}")
    )


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_agrees_with_llvm_symbolizer(tmp_path, compiler, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    program = tmp_path / "gtest"
    sources = [
        f"{GOOGLETEST}/src/gtest-all.cc",
        f"{GOOGLETEST}/src/gtest_main.cc",
        f"{GOOGLETEST}/samples/sample1.cc",
        f"{GOOGLETEST}/samples/sample1_unittest.cc",
    ]
    run(
        compiler,
        "-O2",
        "-g",
        "-Wl,--build-id",
        f"-I{GOOGLETEST}",
        f"-I{GOOGLETEST}/include",
        "-pthread",
        "-o",
        program,
        *sources,
    )
    addresses = random.Random(1).sample(instruction_addresses(program), ADDRESS_COUNT)
    ours = dict(our_answers(tmp_path, program, addresses))
    # Now the cache has the units' functions and the demangled names.
    assert list(tmp_path.glob("pathline/sections/*-names"))
    (tmp_path / "again").mkdir()
    assert dict(our_answers(tmp_path / "again", program, addresses)) == ours
    theirs = dict(llvm_answers(program, addresses))
    assert sum(len(chain) > 1 for chain in theirs.values()) > ADDRESS_COUNT / 3

    def agree(one, other):
        return len(one) == len(other) and all(
            a[1:] == b[1:] and same_function(a[0], b[0]) for a, b in zip(one, other, strict=True)
        )

    different = {hex(a): (ours[a], theirs[a]) for a in addresses if not agree(ours[a], theirs[a])}
    print(f"{compiler}: {len(different)} of {ADDRESS_COUNT} differ", *different.items(), sep="\n")
    assert len(different) <= ADDRESS_COUNT / 1000

    names_at = Counter(start for start, size in programs.symbols(program).values() if size)
    merged = [(s, s + size) for s, size in programs.symbols(program).values() if names_at[s] > 1]
    for address, (one, other) in different.items():
        assert [frame[1:] for frame in one] == [frame[1:] for frame in other]
        assert any(start <= int(address, 16) < end for start, end in merged)
