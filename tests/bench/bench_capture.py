"""What recording costs, beside `perf record -z` at equal settings.

Each workload does a fixed amount of work and prints the CPU time that it took. The rest of the
CPU time of the whole command is the recorder's. The runs take turns, so drift affects all alike.
"""

import json
import os
import re
import resource
import shutil
import statistics
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(os.environ.get("BUILD", Path(__file__).resolve().parents[2] / "build"))
FOLDER = BUILD / "bench" / "capture"
PATHLINE = str(BUILD / "bin" / "pathline")
RUNS = int(os.environ.get("RUNS", "7"))
STACK_BYTES = 16384
PERF_DATA_SIZE_OFFSET = 48

SORTER = """
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static int numbers[1 << 16], spare[1 << 16];
__attribute__((noinline)) static void merge(int *from, int half, int count) {
    for (int i = 0, left = 0, right = half; i < count; i++)
        spare[i] = right == count || (left < half && from[left] < from[right])
            ? from[left++] : from[right++];
    for (int i = 0; i < count; i++) from[i] = spare[i];
}
__attribute__((noinline)) static void sort(int *from, int count) {
    if (count < 2) return;
    sort(from, count / 2);
    sort(from + count / 2, count - count / 2);
    merge(from, count / 2, count);
}
int main(void) {
    for (int round = 0; round < 300; round++) {
        for (int i = 0; i < 1 << 16; i++) numbers[i] = rand();
        sort(numbers, 1 << 16);
    }
    printf("%f\\n", (double)clock() / CLOCKS_PER_SEC);
}
"""
INTERPRETED = """
import json, re, time
data = [{"id": i, "tags": [str(i), {"deep": [i / 3] * 4}]} for i in range(2000)]
for _ in range(60):
    re.findall(r"\\d+\\.\\d+", json.dumps(json.loads(json.dumps(data, indent=1))))
print(time.process_time())
"""


@dataclass
class Run:
    workload_seconds: float
    recorder_seconds: float


def output_of(words: list[str]) -> str:
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(words: list[str]) -> Run:
    before = cpu_of_children()
    workload_seconds = float(output_of(words))
    return Run(workload_seconds, cpu_of_children() - before - workload_seconds)


def perf_bytes_a_sample(path: Path) -> float:
    stats = output_of(["perf", "report", "--stats", "-i", str(path)])
    samples = int(re.findall(r"SAMPLE events:\s+(\d+)", stats)[0])
    with path.open("rb") as file:
        (size,) = struct.unpack_from("<Q", file.read(64), PERF_DATA_SIZE_OFFSET)
    return float(size / samples)


def pathline_bytes_a_sample(path: Path) -> float:
    text = output_of([PATHLINE, "report", str(path), "--view", "summary", "--format", "json"])
    return float((path / "stream").stat().st_size / json.loads(text)["rows"][0]["samples"])


def compare(name: str, workload: list[str], call_graph: str, rate: int) -> None:
    capture, data = FOLDER / "run.plc", FOLDER / "perf.data"
    ours = [PATHLINE, "record", "-o", str(capture), "--rate", str(rate), "--call-graph", call_graph]
    peer = ["perf", "record", "-z", "-N", "-o", str(data), "-e", "cpu-clock"]
    peer += ["-c", str(10**9 // rate), "--switch-events", "--sample-cpu", "-k", "monotonic"]
    peer += ["--call-graph", f"dwarf,{STACK_BYTES}" if call_graph == "dwarf" else "fp"]
    runs: dict[str, list[Run]] = {"alone": [], "Pathline": [], "perf": []}
    for _ in range(RUNS):
        shutil.rmtree(capture, ignore_errors=True)
        data.unlink(missing_ok=True)
        runs["alone"].append(measure(workload))
        runs["Pathline"].append(measure([*ours, "--", *workload]))
        runs["perf"].append(measure([*peer, "--", *workload]))

    alone = statistics.median(run.workload_seconds for run in runs["alone"])
    sizes = {"Pathline": pathline_bytes_a_sample(capture), "perf": perf_bytes_a_sample(data)}
    seconds = {}
    print(f"\n{name}, {call_graph}, {rate} Hz; {alone:.2f} s alone")
    for recorder, size in sizes.items():
        slowdowns = [run.workload_seconds / alone - 1 for run in runs[recorder]]
        seconds[recorder] = statistics.median(run.recorder_seconds for run in runs[recorder])
        print(
            f"  {recorder:9} slowdown {statistics.median(slowdowns):+6.1%}"
            f" ({min(slowdowns):+.1%} to {max(slowdowns):+.1%}),"
            f" recorder {seconds[recorder]:.3f} s of CPU, {size:.1f} bytes a sample"
        )
    print(
        f"  Pathline takes {seconds['Pathline'] / seconds['perf']:.2f} times the CPU"
        f" and {sizes['Pathline'] / sizes['perf']:.2f} times the bytes"
    )


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    sorter = FOLDER / "sorter"
    sorter.with_suffix(".c").write_text(SORTER)
    output_of(["gcc", "-O2", "-fno-omit-frame-pointer", "-o", str(sorter), f"{sorter}.c"])
    for rate in 1009, 10007:
        compare("Merge sort in C", [str(sorter)], "fp", rate)
        compare("Python", [sys.executable, "-c", INTERPRETED], "dwarf", rate)


if __name__ == "__main__":
    main()
