"""Times `pathline analyze` beside its peers: a recording in; stacks, inlining and lines out.

PATHLINE_BENCH_CASES picks cases, such as "BC".
"""

import json
import os
import re
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cases import CACHE, FOLDER, Case, cases, empty_cache, use_own_cache
from measuring import PATHLINE, Cost, measure, median, output_of
from peers import Samply, perfparser

RUNS = int(os.environ.get("PATHLINE_BENCH_RUNS", 3))
LEAST_AGREEMENT = 0.99
REPORT = FOLDER / "report.plr"
PEERS = ["samply", "hotspot-perfparser"]


def rows(view: str) -> Any:
    return json.loads(output_of(PATHLINE, "report", REPORT, "--view", view, "--format", "json"))[
        "rows"
    ]


def analyze(recording: Path) -> Cost:
    REPORT.unlink(missing_ok=True)
    return measure([PATHLINE, "analyze", recording, "-o", REPORT])


def check_images(recording: Path) -> int:
    """Returns the number of samples, once perf and Pathline put as many into each file."""
    flat = ["--stdio", "-n", "--no-children", "-g", "none", "--no-inline", "--sort", "dso"]
    text = output_of("perf", "report", "-i", recording, *flat)
    found = re.findall(r"^ *[\d.]+% +(\d+) +([\w.+-]+) *$", text, re.M)
    ours: Counter[str] = Counter()
    for row in rows("images"):
        ours[row["image"]] += row["samples"]
    if not found or any(ours[name] != int(count) for count, name in found):
        sys.exit(f"perf and Pathline disagree on {recording}:\n{found}\n{dict(ours)}")
    return ours.total()


def check_lines(case: Case, samply: Samply, samples: int) -> float:
    """Returns the share of the main image's samples that samply and Pathline put on one line."""
    theirs = samply.self_samples_by_line(case.main_image)
    ours: Counter[tuple[str, int]] = Counter()
    for row in rows("lines"):
        if row["image"] == case.main_image and row["line"]:
            ours[Path(row["file"]).name, row["line"]] += row["self"]
    share = (ours & theirs).total() / max(ours.total(), theirs.total(), 1)
    if share < LEAST_AGREEMENT or samply.leaves.total() < samples * LEAST_AGREEMENT:
        sys.exit(
            f"samply and Pathline disagree on {case.name}: {samply.leaves.total()} and {samples} "
            f"samples\n{(theirs - ours).most_common(5)}\n{(ours - theirs).most_common(5)}"
        )
    return share


def run_case(case: Case) -> None:
    earlier, recording = case.record(take=0), case.record()
    samply = Samply(recording)
    samply.run()
    analyze(recording)
    samples = check_images(recording)
    share = check_lines(case, samply, samples)
    print(
        f"\n{case.name}: {case.title}. {samples:,} samples; samply agrees on {share:.2%} of lines"
    )

    def first_analysis() -> Cost:
        empty_cache()
        return analyze(recording)

    def seen_before() -> Cost:
        empty_cache()
        analyze(earlier)
        os.sync()  # or the kernel would still be writing the cache to the disk
        return analyze(recording)

    tools: dict[str, Callable[[], Cost]] = {
        "pathline, first analysis": first_analysis,
        "pathline, binaries seen before": seen_before,
        "samply": samply.run,
        "hotspot-perfparser": lambda: perfparser(recording),
    }
    runs: dict[str, list[Cost]] = {name: [] for name in tools}
    for _ in range(RUNS):
        for name, tool in tools.items():
            runs[name].append(tool())
    seen_before()
    check_lines(case, samply, samples)
    costs = {name: median(each) for name, each in runs.items()}
    fastest = min((costs[name] for name in PEERS), key=lambda cost: cost.wall)
    print(f"{'':32}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}   speed and memory, to the fastest peer")
    for name, cost in costs.items():
        print(
            f"{name:32}{cost.wall:8.2f}{cost.cpu:8.2f}{cost.megabytes:9.0f}"
            f"{fastest.wall / cost.wall:8.1f}x{cost.megabytes / fastest.megabytes:7.2f}x",
            flush=True,
        )


def main() -> None:
    use_own_cache()
    print(f"Medians of {RUNS} runs on {len(os.sched_getaffinity(0))} cores.")
    print("Seen before: another recording of the same binaries has filled Pathline's cache.")
    print("The peers have no such cache.")
    for name in os.environ.get("PATHLINE_BENCH_CASES", "ABCD"):
        run_case(cases()[name])
    shutil.rmtree(CACHE, ignore_errors=True)


if __name__ == "__main__":
    main()
