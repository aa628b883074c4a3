"""The cache changes no answer, whatever happens to it."""

import os
import platform
import re
import subprocess
from pathlib import Path

import pytest
from support import programs
from support.capture import record
from support.perf_file import PerfFile
from support.report_file import without_timings
from support.tool import PATHLINE, pathline, rows, run


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    """Its C library has megabytes of compressed DWARF, in libc6-dbg."""
    folder = tmp_path_factory.mktemp("cached")
    return programs.record(folder, programs.build(folder / "plain", "plain.c"))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "pathline" / "sections"


def analysed(capture, *options):
    pathline("analyze", capture, "--force", *options)
    return without_timings(capture.with_suffix(".plr"))


def test_hits_damage_and_absence_give_one_report(capture, cache):
    expected = analysed(capture, "--no-cache")
    assert not cache.exists()
    assert analysed(capture) == expected
    entries = {entry: (entry.stat().st_ino, entry.read_bytes()) for entry in cache.iterdir()}
    assert entries and analysed(capture) == expected
    assert all(entry.stat().st_ino == inode for entry, (inode, _) in entries.items())

    for damage in (lambda data: data[:-9], lambda data: bytes(len(data) - 4) + data[-4:]):
        for entry, (_, data) in entries.items():
            entry.write_bytes(damage(data))
        assert analysed(capture) == expected
        assert all(entry.read_bytes() == data for entry, (_, data) in entries.items())


def test_concurrent_writers(capture, cache, tmp_path):
    reports = [tmp_path / f"{n}.plr" for n in range(4)]
    runs = [subprocess.Popen([PATHLINE, "analyze", capture, "-o", report]) for report in reports]
    assert [each.wait() for each in runs] == [0] * 4
    assert {without_timings(report) for report in reports} == {analysed(capture)}
    assert not list(cache.glob("*.*"))


def test_oldest_entries_give_way(capture, cache, monkeypatch):
    cache.mkdir(parents=True)
    (cache / "stale").write_bytes(bytes(19 << 20))
    os.utime(cache / "stale", (1, 1))
    monkeypatch.setenv("PATHLINE_CACHE_MB", "20")
    analysed(capture)
    assert not (cache / "stale").exists()
    assert 0 < sum(entry.stat().st_size for entry in cache.iterdir()) <= 20 << 20


def test_cache_that_cannot_be_written_is_no_error(capture, cache):
    cache.parent.write_text("in the way")
    assert analysed(capture) == analysed(capture, "--no-cache")


def memo_sizes(cache):
    kinds = ["functions", "lines", "outlines"]
    return [sum(entry.stat().st_size for entry in cache.glob(f"*-{kind}")) for kind in kinds]


def test_what_one_recording_listed_serves_another(capture, cache, tmp_path):
    """Sorting and printing take other parts of the C library than the first program did."""
    numbers = "".join(f"{number * 7919 % 100_003}.5\n" for number in range(100_003))
    other = tmp_path / "other.plc"
    record(other, "--rate", "4000", "--", "sort", "-g", "--parallel=1", input=numbers)
    analysed(capture)
    before = memo_sizes(cache)
    expected = analysed(other, "--no-cache")
    assert analysed(other) == expected
    assert all(new > old > 0 for new, old in zip(memo_sizes(cache), before, strict=True))
    assert analysed(other) == expected


def test_demangled_symbols_add_up_over_recordings(cache, tmp_path):
    source = tmp_path / "many.cpp"
    functions = "".join(
        f"int f{number}(long x) {{ return x + {number}; }}" for number in range(900)
    )
    source.write_text(f"namespace many {{ {functions} }} int main() {{}}")
    program = programs.build(tmp_path / "many", source, "-O0", "-g0", compiler="g++")
    symbols = programs.symbols(program)
    sizes = []
    for numbers in range(600), range(300, 900), range(900):
        file = PerfFile(platform.machine())
        file.load(program, 0x10000000, path=str(program))
        for name in (f"f{number}" for number in numbers):
            file.sample(0x10000000 + symbols[f"_ZN4many{len(name)}{name}El"][0])
        found = rows(file.write(tmp_path / "perf.data"), "functions")
        names = {row["function"] for row in found if row["self"]}
        assert names == {f"many::f{number}(long)" for number in numbers}
        (entry,) = cache.glob("*-symbols")
        sizes.append(entry.stat().st_size)
    assert sizes[0] < sizes[1] == sizes[2]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may sample the kernel")
def test_the_running_kernels_symbols_are_kept(cache, tmp_path):
    copying = ["dd", "if=/dev/zero", "of=/dev/null", "bs=64", "count=200000"]
    recording, _ = programs.perf_record(tmp_path, *copying, options=["-g"])
    expected = analysed(recording, "--no-cache")
    functions = rows(recording.with_suffix(".plr"), "functions")
    assert sum(row["image"] == "[kernel]" for row in functions) > 3
    assert analysed(recording) == expected
    (entry,) = cache.glob("*-kallsyms")
    stored = entry.stat()
    assert stored.st_mode & 0o077 == 0
    assert analysed(recording) == expected
    assert entry.stat().st_ino == stored.st_ino


@pytest.mark.parametrize("loss", ["removed", "damaged"])
def test_a_debug_file_without_lines_leaves_no_trace(capture, cache, tmp_path, loss):
    expected = analysed(capture, "--no-cache")
    (libc,) = (row for row in rows(capture, "images", "--no-cache") if row["image"] == "libc.so.6")
    poor = tmp_path / "poor" / "libc.debug"
    poor.parent.mkdir()
    if loss == "removed":
        run("objcopy", "--remove-section=.debug_line", libc["debug_file"], poor)
    else:
        sections = run("readelf", "--sections", "--wide", libc["debug_file"]).stdout
        offset = int(re.search(r"\.debug_line +\w+ +\w+ (\w+)", sections)[1], 16)
        data = bytearray(Path(libc["debug_file"]).read_bytes())
        data[offset + 100 : offset + 200] = bytes(100)
        poor.write_bytes(data)
    images = rows(capture, "images", "--image", poor)
    assert str(poor) in [row["debug_file"] for row in images]
    assert analysed(capture) == expected
