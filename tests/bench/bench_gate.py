"""Tries the gate on real runs: 20 unchanged pairs, and 20 in which the function with half the
samples is 30% slower. It needs an idle machine, and takes about two minutes.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from measuring import BUILD, PATHLINE, ROOT, output_of

FOLDER = BUILD / "bench" / "gate"
SOURCE = ROOT / "tests" / "workloads" / "compare" / "stages.c"
TRIES = 20
SECONDS = 1.5
CALIBRATION_ROUNDS = 2000


def build(name: str, percent: int) -> Path:
    output_of("cc", "-O2", "-g", f"-DFILTER_PERCENT={percent}", SOURCE, "-o", FOLDER / name)
    return FOLDER / name


def record(program: Path, rounds: int, name: str) -> Path:
    capture = FOLDER / f"{name}.plc"
    output_of(PATHLINE, "record", "-o", capture, "--", program, str(rounds))
    return capture


def gate(base: Path, new: Path) -> tuple[int, str, float]:
    """The exit status, the first function, and the change of the total in percent."""
    words: list[str | Path] = [
        PATHLINE,
        "compare",
        base,
        new,
        "--fail-above",
        "5",
        "--format",
        "json",
    ]
    done = subprocess.run(words, capture_output=True, text=True)
    rows = json.loads(done.stdout)["rows"]
    change = sum(row["self_difference"] for row in rows) / sum(row["self_before"] for row in rows)
    return done.returncode, rows[0]["function"], 100 * change


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    usual, slower = build("usual", 100), build("slower", 130)
    start = os.times().children_user
    output_of(usual, str(CALIBRATION_ROUNDS))
    rounds = int(CALIBRATION_ROUNDS * SECONDS / (os.times().children_user - start))
    unchanged, changed = [], []
    for turn in range(TRIES):
        base = record(usual, rounds, f"base-{turn}")
        unchanged.append(gate(base, record(usual, rounds, f"same-{turn}")))
        changed.append(gate(base, record(slower, rounds, f"slower-{turn}")))
    passed = sum(status == 0 for status, _, _ in unchanged)
    caught = sum(status == 3 and first == "filter" for status, first, _ in changed)
    print("| Pairs | As they should be | Change of the total: least, median, most |\n|---|---|---|")
    for name, count, results in (
        ("unchanged", f"{passed} of {TRIES} pass", unchanged),
        ("30% slower", f"{caught} of {TRIES} fail, with that function first", changed),
    ):
        changes = [change for _, _, change in results]
        figures = min(changes), statistics.median(changes), max(changes)
        print(f"| {name} | {count} | {', '.join(f'{figure:+.1f}%' for figure in figures)} |")
    if min(passed, caught) < TRIES - 1:
        sys.exit("Fewer than 19 of 20. Was the machine idle?")


if __name__ == "__main__":
    main()
