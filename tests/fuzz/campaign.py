"""Runs each fuzz target for some CPU time, in turns, and prints what that found.

The work folder keeps the corpora, the logs, the findings and the figures, so a later run goes on
where this one stops. A target that finds something rests until its program has been built anew.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import seeds
from options import FUZZERS, LIMITS, environment

# Turns start short, so that what is easy to find is found soon.
SHORTEST_TURN, LONGEST_TURN = 10, 100


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def last_number(pattern, text):
    return int(([0, *re.findall(pattern, text)])[-1])


class Turn:
    """One process of one target."""

    def __init__(self, program, folder, seconds):
        self.seconds, self.built = seconds, program.stat().st_mtime_ns
        self.log = folder / "log"
        self.was_stopped = False
        memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        self.scratch = tempfile.TemporaryDirectory(prefix="pathline-fuzz-", dir=memory)
        words = [program, *LIMITS, "-print_final_stats=1", f"-artifact_prefix={folder}/"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*words, folder / "corpus"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment(self.scratch.name),
            )

    def is_over(self, figures):
        """Once it is, adds its share to `figures`."""
        pid, status, usage = os.wait4(self.process.pid, os.WNOHANG)
        if not pid:
            if not self.was_stopped and cpu_seconds(self.process.pid) >= self.seconds:
                os.kill(self.process.pid, signal.SIGUSR1)
                self.was_stopped = True
            return False
        self.process.returncode = status
        self.scratch.cleanup()
        log = self.log.read_text(errors="replace")
        figures["seconds"] += usage.ru_utime + usage.ru_stime
        figures["runs"] += last_number(r"number_of_executed_units: (\d+)", log)
        figures["edges"] = last_number(r"cov: (\d+)", log) or figures["edges"]
        figures["failed_build"] = self.built if status else None
        if status:
            self.log.rename(self.log.with_name(f"finding-{time.time_ns()}.log"))
        return True


class Campaign:
    def __init__(self, options):
        self.options = options
        self.ledger = options.work / "figures.json"
        self.figures = json.loads(self.ledger.read_text()) if self.ledger.exists() else {}
        self.turns = {}

    def waiting(self):
        """The targets that could start, the one that has had the least time first."""
        found = []
        for program in sorted(self.options.programs.glob("fuzz_*")):
            name = program.name.removeprefix("fuzz_")
            if name in self.turns or name not in (self.options.targets or [name]):
                continue
            empty = {"seconds": 0, "runs": 0, "edges": 0, "failed_build": None}
            figures = self.figures.setdefault(name, empty)
            is_resting = figures["failed_build"] == program.stat().st_mtime_ns
            if figures["seconds"] < self.options.seconds and not is_resting:
                found.append((figures["seconds"], name, program))
        return sorted(found)

    def start(self, spent, name, program):
        folder = self.options.work / name
        if not spent:
            seeds.write(name, folder / "corpus")
        seconds = min(max(spent, SHORTEST_TURN), LONGEST_TURN, self.options.seconds - spent)
        self.turns[name] = Turn(program, folder, seconds)

    def run(self):
        while True:
            for target in self.waiting()[: self.options.jobs - len(self.turns)]:
                self.start(*target)
            if not self.turns:
                return
            time.sleep(0.5)
            for name in [n for n, turn in self.turns.items() if turn.is_over(self.figures[n])]:
                del self.turns[name]
                self.ledger.write_text(json.dumps(self.figures, indent=1))
                (self.options.work / "figures.md").write_text(self.table())

    def table(self):
        lines = ["| Target | CPU seconds | Inputs | Edges | Result |", "|---|--:|--:|--:|---|"]
        for name, figures in sorted(self.figures.items()):
            result = f"see {self.options.work / name}" if figures["failed_build"] else "clean"
            numbers = (f"{figures[key]:,.0f}" for key in ("seconds", "runs", "edges"))
            lines.append(f"| `{name}` | {' | '.join(numbers)} | {result} |")
        return "\n".join(lines) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="all, unless some are named")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--programs", type=Path, default=FUZZERS)
    parser.add_argument("--seconds", type=int, default=600, help="of CPU time for each target")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    for name in options.targets:
        if not (options.programs / f"fuzz_{name}").exists():
            parser.error(f"there is no target '{name}' in {options.programs}")
    campaign = Campaign(options)
    campaign.run()
    print(campaign.table(), end="")
    return any(figures["failed_build"] for figures in campaign.figures.values())


if __name__ == "__main__":
    sys.exit(main())
