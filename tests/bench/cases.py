"""The recordings that the benchmarks of analysis share. Each is made once, and kept."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from measuring import BUILD, ROOT, output_of

FOLDER = BUILD / "bench" / "analysis"
CACHE = FOLDER / "cache"
WORKLOADS = ROOT / "tests" / "workloads"
GAME = FOLDER / "game"
GAME_DWARF_BYTES = 300 << 20


def jvm(seconds: int) -> list[str]:
    """Compiling every method before it runs keeps the JVM's own C++ busy."""
    java = str(next(Path("/usr/lib/jvm").glob("java-17-openjdk-*/bin/java")))
    options = ["-XX:-UsePerfData", "-Xcomp", "-XX:-TieredCompilation"]
    return ["prlimit", f"--cpu={seconds}", java, *options, str(WORKLOADS / "stacks" / "Spin.java")]


def dwarf_bytes(program: Path) -> int:
    sections = output_of("readelf", "--sections", "--wide", program)
    sizes = re.findall(r" \.debug_\w+ +\w+ +\w+ \w+ (\w+)", sections)
    return sum(int(size, 16) for size in sizes)


def build_game() -> None:
    """Renaming the namespace in the object file saves compiling each level, for half an hour."""
    parts = FOLDER / "levels"
    parts.mkdir(parents=True, exist_ok=True)
    clang = ["clang++", "-std=c++17", "-O2", "-g"]
    output_of(*clang, "-c", WORKLOADS / "game" / "level.cpp", "-o", parts / "first")
    level = (parts / "first").read_bytes()
    count = GAME_DWARF_BYTES // dwarf_bytes(parts / "first")
    while not GAME.exists() or dwarf_bytes(GAME) < GAME_DWARF_BYTES:
        count += count // 10
        files = [parts / f"{number}.o" for number in range(count)]
        for number, file in enumerate(files):
            file.write_bytes(level.replace(b"level_0000", b"level_%04d" % number))
        output_of(*clang, "-fuse-ld=lld", "-o", GAME, WORKLOADS / "game" / "main.cpp", *files)
    shutil.rmtree(parts)


@dataclass
class Case:
    name: str
    title: str
    main_image: str
    perf_options: list[str]
    command: list[str]

    def record(self, take: int = 1) -> Path:
        """Take 0 is the earlier recording of the same binaries, which fills the cache."""
        path = FOLDER / f"{self.name}{take}.data"
        FOLDER.mkdir(parents=True, exist_ok=True)
        if self.command[0] == str(GAME) and not GAME.exists():
            build_game()
        if not path.exists():
            words = ["perf", "record", "-q", "-N", "-e", "cpu-clock", "-o", str(path)]
            subprocess.run([*words, *self.perf_options, "--", *self.command], capture_output=True)
        if not path.exists():
            sys.exit("perf could not record. Run as root, or lower kernel.perf_event_paranoid.")
        return path


def cases() -> dict[str, Case]:
    twice = ["sh", "-c", '"$@"; "$@"', "sh"]
    python = ["/usr/bin/python3", str(WORKLOADS / "stacks" / "parse_source.py"), "5"]
    copies = ["-F1000", "-m32M", "--call-graph=dwarf,32768"]
    listed = [
        Case(
            "A",
            "the JVM, frame pointers",
            "libjvm.so",
            ["-F30000", "-m16M", "-g"],
            [*twice, *jvm(17)],
        ),
        Case(
            "B",
            "Python, stack copies",
            "python3.11",
            ["-F10000", "-m64M", "--call-graph=dwarf"],
            python,
        ),
        Case("C", "6 s of the JVM, stack copies", "libjvm.so", copies, jvm(6)),
        Case("D", "6 s of a Clang-built game, stack copies", "game", copies, [str(GAME), "6"]),
    ]
    return {case.name: case for case in listed}


def use_own_cache() -> None:
    os.environ["XDG_CACHE_HOME"] = str(CACHE)
    os.environ.pop("DEBUGINFOD_URLS", None)


def empty_cache() -> None:
    shutil.rmtree(CACHE, ignore_errors=True)
