"""Times viewport queries on recordings of two threads that wake each other, each ten times the
size of the one before. The peer of each is the smaller one.
"""

import itertools
import json
import random
import statistics
import subprocess
import time
from ctypes import c_char_p
from pathlib import Path

from bench_queries import run
from library import Report
from measuring import BUILD

FOLDER = BUILD / "bench" / "timeline"
WORKLOAD = Path(__file__).resolve().parents[1] / "workloads" / "shifts.c"
STROKES = (20_000, 200_000, 2_000_000)
BINS = 2000
RUNS = 200
VIEW_TIMELINE = 23


def record(strokes: int) -> Path:
    program, report = FOLDER / "shifts", FOLDER / f"{strokes}.plr"
    capture = report.with_suffix(".plc")
    if not capture.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        run("cc", "-O2", "-D_GNU_SOURCE", "-pthread", WORKLOAD, "-o", program)
        words = ("--call-graph", "none", program, "rally", str(strokes))
        run(BUILD / "bin" / "pathline", "record", "-o", capture, *words)
    report.unlink(missing_ok=True)
    run(BUILD / "bin" / "pathline", "analyze", capture, "-o", report)
    return report


def duration_ns(report: Path) -> int:
    words = ("report", str(report), "--view", "info", "--format", "json")
    text = subprocess.check_output([BUILD / "bin" / "pathline", *words], stderr=subprocess.DEVNULL)
    return int(json.loads(text)["rows"][0]["duration"] * 1e9)


def seconds_of_viewport(report: Report, from_ns: int, to_ns: int) -> float:
    series = (c_char_p * 1)(b"activity")
    start = time.thread_time()
    count = report.count_rows(
        VIEW_TIMELINE, from_ns, to_ns, series=series, series_count=1, bins=BINS
    )
    assert count == BINS
    return time.thread_time() - start


def main() -> None:
    paths = [record(strokes) for strokes in STROKES]
    reports = [Report(path) for path in paths]
    lengths = [duration_ns(path) for path in paths]
    for strokes, report in zip(STROKES, reports, strict=True):
        first = seconds_of_viewport(report, 0, 0)
        print(f"{2 * strokes:,} wake-ups: the first query takes {first * 1000:.0f} ms")
    places = random.Random(1)
    for zoom in 2, 20, 1000:
        times: list[list[float]] = [[] for _ in reports]
        place = 0.0
        for _ in range(RUNS):
            # It pans by up to a tenth of the viewport, so no two queries are the same.
            place = (place + places.random() / zoom / 10) % (1 - 1 / zoom)
            for report, length, taken in zip(reports, lengths, times, strict=True):
                from_ns = int(place * length)
                taken.append(seconds_of_viewport(report, from_ns, from_ns + length // zoom))
        medians = [statistics.median(taken) for taken in times]
        ratios = [larger / smaller for smaller, larger in itertools.pairwise(medians)]
        print(
            f"Panning {BINS:,} bins over 1/{zoom} of the recording:",
            ", ".join(f"{median * 1000:.2f} ms" for median in medians) + ";",
            "ten times the data costs",
            " and ".join(f"{ratio:.2f}x" for ratio in ratios) + ";",
            f"the slowest took {max(map(max, times)) * 1000:.0f} ms",
        )


if __name__ == "__main__":
    main()
