"""Fails each allocation in turn. The answer is then the right one, or "out of memory".

The suite runs these on the sanitizers' build, where a leak or a misuse on the way out shows too.
"""

import contextlib
import functools
import os
import platform
import re
import shutil
import threading
from pathlib import Path

import pytest
from support import apc, programs
from support.capture import END, kinds, listening, record, self_counts, wait_until
from support.formats import ARGUMENTS, FORMATS, choices
from support.gatord import FIRST_CONFIGURATION, Gatord
from support.live import Replay, samples_so_far
from support.perf_file import PerfFile
from support.report_file import without_timings
from support.survival import contents, leaving_no_process, samples_by_chunk, some
from support.tool import BUILD, rows, run

FAULTY = Path(os.environ.get("PATHLINE_FAULTY_BUILD", BUILD)) / "tests" / "tools" / "faults"
CAPTURES, REPORTS = FORMATS / "capture-1", FORMATS / "report-1"
MOST_OF_A_ROLE = int(os.environ.get("PATHLINE_MOST_ALLOCATIONS", "10000"))
SANITIZER_SPEAKS = re.compile(r"Sanitizer|runtime error")


class Sweep:
    """Runs one command again and again in an empty folder, which is also its TMPDIR and cache."""

    def __init__(self, tmp_path):
        self.log, self.folder = tmp_path / "log", tmp_path / "work"
        self.prepare = lambda: None
        self.meanwhile = contextlib.nullcontext

    def attempt(self, words, settings):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        self.prepare()
        self.log.write_text("")
        places = {"TMPDIR": str(self.folder), "XDG_CACHE_HOME": str(self.folder / "cache")}
        environment = os.environ | places | {"FAULT_LOG": str(self.log)} | settings
        with self.meanwhile():
            return run(FAULTY / words[0], *words[1:], status=None, cwd=self.folder, env=environment)

    def __call__(self, role, words, judge, count, **settings):
        """`judge(done, whole)` gives what is wrong with a run, given the one that did not fail."""
        settings = {"FAULT_ROLE": role, "PATHLINE_THREADS": "1", **settings}
        whole = self.attempt(words, settings | {"FAULT_AT": "-1"})
        assert whole.returncode == 0 and not SANITIZER_SPEAKS.search(whole.stderr), whole.stderr
        whole.files = self.files()
        total = int(self.log.read_text().split()[0])
        cases = [{"FAULT_AT": str(number)} for number in some(range(total), count, MOST_OF_A_ROLE)]
        lasting = some(range(total), count // 4, MOST_OF_A_ROLE // 20)
        cases += [{"FAULT_AT": str(number), "FAULT_LASTS": "1"} for number in lasting]
        wrong, failed = [], 0
        for case in cases:
            done = self.attempt(words, settings | case)
            done.files = self.files()
            failed += "failed" in self.log.read_text()
            fault = SANITIZER_SPEAKS.search(done.stderr) or done.returncode not in (0, 1)
            if "libcapstone" in self.log.read_text() and done.returncode == 1:
                continue  # it crashes without memory, in a worker, and the command says so
            if fault := "a fault" if fault else judge(done, whole):
                wrong.append(f"{case}: {fault}, in {self.failed_stack()}\n{done.stderr[:3000]}")
        print(f"\n{failed} failed allocations in {role} of {' '.join(map(str, words))}")
        assert not wrong, "\n".join([f"{role} of {words}", *wrong])
        assert total > 0

    def failed_stack(self):
        frames = re.findall(r"^(.*/pathline[\w-]*)\(\+(\w+)\)", self.log.read_text(), re.M)
        calls = [hex(int(address, 16) - 1) for _, address in frames]
        names = run("addr2line", "-fie", frames[0][0], *calls).stdout if frames else ""
        return " < ".join(names.splitlines()[::2])

    def files(self):
        found = {k: v for k, v in contents(self.folder).items() if not k.startswith("cache")}
        for name in found:
            if name.endswith(".plr") and found[name] != b"PLREPORT\1\0\0\0 of before":
                found[name] = without_timings(self.folder / name)
        return found


@pytest.fixture
def sweep(tmp_path):
    return Sweep(tmp_path)


def blames_memory(done):
    """An agent without memory for its last words just breaks off, and the remedy tells why."""
    return re.search(r"error: .*(memory|allocate)|broke off.*\n.*memory", done.stderr, re.I)


def same_or_refused(done, whole, before=None):
    if done.returncode == 0:
        return (done.stdout, done.files) != (whole.stdout, whole.files) and "another answer"
    if done.files not in (before or {}, whole.files):
        return f"it leaves {list(done.files)}"
    return not blames_memory(done) and "another cause"


@functools.cache
def hottest(report):
    return next(row["function"] for row in rows(report, "functions") if row["frame_bytes"])


def view_words(view):
    is_of_spe = view.startswith("memory")
    name = "spe" if is_of_spe else "debugged" if view == "stops" else "program"
    report = REPORTS / f"{name}.plr"
    words = [word.format(hottest=hottest(report)) for word in ARGUMENTS.get(view, ())]
    return ["pathline", "report", report, "--view", view, *words]


@pytest.mark.parametrize("part", range(4))
def test_every_view(sweep, part):
    for index, view in enumerate(choices("report", REPORTS / "program.plr", "--view")):
        form = ("table", "json", "csv")[index % 3]
        if index % 4 == part:
            sweep("command", [*view_words(view), "--format", form], same_or_refused, 2)


def test_the_disassembler(sweep):
    sweep("report", view_words("instructions"), same_or_refused, 6)


@pytest.mark.parametrize("form", ["folded", "pprof", "perfetto", "html", "svg"])
def test_exports(sweep, form):
    words = ["pathline", "export", REPORTS / "program.plr", "--format", form, "-o", "output"]
    sweep("command", words, same_or_refused, 6)


@pytest.mark.parametrize("view", ["summary", "functions", "call-paths", "lines", "counters"])
def test_comparisons(sweep, view):
    runs = [REPORTS / "program.plr", REPORTS / "debugged.plr"]
    sweep("command", ["pathline", "compare", *runs, "--view", view], same_or_refused, 4)


def made_perf_data(folder):
    """C++ with split debug information, found in a folder of images."""
    (folder / "images").mkdir()
    flags = ["-gsplit-dwarf", "-gz"]
    program = programs.build(folder / "images/names", "names.cpp", *flags, compiler="g++")
    file = PerfFile(platform.machine())
    file.load(program, 0x10000000, path="/board/names")
    for address, _ in programs.symbols(program).values():
        file.sample(0x10000000 + address)
    return [file.write(folder / "perf.data"), "--image", folder / "images"]


def made_apc(folder):
    return [apc.write(folder / "run.apc", [*apc.beginning(), apc.busy(apc.MS, 20)])]


INPUTS = {
    **{name: lambda _, n=name: [CAPTURES / f"{n}.plc"] for name in ("program", "debugged", "spe")},
    "followed": lambda _: [CAPTURES / "debugged.plc", "--follow"],
    "perf.data": made_perf_data,
    "apc": made_apc,
}


@pytest.mark.parametrize("name", INPUTS)
def test_analyses(sweep, tmp_path, name):
    words = ["pathline", "analyze", *INPUTS[name](tmp_path), "-o", "run.plr"]
    sweep("analyze", words, same_or_refused, 16)


def test_an_analysis_on_several_threads_leaves_the_old_report(sweep):
    old = {"run.plr": b"PLREPORT\1\0\0\0 of before"}
    sweep.prepare = lambda: (sweep.folder / "run.plr").write_bytes(old["run.plr"])
    words = ["pathline", "analyze", CAPTURES / "program.plc", "-o", "run.plr", "--force"]
    judge = functools.partial(same_or_refused, before=old)
    sweep("analyze", words, judge, 12, PATHLINE_THREADS="3")
    sweep("command", words, judge, 6)


@contextlib.contextmanager
def growing(original, capture, live):
    """The program arrives once the report shows its samples, so the analysis must start again."""
    shutil.rmtree(capture, ignore_errors=True)
    replay, is_over = Replay(original, capture), threading.Event()
    replay.write_samples()

    def complete():
        with replay.stream:
            wait_until(lambda: is_over.is_set() or samples_so_far(live, "[errand]"))
            replay.write_files_and_end()

    recorder = threading.Thread(target=complete)
    recorder.start()
    try:
        yield
    finally:
        is_over.set()
        recorder.join()


def test_an_analysis_of_a_capture_that_grows(sweep, errand, tmp_path):
    original, capture = tmp_path / "original.plc", tmp_path / "run.plc"
    live = sweep.folder / "run.plr"
    program = Path(shutil.copy(errand, tmp_path))
    record(original, "--no-kernel", "--rate", "low", program, "burn", "1500")
    program.unlink()
    saved = {view: rows(original, view) for view in ("summary", "call-paths", "lines", "warnings")}

    def judge(done, _whole):
        if done.returncode == 0:
            return any(rows(live, view) != saved[view] for view in saved) and "another answer"
        return (done.files and "it leaves files") or (not blames_memory(done) and "another cause")

    sweep.meanwhile = functools.partial(growing, original, capture, live)
    sweep("analyze", ["pathline", "analyze", capture, "--follow", "-o", "run.plr"], judge, 4)


def judge_capture(capture, done, _whole):
    """A capture differs from run to run, so it is held against itself and its workload."""
    if not capture.exists():
        return (done.returncode == 0 or not blames_memory(done)) and "no capture, and no reason"
    if not kinds(capture):
        return "an empty capture"
    if sum(row["samples"] for row in rows(capture, "summary")) != sum(samples_by_chunk(capture)):
        return "samples are lost"
    if END not in kinds(capture):
        is_explained = done.returncode == 1 and "memory" in done.stderr
        return not is_explained and "an incomplete capture, and no reason"
    if "warning" not in done.stderr and "hot" not in self_counts(capture):
        return "no names, and no warning"
    return done.returncode == 1 and not blames_memory(done) and "another cause"


@pytest.mark.parametrize("role", ["command", "record", "agent", "agent alone", "remote"])
def test_captures(sweep, errand, role):
    judge = functools.partial(judge_capture, sweep.folder / "run.plc")
    words = ["pathline", "record", "-o", "run.plc", "--no-kernel", "--rate", "high"]
    words += ["-e", "task-clock", errand, "burn", "20"]
    with leaving_no_process():
        if role == "agent alone":
            sweep("agent", ["pathline-agent", *words[1:]], judge, 8)
        elif role != "remote":
            sweep(role, words, judge, 8)
        else:
            with listening("--allow-command") as (address, environment):
                token = environment["PATHLINE_TOKEN"]
                sweep(
                    "record",
                    [*words[:2], "-t", address, *words[2:]],
                    judge,
                    6,
                    PATHLINE_TOKEN=token,
                )


@pytest.mark.parametrize("role", ["command", "record"])
def test_captures_from_gatord(sweep, role):
    capture = sweep.folder / "run.apc"

    def judge(done, _whole):
        if done.returncode == 1:
            return not blames_memory(done) and "another cause"
        if self_counts(capture) != {"copy_page": 150, "clear_page": 50}:
            return "samples are lost"
        is_silent = "could not be put back" not in done.stderr
        is_changed = daemon.configuration != FIRST_CONFIGURATION
        return is_changed and is_silent and "the daemon keeps our counters, and no warning"

    with Gatord() as daemon:
        daemon.rounds = 2
        sweep.prepare = lambda: setattr(daemon, "configuration", FIRST_CONFIGURATION)
        words = ["pathline", "record", "-t", daemon.address, "-e", "cycles", "-o", "run.apc"]
        sweep(role, words, judge, 6)


def test_looking_at_a_target(sweep):
    """Not the agent's own: it makes tens of thousands for the kernel's tracepoints."""
    for role in "command", "record":
        sweep(role, ["pathline", "counters", "--format", "csv"], same_or_refused, 3)
