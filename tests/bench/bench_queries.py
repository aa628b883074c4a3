"""Times queries of an open report, as the panes make them, beside perf report on the recording.

The workload wanders at random through 20,000 functions, so nearly every stack is distinct: the
worst case for a call tree.
"""

import subprocess
from pathlib import Path

from library import (
    BOTTOM_UP,
    MERGE_THREADS,
    NO_INSTANCES,
    RUNS,
    VIEW_CALL_GRAPH,
    VIEW_CALL_PATHS,
    VIEW_FLAME_GRAPH,
    VIEW_FUNCTIONS,
    Report,
    seconds_of,
)
from measuring import BUILD

FOLDER = BUILD / "bench" / "queries"
FUNCTIONS = 20_000
SECONDS = 12
PIXEL_PERCENT = 0.05

WORKLOAD = """
#include <stdlib.h>
#include <time.h>
extern int (*const functions[])(int);
static int wander(int depth) {{
    if (depth) return functions[rand() % {count}](depth - 1) + 1;
    for (volatile int turn = 0; turn < 1000; turn++) continue;
    return 0;
}}
{definitions}
int (*const functions[])(int) = {{{names}}};
int main(void) {{
    while (clock() < {seconds} * CLOCKS_PER_SEC)
        for (int turn = 0; turn < 1000; turn++) wander(4);
}}
"""


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def record() -> Path:
    recording, source, program = FOLDER / "perf.data", FOLDER / "wander.c", FOLDER / "wander"
    if not recording.exists():
        names = [f"f{index}" for index in range(FUNCTIONS)]
        bodies = "\n".join(f"int {name}(int depth) {{ return wander(depth); }}" for name in names)
        text = WORKLOAD.format(
            count=FUNCTIONS, definitions=bodies, names=",".join(names), seconds=SECONDS
        )
        FOLDER.mkdir(parents=True, exist_ok=True)
        source.write_text(text)
        run("cc", "-O0", "-g", source, "-o", program)
        run("perf", "record", "-e", "cpu-clock:u", "-F", "15000", "-g", "-o", recording, program)
    return recording


def main() -> None:
    recording, path = record(), FOLDER / "wander.plr"
    path.unlink(missing_ok=True)
    run(BUILD / "bin" / "pathline", "analyze", recording, "-o", path)
    report = Report(path)
    nodes = report.count_rows(VIEW_CALL_PATHS, flags=MERGE_THREADS)
    print(f"{report.count_rows(VIEW_FUNCTIONS):,} functions, {nodes:,} nodes in the call tree")

    half = ("--stdio", "--children", "-g", "none", "--no-inline", "--time", "0%-50%")
    peer = seconds_of(lambda _: run("perf", "report", "-i", recording, *half), runs=3)
    # Each range differs by a nanosecond, so that none is in the cache.
    ours = seconds_of(lambda turn: report.count_rows(VIEW_FUNCTIONS, turn, SECONDS * 10**9 // 2))
    print(f"Functions of a new time range: {ours * 1000:.0f} ms", end="; ")
    print(f"perf report --time: {peer * 1000:.0f} ms ({peer / ours:.0f}x)")
    ours = seconds_of(
        lambda turn: report.count_rows(
            VIEW_FUNCTIONS, RUNS + turn, SECONDS * 10**9 // 2, flags=NO_INSTANCES
        )
    )
    print(f"The same without instances: {ours * 1000:.0f} ms ({peer / ours:.0f}x)")

    def show(title: str, view: int, **fields: object) -> None:
        seconds = seconds_of(lambda _: report.count_rows(view, 0, 0, **fields))
        print(f"{title}, of the current selection: {seconds * 1000:.1f} ms")

    show("Functions", VIEW_FUNCTIONS)
    show("One level of the call paths", VIEW_CALL_PATHS, depth=1)
    show("The top level, bottom-up", VIEW_CALL_PATHS, depth=1, flags=BOTTOM_UP)
    show("Flame graph", VIEW_FLAME_GRAPH, min_percent=PIXEL_PERCENT)
    show("Flame graph, searched", VIEW_FLAME_GRAPH, min_percent=PIXEL_PERCENT, filter=b"f12")
    show("Flame graph, inverted", VIEW_FLAME_GRAPH, min_percent=PIXEL_PERCENT, flags=BOTTOM_UP)
    show("Call graph", VIEW_CALL_GRAPH)


if __name__ == "__main__":
    main()
