"""Streams from a listening agent for a long time, with a live analysis, and watches every process.

It fails if the memory or the descriptors of one keep growing, or if a sample goes astray.
An analysis holds each distinct stack, so the workload has a fixed set of them.
"""

import argparse
import os
import re
import sys
import tempfile
import time
from pathlib import Path

from support.annotated import INCLUDE
from support.capture import AGENT, children, finish, recording, running, summary, wait_until
from support.tool import PATHLINE, WORKLOADS, run

MIB = 1 << 20
# Between the second fifth of the run and the last. An analysis's heap wavers by a few huge pages.
ALLOWED_BYTES, ALLOWED_SHARE = 2 * MIB, 0.1
# Files that are open for a moment, and a child of the workload that has not been swept up yet.
ALLOWED_DESCRIPTORS = 8


def measure(pid):
    """Resident bytes and open descriptors."""
    status = Path(f"/proc/{pid}/status").read_text()
    resident = int(re.search(r"VmRSS:\s+(\d+)", status)[1]) << 10
    return resident, len(os.listdir(f"/proc/{pid}/fd"))


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def watch(processes, seconds):
    """Prints a table, and returns the names of the processes that grew."""
    fifths = [{name: [] for name in processes} for _ in range(5)]
    began = time.monotonic()
    while (elapsed := time.monotonic() - began) < seconds:
        for name, pid in processes.items():
            fifths[int(5 * elapsed / seconds)][name].append(measure(pid))
        time.sleep(min(1, seconds / 50))
    print(f"{'':16}{'most MiB in each fifth':35}{'most descriptors':21}CPU")
    grown = []
    for name, pid in processes.items():
        memory = [max(size for size, _ in fifth[name]) for fifth in fifths]
        files = [max(count for _, count in fifth[name]) for fifth in fifths]
        print(
            f"{name:14}{''.join(f'{size / MIB:7.1f}' for size in memory)}"
            f"{''.join(f'{count:4}' for count in files)}{cpu_seconds(pid) / seconds:6.1%}"
        )
        allowed = max(ALLOWED_BYTES, ALLOWED_SHARE * memory[1])
        if memory[4] - memory[1] > allowed or files[4] - files[1] > ALLOWED_DESCRIPTORS:
            grown.append(name)
    return grown


def stream(folder, options):
    program, capture, live = folder / "marathon", folder / "run.plc", folder / "live.plr"
    source = WORKLOADS / "capture" / "marathon.c"
    run("gcc", "-O2", "-g", "-D_GNU_SOURCE", "-pthread", INCLUDE, source, "-o", program)
    os.environ.update(PATHLINE_TOKEN=os.urandom(16).hex(), XDG_CACHE_HOME=str(folder / "cache"))
    words = ["--rate", options.rate, "--call-graph", options.call_graph]
    words += [*([] if options.kernel else ["--no-kernel"]), program, options.busy]
    with running(AGENT, "listen", "--allow-command", "0") as listener:
        address = listener.stdout.readline().split()[-1]
        with (
            recording(capture, "--target", address, *words) as recorder,
            running(PATHLINE, "analyze", capture, "--follow", "-o", live) as analysis,
        ):
            processes = {
                "agent": children(listener.pid)[0],
                "listener": listener.pid,
                "recorder": children(recorder.pid)[0],
                "record command": recorder.pid,
                "live analysis": wait_until(lambda: children(analysis.pid))[0],
                "its command": analysis.pid,
            }
            grown = watch(processes, options.seconds)
            recorder.terminate()
            outcome = finish(recorder)
            finish(analysis)
    sizes = [path.stat().st_size / MIB for path in (capture / "stream", live)]
    print(f"{outcome.partition('; see')[0]}\nstream {sizes[0]:.0f} MiB, report {sizes[1]:.0f} MiB")
    sent = int(re.search(r"(\d+) samples in", outcome)[1])
    assert summary(live)["samples"] == summary(capture)["samples"] == sent > 0
    return grown


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rate", default="100000")
    parser.add_argument("--call-graph", default="dwarf")
    parser.add_argument("--kernel", action="store_true", help="whose stacks keep being new")
    parser.add_argument("--busy", default="30", help="the workload's share of a core, in percent")
    with tempfile.TemporaryDirectory() as folder:
        grown = stream(Path(folder), parser.parse_args())
    sys.exit(f"not flat: {', '.join(grown)}" if grown else 0)


if __name__ == "__main__":
    main()
