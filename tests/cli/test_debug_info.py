"""Names, lines and inlining, for each way that compilers and linkers lay them out."""

import os
import re
import shutil

import pytest
from support import programs
from support.programs import assert_plain_profile, assert_reached_by, build, marked_line, record
from support.tool import pathline, rows, run, stacks

LAYOUTS = {
    "gcc-dwarf5": "gcc -gdwarf-5",
    "gcc-dwarf4": "gcc -gdwarf-4",
    "gcc-dwarf3": "gcc -gdwarf-3",
    "gcc-dwarf64": "gcc -gdwarf64",
    "clang-dwarf5": "clang -gdwarf-5",
    "clang-dwarf4": "clang -gdwarf-4",
    "no-pie": "gcc -no-pie",
    "static": "gcc -static",
    "gold": "gcc -fuse-ld=gold",
    "lld": "clang -fuse-ld=lld",
    "mold": "gcc -fuse-ld=mold",
    "lld-64k": "clang -fuse-ld=lld -Wl,-z,max-page-size=65536",
    "gc-sections": "gcc -fuse-ld=gold -ffunction-sections -Wl,--gc-sections",
    "gcc-lto": "gcc -flto",
    "clang-lto": "clang -flto=thin -fuse-ld=lld",
    "zlib": "gcc -gz=zlib",
    "zlib-gnu": "gcc -Wl,--compress-debug-sections=zlib-gnu",
    "zstd": "gcc -Wl,--compress-debug-sections=zstd",
    "debug-frame": "gcc -fno-asynchronous-unwind-tables -fomit-frame-pointer",
    "musl": "musl-gcc -fno-asynchronous-unwind-tables -fomit-frame-pointer",
    "no-build-id": "gcc -Wl,--build-id=none",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(tmp_path, layout):
    compiler, *flags = LAYOUTS[layout].split()
    assert_plain_profile(
        record(tmp_path, build(tmp_path / "plain", "plain.c", *flags, compiler=compiler))
    )


def test_program_started_through_the_loader(tmp_path):
    program = build(tmp_path / "plain", "plain.c")
    loader = re.search(r"interpreter: (.*)]", run("readelf", "-l", program).stdout)[1]
    assert_plain_profile(programs.perf_record(tmp_path, loader, program)[0])


def build_split(folder, compiler, version):
    flags = [f"-gdwarf-{version}", "-gsplit-dwarf", "-ffunction-sections", "-fPIC", "-c"]
    objects = [
        build(folder / f"{name}.o", f"{name}.c", *flags, compiler=compiler)
        for name in ("library", "plain")
    ]
    run(compiler, "-Wl,--build-id", "-o", folder / "plain", *objects)
    return folder / "plain"


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_split_dwarf(tmp_path, compiler, version):
    capture = record(tmp_path, build_split(tmp_path, compiler, version))
    assert_plain_profile(capture)

    moved = tmp_path / "moved"
    moved.mkdir()
    for piece in tmp_path.glob("*.dwo"):
        shutil.move(piece, moved)
    assert "plain.dwo" in programs.warnings(capture)["debug-file"]
    assert_reached_by(stacks(capture), "main", "outer", "hot")
    assert_plain_profile(capture, "--image", moved)


# llvm-dwp 14 does not finish on GCC's DWARF 5, and the dwp of binutils knows only version 4.
@pytest.mark.parametrize(
    "compiler, version, packer",
    [("gcc", 4, "dwp"), ("clang", 4, "llvm-dwp"), ("clang", 5, "llvm-dwp")],
)
def test_split_dwarf_package(tmp_path, compiler, version, packer):
    program = build_split(tmp_path, compiler, version)
    pieces = sorted(tmp_path.glob("*.dwo"))
    run(packer, "-o", f"{program}.dwp", *pieces)
    for piece in pieces:
        piece.unlink()
    assert_plain_profile(record(tmp_path, program))


def test_dwz(tmp_path):
    twins = [
        build(tmp_path / name, "plain.c", flag)
        for name, flag in [("plain", "-O2"), ("twin", "-O3")]
    ]
    run("dwz", "-m", tmp_path / "common.debug", *twins)
    capture = record(tmp_path, twins[0])
    assert_plain_profile(capture)

    (tmp_path / "common.debug").rename(tmp_path / "elsewhere")
    assert "common.debug" in programs.warnings(capture)["debug-file"]
    assert_plain_profile(capture, "--image", tmp_path / "elsewhere")


def test_mini_debug_info(tmp_path):
    program = build(tmp_path / "plain", "plain.c")
    run("objcopy", "--only-keep-debug", program, tmp_path / "mini")
    run("objcopy", "--strip-debug", tmp_path / "mini")
    run("xz", tmp_path / "mini")
    run("strip", program)
    run("objcopy", "--add-section", f".gnu_debugdata={tmp_path}/mini.xz", program)
    assert_reached_by(stacks(record(tmp_path, program)), "main", "outer", "hot")


def test_folded_functions_are_named_as_doubtful(tmp_path):
    for linker in ("gold", "lld", "mold"):
        program = build(
            tmp_path / linker,
            "twins.c",
            "-ffunction-sections",
            f"-fuse-ld={linker}",
            "-Wl,--icf=all",
        )
        capture = record(tmp_path, program, name=f"{linker}.plc")
        doubt = programs.warnings(capture)["folded"]
        assert "idle_twin" in doubt and "busy_twin" in doubt
        hottest = rows(capture, "lines")[0]
        assert hottest["line"] == marked_line("twins.c", hottest["function"].removesuffix("_twin"))


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cpp_names(tmp_path, compiler):
    capture = record(tmp_path, build(tmp_path / "names", "names.cpp", compiler=compiler))
    assert_reached_by(
        stacks(capture), "main", "game::step(double)", "game::Body<double>::integrate(double)"
    )
    lines = {row["line"]: row for row in rows(capture, "lines") if row["self"] > 30}
    assert re.fullmatch(
        r"game::step\(int\)::.*::operator\(\)\(\) const",
        lines[marked_line("names.cpp", "lambda")]["function"],
    )


@pytest.mark.parametrize(
    "symbol, name",
    [
        ("_ZN4game5world4tick17h0123456789abcdefE", "game::world::tick"),
        (
            "_ZN4game5world13Body$LT$T$GT$4step17h0123456789abcdefE.llvm.42",
            "game::world::Body<T>::step",
        ),
        ("_RNvNtCs1234_4game5world4tick", "game::world::tick"),
    ],
)
def test_rust_names(tmp_path, symbol, name):
    program = build(tmp_path / "plain", "plain.c", "-g0")
    run("objcopy", "--redefine-sym", f"hot={symbol}", program)
    assert_reached_by(stacks(record(tmp_path, program)), "main", "outer", name)


def test_old_capture_shows_the_old_code_after_a_rebuild(tmp_path):
    source = shutil.copy(programs.SOURCES / "plain.c", tmp_path)
    capture = record(tmp_path, build(tmp_path / "plain", source))
    pathline("analyze", capture)

    old_text = (tmp_path / "plain.c").read_text()
    (tmp_path / "plain.c").write_text("\n\n\n" + old_text.replace("inner", "renamed"))
    build(tmp_path / "plain", source)
    pathline("analyze", capture, "-o", tmp_path / "again.plr")
    for report in (tmp_path / "run.plr", tmp_path / "again.plr"):
        assert_plain_profile(report, source=source)
        shown = rows(report, "source", "--file", source)
        assert [row["text"] for row in shown] == old_text.splitlines()


def test_sources_are_left_out_when_asked_or_when_they_are_no_sources(tmp_path):
    source = shutil.copy(programs.SOURCES / "plain.c", tmp_path)
    capture = record(tmp_path, build(tmp_path / "plain", source))
    pathline("analyze", capture, "-o", tmp_path / "bare.plr", "--no-sources")
    (tmp_path / "plain.c").rename(tmp_path / "id_secret")
    os.symlink("id_secret", source)
    pathline("analyze", capture, "-o", tmp_path / "linked.plr")
    os.remove(source)
    for report in ("bare.plr", "linked.plr"):
        shown = pathline(
            "report", tmp_path / report, "--view", "source", "--file", source, status=None
        )
        assert "SPIN" not in shown.stdout
        assert_plain_profile(tmp_path / report, source=source)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_local_cpp_functions_stay_apart(tmp_path, compiler):
    capture = record(tmp_path, build(tmp_path / "local", "local_names.cpp", compiler=compiler))
    names = sorted(row["function"] for row in rows(capture, "functions") if row["self"] > 15)
    assert [name.removesuffix("()") for name in names[:2]] == [
        "(anonymous namespace)::Parser::step",
        "(anonymous namespace)::Renderer::step",
    ]
    assert len(names) == 4 and all(re.match(r"work.*::operator\(\)", name) for name in names[2:])


def test_static_namesakes_stay_apart_without_debug_information(tmp_path):
    program = build(tmp_path / "awkward", "awkward.c", "-g0")
    run("objcopy", "--redefine-sym", "interrupted=hot", program)
    found = [
        row for row in rows(record(tmp_path, program), "functions") if row["function"] == "hot"
    ]
    assert len(found) == 2 and all(row["self"] for row in found)
