"""Running a program and taking its cost."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build"))
PATHLINE = BUILD / "bin" / "pathline"
Words = Sequence[str | Path]


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def then(self, other: "Cost") -> "Cost":
        peak = max(self.megabytes, other.megabytes)
        return Cost(self.wall + other.wall, self.cpu + other.cpu, peak)


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.wall for cost in costs),
        statistics.median(cost.cpu for cost in costs),
        statistics.median(cost.megabytes for cost in costs),
    )


def timed(words: Words, figures: Path) -> list[str | Path]:
    """A child of this script would count the script's own memory as its peak; time's does not."""
    return ["/usr/bin/time", "--quiet", "-o", figures, "-f", "%U %S %M", *words]


def cost_in(figures: Path, wall: float) -> Cost:
    user, system, kilobytes = map(float, figures.read_text().split())
    return Cost(wall, user + system, kilobytes / 1024)


def measure(words: Words) -> Cost:
    figures = BUILD / "bench" / "figures"
    start = time.perf_counter()
    done = subprocess.run(timed(words, figures), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    wall = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{' '.join(map(str, words))} failed:\n{done.stderr.decode(errors='replace')}")
    return cost_in(figures, wall)


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout
