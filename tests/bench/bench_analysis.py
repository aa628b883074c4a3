"""Times `pathline analyze` beside `perf report` on the same recordings.

Pathline gives stacks, inlined frames and lines. perf is timed on two smaller jobs, since with
--inline it takes minutes: stacks without inlining, and a flat profile.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build"))
FOLDER = BUILD / "bench" / "analysis"
CACHE = FOLDER / "cache"
PATHLINE = str(BUILD / "bin" / "pathline")
WORKLOADS = ROOT / "tests" / "workloads" / "stacks"
RUNS = 3

# Compiling every method before it runs keeps the JVM's own C++ busy.
JVM = ["-XX:-UsePerfData", "-Xcomp", "-XX:-TieredCompilation", str(WORKLOADS / "Spin.java")]
PYTHON = ["/usr/bin/python3", str(WORKLOADS / "parse_source.py"), "5"]


@dataclass
class Case:
    name: str
    title: str
    recording_words: list[str]


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float


def cases() -> list[Case]:
    java = str(next(Path("/usr/lib/jvm").glob("java-17-openjdk-*/bin/java")))
    return [
        Case(
            "A",
            "the JVM, frame pointers",
            ["-F30000", "-m4M", "-g", "--", "prlimit", "--cpu=35", java, *JVM],
        ),
        Case(
            "B", "Python, stack copies", ["-F10000", "-m64M", "--call-graph=dwarf", "--", *PYTHON]
        ),
        Case(
            "C",
            "6 s of the JVM, stack copies",
            ["-F1000", "-m32M", "--call-graph=dwarf,32768", "--", "prlimit", "--cpu=6", java, *JVM],
        ),
    ]


def record(case: Case) -> str:
    path = FOLDER / f"{case.name}.data"
    if not path.exists():
        words = [
            "perf",
            "record",
            "-q",
            "-N",
            "-e",
            "cpu-clock",
            "-o",
            str(path),
            *case.recording_words,
        ]
        subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if not path.exists():
        sys.exit("perf could not record. Run as root, or lower kernel.perf_event_paranoid.")
    return str(path)


def measure(words: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(words)} failed")
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def output_of(*words: str) -> str:
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def check_agreement(recording: str, report: str) -> int:
    """Returns the number of samples, once both tools put as many into each file."""
    text = output_of(
        "perf",
        "report",
        "-i",
        recording,
        "--stdio",
        "-n",
        "--no-children",
        "-g",
        "none",
        "--no-inline",
        "--sort",
        "dso",
    )
    theirs = {
        name: int(count)
        for count, name in re.findall(r"^ *[\d.]+% +(\d+) +([\w.+-]+) *$", text, re.M)
    }
    ours: Counter[str] = Counter()
    for row in json.loads(
        output_of(PATHLINE, "report", report, "--view", "images", "--format", "json")
    )["rows"]:
        ours[row["image"]] += row["samples"]
    if not theirs or any(ours[name] != count for name, count in theirs.items()):
        sys.exit(f"The tools disagree on {recording}:\n{theirs}\n{dict(ours)}")
    return ours.total()


def run_case(case: Case) -> None:
    recording = record(case)
    report = str(FOLDER / f"{case.name}.plr")
    analyze = [PATHLINE, "analyze", recording, "-o", report, "--force"]
    perf = ["perf", "report", "-i", recording, "--stdio", "--no-inline"]
    tools = {
        "pathline, first analysis": analyze,
        "pathline, binaries seen before": analyze,
        "perf report, stacks": perf,
        "perf report, flat": [*perf, "--no-children", "-g", "none"],
    }
    measure(analyze)
    print(f"\n{case.name}: {case.title}, {check_agreement(recording, report):,} samples")
    costs: dict[str, list[Cost]] = {name: [] for name in tools}
    for _ in range(RUNS):
        shutil.rmtree(CACHE, ignore_errors=True)
        for name, words in tools.items():
            costs[name].append(measure(words))
    peer = statistics.median(cost.wall for cost in costs["perf report, stacks"])
    print(f"{'':32}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}  against perf with stacks")
    for name, runs in costs.items():
        wall = statistics.median(cost.wall for cost in runs)
        cpu = statistics.median(cost.cpu for cost in runs)
        memory = statistics.median(cost.megabytes for cost in runs)
        print(f"{name:32}{wall:8.2f}{cpu:8.2f}{memory:9.0f}  {peer / wall:5.1f}x", flush=True)


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(CACHE)
    os.environ.pop("DEBUGINFOD_URLS", None)
    print(f"Medians of {RUNS} runs on {len(os.sched_getaffinity(0))} cores")
    for case in cases():
        run_case(case)


if __name__ == "__main__":
    main()
