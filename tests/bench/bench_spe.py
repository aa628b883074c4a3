"""Times a table by line of synthetic SPE records, beside `perf report --itrace=i1i` by symbol.

PATHLINE_BENCH_RECORDS sets how many there are; ten million by default.
"""

import json
import os
import random
import re
import struct
import sys
from array import array
from collections import Counter
from pathlib import Path

from measuring import BUILD, PATHLINE, ROOT, measure, median, output_of

RECORDS = int(os.environ.get("PATHLINE_BENCH_RECORDS", 10_000_000))
RUNS = int(os.environ.get("PATHLINE_BENCH_RUNS", 3))
FOLDER = BUILD / "bench" / "spe"
SOURCES = ROOT / "native"
CORES = 8
PID = 100
PMU_TYPE = 8
RECORD_WORDS = 8
PIECE_RECORDS = 25_000
TEMPLATE_RECORDS = 8 * PIECE_RECORDS
FIELDS = 1 << 0 | 1 << 1 | 1 << 2 | 1 << 7 | 1 << 16  # address, thread, time, core, identifier


def build_program() -> Path:
    """Real code with lines, of some size: a part of Pathline itself, for AArch64."""
    program = FOLDER / "program"
    sources = [path for part in ("query", "base") for path in sorted((SOURCES / part).glob("*.c"))]
    flags = ["-O2", "-g", "-w", "-D_GNU_SOURCE", f"-I{SOURCES}", f"-I{SOURCES}/include"]
    flags += ["-nostartfiles", "-no-pie", "-Wl,--unresolved-symbols=ignore-all,-e,0"]
    output_of("aarch64-linux-gnu-gcc", *flags, "-o", program, *sources)
    return program


