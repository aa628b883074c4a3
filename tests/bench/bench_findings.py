"""Records, for each kind of finding, a real program that must raise it and one that must not.
It needs an idle machine with two cores or more, and root for the locks. It takes half a minute.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from measuring import BUILD, PATHLINE, ROOT, output_of

FOLDER = BUILD / "bench" / "findings"
SOURCE = ROOT / "tests" / "workloads" / "compare" / "habits.c"
BUILDS = {"optimized": ["-O2", "-g"], "plain": ["-g"], "stripped": ["-O2", "-s"]}
# The kind; the build and habit that raise it, and those that must not; the options to record with.
CASES: list[tuple[str, str, str, list[str]]] = [
    ("hot-line", "optimized one-line", "optimized many-lines", []),
    ("serial-phase", "optimized serial", "optimized parallel", []),
    ("core-wait", "optimized crowded", "optimized many-lines", []),
    ("lock-wait", "optimized shared-lock", "optimized own-locks", ["--off-cpu"]),
    ("spike", "optimized burst", "optimized steady", ["-e", "page-faults"]),
    ("frequency", "optimized overheat", "optimized cool", ["-e", "cpu.frequency"]),
    ("unoptimized", "plain many-lines", "optimized many-lines", []),
    ("untrusted", "stripped many-lines", "optimized many-lines", []),
]


def make_clocks() -> list[Path]:
    """No test may slow a real core down, so the program writes its speed into a made-up sysfs."""
    cores = FOLDER / "root" / "sys" / "devices" / "system" / "cpu"
    files = [cores / f"cpu{n}" / "cpufreq" / "scaling_cur_freq" for n in range(os.cpu_count() or 1)]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("2000000\n")
    return files


def finding(kind: str, workload: str, options: list[str]) -> str:
    build, habit = workload.split()
    capture = FOLDER / f"{kind}-{build}-{habit}.plc"
    root = [f"PATHLINE_SYSTEM_ROOT={FOLDER / 'root'}"] if kind == "frequency" else []
    command = [FOLDER / build, habit, *make_clocks()]
    output_of("env", *root, PATHLINE, "record", "-o", capture, *options, "--", *map(str, command))
    text = output_of(PATHLINE, "report", capture, "--view", "findings", "--format", "json")
    return "; ".join(row["finding"] for row in json.loads(text)["rows"] if row["kind"] == kind)


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    for name, flags in BUILDS.items():
        output_of("cc", *flags, "-D_GNU_SOURCE", "-pthread", SOURCE, "-o", FOLDER / name)
    wrong = []
    print("| Kind | Where it must be raised | Where it must not |\n|---|---|---|")
    for kind, bad, good, options in CASES:
        if "--off-cpu" in options and os.geteuid():
            print(f"| {kind} | needs root | |")
            continue
        raised, unwanted = finding(kind, bad, options), finding(kind, good, options)
        print(f"| {kind} | {raised or 'MISSED'} | {unwanted or 'nothing'} |", flush=True)
        if unwanted or not raised:
            wrong.append(kind)
    if wrong:
        sys.exit(f"Wrong: {', '.join(wrong)}. Was the machine idle?")


if __name__ == "__main__":
    main()
