"""Times a call of pathline_annotate.h, idle and in a capture, beside a reading of the clock. Then
analyses and queries captures of many spans, each ten times the size of the one before.
"""

import shutil
import statistics
from pathlib import Path

from measuring import BUILD, PATHLINE, ROOT, measure, output_of

FOLDER = BUILD / "bench" / "annotations"
SPANS = (50_000, 500_000, 5_000_000)
QUERIES = {
    "100 rows of the log": ("--view", "log", "--limit", "100"),
    "the whole timeline": ("--view", "track-items", "--bins", "600"),
    "10 ms of it": ("--view", "track-items", "--bins", "600", "--from", "0.01", "--to", "0.02"),
    "functions of the 10 slowest": ("--span", "job #", "--slowest", "10"),
}


def build(name: str) -> Path:
    source = ROOT / "tests" / "workloads" / "annotate" / f"{name}.c"
    include = f"-I{ROOT / 'native' / 'include'}"
    output_of("cc", "-O2", "-D_GNU_SOURCE", "-pthread", include, source, "-o", FOLDER / name)
    return FOLDER / name


def record_words(capture: Path) -> list[str | Path]:
    shutil.rmtree(capture, ignore_errors=True)
    return [PATHLINE, "record", "-o", capture, "--call-graph", "fp", "--"]


def print_cost_of_calls(title: str, *words: str | Path) -> None:
    printed = output_of(*words)
    rounds = [line.split() for line in printed.splitlines()]
    cost = {
        name: statistics.median(float(ns) for each, ns in rounds if each == name)
        for name in ("clock", "marker", "formatted")
    }
    for name in "marker", "formatted":
        ratio = cost[name] / cost["clock"]
        print(f"{title}, {name}: {cost[name]:.1f} ns, {ratio:.2f} of a clock_gettime")


def cost_of(*words: str | Path) -> str:
    cost = measure(words)
    return f"{cost.cpu * 1000:.0f} ms of CPU, {cost.megabytes:.0f} MB"


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    calls, annotated = build("idle_cost"), build("annotated")
    print_cost_of_calls("idle", calls)
    print_cost_of_calls("capturing", *record_words(FOLDER / "calls.plc"), calls)
    for spans in SPANS:
        capture, report = FOLDER / f"{spans}.plc", FOLDER / f"{spans}.plr"
        output_of(*record_words(capture), annotated, "steady", str(spans))
        report.unlink(missing_ok=True)
        analysis = cost_of(PATHLINE, "analyze", capture, "-o", report)
        sizes = [path.stat().st_size / spans for path in (capture / "stream", report)]
        print(
            f"{spans:,} spans: {sizes[0]:.1f} and {sizes[1]:.1f} bytes each in capture and report"
        )
        print(f"  analysis: {analysis}")
        for title, words in QUERIES.items():
            print(f"  {title}: {cost_of(PATHLINE, 'report', report, *words)}")


if __name__ == "__main__":
    main()
