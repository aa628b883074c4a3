"""Builds and records the programs in workloads/stacks, and says what is known about them."""

import math
import os
import re
from dataclasses import dataclass

from support.tool import BUILD, WORKLOADS, pathline, rows, run, stacks

SOURCES = WORKLOADS / "stacks"
TOOLS = BUILD / "tests" / "tools"
AARCH64 = "aarch64-linux-gnu-gcc"
ARMHF = "arm-linux-gnueabihf-gcc"
BUSY_PYTHON = ["/usr/bin/python3", SOURCES / "parse_source.py", "0.6"]
# -N keeps perf from filling the user's ~/.debug. Only root may ask it for the kernel's frames.
PERF_RECORD = [
    "perf",
    "record",
    "-N",
    *(["--all-user", "--user-callchains"] if os.geteuid() else []),
]
PLAIN_PATH = ("main", "outer", "hot", "inner")


def build(output, source, *flags, compiler="gcc"):
    output.parent.mkdir(parents=True, exist_ok=True)
    words = ["-O2", "-g", "-Wl,--build-id", f"-I{SOURCES}", "-o", output, SOURCES / source]
    run(compiler, *words, *flags, cwd=output.parent)
    return output


def record(folder, *command, options=(), name="run.plc"):
    pathline("record", "-o", folder / name, *options, "--", *command, cwd=folder)
    return folder / name


def perf_record(folder, *command, options=("--call-graph", "dwarf"), name="perf.data"):
    words = ["-q", "--no-bpf-event", "-e", "cpu-clock", "-F", "1009", *options]
    done = run(*PERF_RECORD, *words, "-o", folder / name, "--", *command, cwd=folder)
    return folder / name, done.stdout


def marked_line(source, mark):
    lines = (SOURCES / source).read_text().splitlines()
    return next(n for n, text in enumerate(lines, 1) if f"/* line: {mark} */" in text)


def contains(stack, path):
    return any(stack[i : i + len(path)] == path for i in range(len(stack)))


def count_with(folded, *path):
    """The samples whose stack has these frames one after another."""
    return sum(count for stack, count in folded.items() if contains(stack, path))


def assert_reached_by(folded, *path, least=10):
    """Every sample in or below the path's last function came there by that path."""
    found = count_with(folded, path[-1])
    strays = [s for s in folded if path[-1] in s and not contains(s, path)]
    assert found >= least, f"only {found} samples in {path[-1]}: {folded}"
    assert not strays


def assert_share(count, total, share):
    """Within four standard errors, plus a point for the program's start and end."""
    assert abs(count / total - share) <= 4 * math.sqrt(share * (1 - share) / total) + 0.01


def assert_plain_profile(recording, *options, source=SOURCES / "plain.c"):
    """A recording of plain.c has its whole stack, its inlined function and both their lines."""
    assert_reached_by(stacks(recording, *options), *PLAIN_PATH, least=50)
    found = rows(recording, "file-lines", "--file", source, *options)
    lines = {(row["function"], row["file"], row["line"]): row for row in found}
    inner = lines["inner", str(source), marked_line("plain.c", "inner")]
    call = lines["hot", str(source), marked_line("plain.c", "call of inner")]
    assert call["total"] >= inner["self"] >= 50


def image_row(recording, name, *options):
    return next(row for row in rows(recording, "images", *options) if row["image"] == name)


def warnings(recording, *options):
    return {row["kind"]: row["text"] for row in rows(recording, "warnings", *options)}


def self_counts(recording, *options):
    counts = {}
    for row in rows(recording, "functions", *options):
        counts[row["function"]] = counts.get(row["function"], 0) + row["self"]
    return {name: count for name, count in counts.items() if count}


def perf_self_counts(report_text):
    """From `perf report -n`: the samples of each function that it has a name for."""
    counts = {}
    for count, name in re.findall(r"^ *[\d.]+% +(\d+) .*\[[.k]\] (.*?) *$", report_text, re.M):
        if not re.fullmatch(r"0x[0-9a-f]+|0+", name):
            name = re.sub(r"@+GLIBC_.*", "", name)
            counts[name] = counts.get(name, 0) + int(count)
    return counts


@dataclass
class Segment:
    offset: int
    address: int
    size: int


def code_segment(program):
    for line in run("readelf", "-lW", program).stdout.splitlines():
        fields = line.split()
        if fields[:1] == ["LOAD"] and "E" in "".join(fields[6:-1]):
            return Segment(int(fields[1], 16), int(fields[2], 16), int(fields[5], 16))
    raise AssertionError(f"{program} has no code")


def symbols(program):
    """Maps each name to its address, without a Thumb mark, and its size."""
    found = re.findall(
        r"^(\w+) (?:(\w{8,}) )?\w (\S+)$", run("llvm-nm", "-S", program).stdout, re.M
    )
    return {name: (int(address, 16), int(size or "0", 16)) for address, size, name in found}


def build_id(program):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)[1]
