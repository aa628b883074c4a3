"""Analyses and browses case A with its samples repeated, up to 100 million and 20 GB of disk."""

import json
import math
import os
import shutil
import sys
from pathlib import Path

from cases import FOLDER, cases, use_own_cache
from measuring import BUILD, PATHLINE, Cost, measure, median, output_of

MOST_SAMPLES = 100_000_000
# The kernel refuses each process more memory than this, mapped files aside.
LIMITED: list[str | Path] = ["prlimit", f"--data={10**9}", PATHLINE]
LONG, REPORT = FOLDER / "long.data", FOLDER / "long.plr"
VIEWS = [
    ["functions"],
    ["call-paths", "--depth", "4"],
    ["lines"],
    ["flame-graph", "--min-percent", "0.05"],
    ["timeline"],
]


def analyze(recording: Path, runs: int) -> tuple[int, Cost]:
    costs = []
    for _ in range(runs):
        REPORT.unlink(missing_ok=True)
        os.sync()  # or the kernel would still be writing the recording to the disk
        costs.append(measure([*LIMITED, "analyze", recording, "-o", REPORT]))
    summary = output_of(PATHLINE, "report", REPORT, "--view", "summary", "--format", "json")
    return json.loads(summary)["rows"][0]["samples"], median(costs)


def show(recording: Path, samples: int, cost: Cost, before: Cost | None) -> None:
    browsing = max(
        measure([*LIMITED, "report", REPORT, "--view", *view]).megabytes for view in VIEWS
    )
    growth = f"{cost.wall / before.wall:8.1f}x{cost.cpu / before.cpu:7.1f}x" if before else ""
    print(
        f"{samples:13,}{recording.stat().st_size / 1e9:9.1f}{cost.wall:9.2f}{cost.cpu:8.2f}"
        f"{cost.megabytes:13.0f}{browsing:13.0f}{growth}",
        flush=True,
    )


def main() -> None:
    use_own_cache()
    recording = cases()["A"].record()
    analyze(recording, runs=1)
    once, cost = analyze(recording, runs=3)
    most = max(100, math.ceil(MOST_SAMPLES / once))
    if shutil.disk_usage(FOLDER).free < 1.2 * most * recording.stat().st_size:
        sys.exit(f"{FOLDER} has too little room for {most} times {recording.name}")
    print("      samples  file GB   wall s   CPU s  analysis MB  browsing MB  growth of both times")
    show(recording, once, cost, None)
    try:
        for rounds, runs in ((10, 3), (most, 1)):
            output_of(BUILD / "tests" / "tools" / "repeat_recording", recording, str(rounds), LONG)
            before = cost
            samples, cost = analyze(LONG, runs)
            if samples != rounds * once:
                sys.exit(f"{rounds} times {once} samples gave {samples}")
            show(LONG, samples, cost, before)
    finally:
        LONG.unlink(missing_ok=True)
        REPORT.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