def make_template(program: Path) -> bytes:
    """Records of 64 bytes, as a Neoverse core pads them. A few instructions are the hottest."""
    chance = random.Random(1)
    found = re.findall(r"^(\w+) (\w+) [Tt] ", output_of("nm", "-S", program), re.M)
    pcs = [int(at, 16) + step for at, size in found for step in range(0, int(size, 16), 4)]
    chance.shuffle(pcs)
    template = bytearray()
    for pc in chance.choices(
        pcs, [1 / (rank + 10) for rank in range(len(pcs))], k=TEMPLATE_RECORDS
    ):
        misses = chance.random() < 0.1
        latency = chance.randrange(100, 600) if misses else chance.randrange(4, 40)
        record = struct.pack("<BQBHBH", 0xB0, 1 << 63 | pc, 0x99, 3, 0x98, latency)
        if pc // 4 % 5 < 2:
            data = 0xFFFF_0000_0000 + 8 * chance.randrange(1 << 24)
            record += struct.pack("<BHBB", 0x52, 0x31E if misses else 0x16, 0x49, pc // 4 % 5)
            record += struct.pack("<BQBHBB", 0xB2, data, 0x9A, 1, 0x43, 14 * misses)
        elif pc // 4 % 5 == 2:
            record += struct.pack("<BHBBBQ", 0x52, 2 | misses << 7, 0x4A, 1, 0xB1, pc + 4)
        else:
            record += struct.pack("<BHBB", 0x52, 2, 0x48, 0)
        template += record.ljust(50, b"\0") + b"\x64\0\0\0\0\x71" + bytes(8)
    return bytes(template)


def framed(kind: int, body: bytes, misc: int = 0) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def describe(program: Path) -> bytes:
    """The clock, the metadata, the threads and the mapping."""
    trailer = struct.pack("<IIQQQ", PID, PID, 1, 0, 1)
    records = framed(79, struct.pack("<QQQ", 0, 1, 0)) + framed(
        70, struct.pack("<QQQ", 4, PMU_TYPE, 1)
    )
    for tid in range(PID, PID + CORES):
        records += framed(3, struct.pack("<II8s", PID, tid, b"program") + trailer)
    path = bytes(program) + bytes(8 - len(bytes(program)) % 8)
    place = struct.pack("<IIQQQ", PID, PID, 0x40_0000, program.stat().st_size, 0)
    return records + framed(1, place + path + trailer, 2)


def make_piece(template: bytes, index: int, count: int) -> bytes:
    """The cores take turns to hand a piece over, and their records interleave at random."""
    turn, cpu = divmod(index, CORES)
    chance = random.Random(index)
    start = 64 * chance.randrange(TEMPLATE_RECORDS - count + 1)
    data = bytearray(template[start : start + 64 * count])
    data[51::64] = bytes([PID + cpu]) * count
    words = array("Q", data)
    first_ns = 10**9 + turn * PIECE_RECORDS * 1024
    times = (first_ns + 1024 * n + 4 * byte for n, byte in enumerate(chance.randbytes(count)))
    words[RECORD_WORDS - 1 :: RECORD_WORDS] = array("Q", times)
    place = struct.pack("<QQQIiII", len(data), 64 * turn * PIECE_RECORDS, 0, cpu, -1, cpu, 0)
    return framed(71, place) + words.tobytes()


def make_recording() -> Path:
    recording = FOLDER / f"synthetic-{RECORDS}.data"
    if recording.exists():
        return recording
    FOLDER.mkdir(parents=True, exist_ok=True)
    program = FOLDER / "program" if (FOLDER / "program").exists() else build_program()
    template = make_template(program)
    attr = struct.pack("<IIQQQQQ", PMU_TYPE, 128, 1, 4096, FIELDS, 0, 1 << 18).ljust(128, b"\0")
    draft = recording.with_suffix(".draft")
    with draft.open("wb") as file:
        file.write(bytes(104) + struct.pack("<Q", 1) + attr + struct.pack("<QQ", 104, 8))
        data_at = file.tell()
        file.write(describe(program))
        for index, done in enumerate(range(0, RECORDS, PIECE_RECORDS)):
            file.write(make_piece(template, index, min(PIECE_RECORDS, RECORDS - done)))
        size = file.tell() - data_at
        features = [struct.pack("<I24s", 24, text) for text in (b"aarch64", b"0x410fd0c0")]
        file.write(struct.pack("<4Q", file.tell() + 32, 28, file.tell() + 60, 28))
        file.write(b"".join(features))
        file.seek(0)
        sections = (104, 144, 112, 144, data_at, size, 0, 0, 1 << 6 | 1 << 9)
        file.write(b"PERFILE2" + struct.pack("<9Q", *sections))
    return draft.rename(recording)


def check(ours: list[str | Path], theirs: list[str | Path]) -> None:
    """Both must put as many records into each function."""
    found = re.findall(r"^ *[\d.]+% +(\d+) +\[\.\] (\S+)", output_of(*theirs), re.M)
    expected: Counter[str] = Counter()
    for count, name in found:
        expected[name] += int(count)
    counted: Counter[str] = Counter()
    for row in json.loads(output_of(*ours, "--no-inline", "--format", "json"))["rows"]:
        counted[row["function"]] += row["self"]
    if counted != expected or counted.total() != RECORDS:
        sys.exit(f"perf and Pathline disagree:\n{(expected - counted).most_common(5)}")


def main() -> None:
    recording = make_recording()
    ours: list[str | Path] = [PATHLINE, "report", recording, "--view", "lines", "--no-cache"]
    ours += ["--image", FOLDER / "program"]
    theirs: list[str | Path] = ["perf", "report", "-f", "-i", recording, "--stdio", "-n"]
    theirs += ["--itrace=i1i", "--sort", "symbol"]
    check(ours, theirs)
    costs = [(measure(ours), measure(theirs)) for _ in range(RUNS)]
    own, peer = (median([pair[side] for pair in costs]) for side in (0, 1))
    print(
        f"{RECORDS:,} synthetic SPE records on {CORES} cores, {recording.stat().st_size >> 20} MiB"
    )
    for name, cost in ("pathline report, by line", own), ("perf report, by symbol", peer):
        print(f"{name:25}{cost.wall:7.2f} s{cost.cpu:7.2f} s of CPU{cost.megabytes:6.0f} MB")
    print(f"Pathline is {peer.wall / own.wall:.1f} times as fast")


if __name__ == "__main__":
    main()
