"""Times the waits that a user notices, each beside a peer in the same run."""

import json
import shutil
import signal
import statistics
import subprocess
import time
from pathlib import Path

from cases import FOLDER, cases, empty_cache, jvm, use_own_cache
from library import NO_INSTANCES, RUNS, TASK_READABLE, VIEW_FUNCTIONS, Analysis, Report, seconds_of
from measuring import PATHLINE, measure, output_of
from peers import Samply, perfparser

REPORT, CAPTURE = FOLDER / "waiting.plr", FOLDER / "waiting.plc"
PEER_RUNS = 3
LIVE_SECONDS = 6
FLAT = ["--stdio", "--no-children", "-g", "none", "--no-inline"]


def show(title: str, ours: float, peer_name: str, peer: float) -> None:
    beside = f"{peer * 1000:7.0f} ms for {peer_name}: {peer / ours:.1f}x"
    print(f"{title:44}{ours * 1000:7.0f} ms;{beside}", flush=True)


def fastest_peer(recording: Path) -> float:
    samply = Samply(recording)
    ours = statistics.median(samply.run().wall for _ in range(PEER_RUNS))
    return min(ours, perfparser(recording).wall)


def perf_report(recording: Path, *words: str) -> float:
    command: list[str | Path] = ["perf", "report", "-i", recording, *words]
    return statistics.median(measure(command).wall for _ in range(PEER_RUNS))


def stop_to_report() -> float:
    """From Ctrl-C to the end of the analysis, with lines, and with nothing in the cache before."""
    empty_cache()
    REPORT.unlink(missing_ok=True)
    shutil.rmtree(CAPTURE, ignore_errors=True)
    options = ["-o", str(CAPTURE), "--rate", "1000", "--stack-bytes", "32768"]
    with (
        subprocess.Popen(
            [PATHLINE, "record", *options, "--", *jvm(10 * LIVE_SECONDS)], stderr=subprocess.DEVNULL
        ) as recorder,
        subprocess.Popen(
            [PATHLINE, "analyze", CAPTURE, "--follow", "-o", REPORT], stderr=subprocess.DEVNULL
        ) as analysis,
    ):
        time.sleep(LIVE_SECONDS)
        start = time.perf_counter()
        recorder.send_signal(signal.SIGINT)
        assert analysis.wait() == 0
        return time.perf_counter() - start


def first_table(recording: Path) -> float:
    empty_cache()
    REPORT.unlink(missing_ok=True)
    start = time.perf_counter()
    analysis = Analysis(recording, REPORT)
    analysis.wait_for(TASK_READABLE)
    report = Report(REPORT)
    assert report.count_rows(VIEW_FUNCTIONS)
    seconds = time.perf_counter() - start
    report.close()
    analysis.finish()
    return seconds


def time_case_c() -> None:
    recording = cases()["C"].record()
    ours = statistics.median(stop_to_report() for _ in range(PEER_RUNS))
    shutil.rmtree(CAPTURE)
    show("Stop to report, live like C", ours, "the fastest peer on C", fastest_peer(recording))
    ours = statistics.median(first_table(recording) for _ in range(RUNS))
    show("First table of C", ours, "perf's flat report", perf_report(recording, *FLAT))


def time_case_a() -> None:
    recording = cases()["A"].record()
    REPORT.unlink(missing_ok=True)
    measure([PATHLINE, "analyze", recording, "-o", REPORT])
    show(
        "Reopening A",
        seconds_of(lambda _: Report(REPORT).close()),
        "the fastest peer's analysis",
        fastest_peer(recording),
    )
    info = json.loads(output_of(PATHLINE, "report", REPORT, "--view", "info", "--format", "json"))
    percent_ns = int(info["rows"][0]["duration"] * 1e7)
    report = Report(REPORT)
    for first, last in ((40, 50), (25, 75)):
        peer = perf_report(recording, "--stdio", "--no-inline", "--time", f"{first}%-{last}%")
        for shift, (kind, flags) in enumerate((("", 0), (", no instances", NO_INSTANCES))):
            # Each range differs by a nanosecond, so that none is in the cache.
            from_ns, to_ns = first * percent_ns + shift * RUNS, last * percent_ns
            times = []
            for turn in range(RUNS):
                start = time.perf_counter()
                assert report.count_rows(VIEW_FUNCTIONS, from_ns + turn, to_ns, flags=flags)
                times.append(time.perf_counter() - start)
            title = f"Calipers on {first}%-{last}% of A{kind}"
            show(title, statistics.median(times), "perf report --time", peer)
    report.close()


def main() -> None:
    use_own_cache()
    time_case_c()
    time_case_a()
    empty_cache()


if __name__ == "__main__":
    main()
