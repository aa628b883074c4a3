"""libpathline.so, as another program sees it."""

import platform
import re

from support.library import INCLUDE, LIBRARY, build_client
from support.placed_samples import function_symbols, write_recording
from support.tool import WORKLOADS, pathline, run


def test_it_exports_what_the_headers_declare():
    headers = "".join(path.read_text() for path in INCLUDE.rglob("*.h"))
    declared = re.findall(r"^PL_API [^(;]*?\b(pl_\w+)\(", headers, re.M)
    symbols = run("nm", "--dynamic", "--defined-only", LIBRARY).stdout
    exported = re.findall(r"^\w+ [^A] (\S+)$", symbols, re.M)
    assert "pl_query_run" in declared
    assert sorted(name.split("@@PATHLINE_")[0] for name in exported) == sorted(declared)
    assert all("@@PATHLINE_" in name for name in exported)


def test_it_parses_no_elf_and_disassembles_nothing():
    needed = re.findall(r"NEEDED.*\[lib(.+?)\.so", run("readelf", "-d", LIBRARY).stdout)
    assert "c" in needed
    assert not {"dw", "elf", "unwind", "capstone"} & {name.split("-")[0] for name in needed}
    names = run("nm", LIBRARY).stdout
    assert not re.findall(r" ((?:dwarf_|elf_|cplus_demangle|pl_capstone_)\w*)", names)
    assert not re.findall(r" U (pl_\w+)", names)


def test_a_program_can_query_a_report(tmp_path):
    build_client("top", tmp_path, ["g++", "-xc++", "-w"])
    top, program = build_client("top", tmp_path), tmp_path / "program"
    run("gcc", WORKLOADS / "frames.c", "-o", program)
    symbols = function_symbols(program)
    addresses = [symbols["leaf"][0]] * 3 + [symbols["main"][0]]
    recording = write_recording(tmp_path / "perf.data", program, platform.machine(), addresses)
    pathline("analyze", recording, "-o", tmp_path / "run.plr")
    assert run(top, tmp_path / "run.plr").stdout == "3 leaf\n1 main\n"
    assert str(recording) in run(top, recording, status=1).stderr
