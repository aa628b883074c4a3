"""Made-up runs of workloads/compare/editor.c, with exactly the samples that a test asks for.

As a program, it writes the runs that the workbench's tests compare into a folder.
"""

import platform
import re
import sys
from pathlib import Path

from support.perf_file import CHAIN_USER, USER, PerfFile, framed, words
from support.tool import WORKLOADS, pathline, run

SOURCE = (WORKLOADS / "compare" / "editor.c").read_text()
BIAS = 0x10000000
MILLISECOND = 10**6
SWITCH, SWITCH_PREEMPTED = 14, 3 << 13
CALLERS = {
    "scan": ["call parse"],
    "build": ["call parse"],
    "wrap": ["call layout"],
    "align": ["call layout"],
    "measure": ["call measure", "call layout"],
    "fill": ["call paint"],
}
USUAL = {"scan": 800, "build": 200, "wrap": 300, "align": 100, "measure": 200, "fill": 400}
# parse has half the samples, and takes 30% longer.
SLOWER = USUAL | {"scan": 1100}


def line_of(mark, source=SOURCE):
    return source[: source.index(f"/* {mark} */")].count("\n") + 1


class Build:
    def __init__(self, folder, *flags, source=SOURCE, name="editor"):
        folder.mkdir(parents=True, exist_ok=True)
        self.source, self.file, self.program = source, folder / "editor.c", folder / name
        self.file.write_text(source)
        # Unoptimised, so that every function has a frame, but without saying so.
        common = ("-O0", "-g", "-gno-record-gcc-switches", "-fPIE", "-pie")
        run("gcc", *common, *flags, self.file, "-o", self.program)
        listing = run("objdump", "-dl", "--no-show-raw-insn", self.program).stdout
        found = re.findall(r"editor\.c:(\d+).*\n +([0-9a-f]+):", listing)
        self.addresses = {int(line): int(address, 16) for line, address in reversed(found)}
        self.instructions = [
            int(each, 16) for each in re.findall(r"^ +([0-9a-f]+):", listing, re.M)
        ]

    def stack(self, mark):
        """A call that was inlined has no code, and so no frame."""
        lines = [line_of(each, self.source) for each in [mark, *CALLERS[mark]]]
        leaf, *calls = (self.addresses[line] for line in lines if line in self.addresses)
        returns = [self.instructions[self.instructions.index(call) + 1] for call in calls]
        return [BIAS + address for address in [leaf, *returns]]

    def record(self, path, samples, event=(1, 0), thread="editor", waits_ms=0):
        """The marks take turns in the order given, and after each the thread may be preempted.

        The event is a type and a configuration.
        """
        recording = PerfFile(platform.machine(), chains=True, events=(event,))
        recording.name(1, thread)
        recording.load(self.program, BIAS, str(self.program))
        for mark, count in samples.items():
            chain = [CHAIN_USER, *self.stack(mark)]
            for _ in range(count):
                recording.now += MILLISECOND
                fields = [recording.now, 0, MILLISECOND, len(chain), *chain]
                body = words([1, chain[1]]) + words([1, 1], "I") + words(fields)
                recording.records.append(framed(9, body, USER))
            if waits_ms:
                recording.add(SWITCH, b"", SWITCH_PREEMPTED)
                recording.now += waits_ms * MILLISECOND
                recording.add(SWITCH, b"")
        return recording.write(path)

    def report(self, path, samples, **options):
        recording = self.record(path.with_suffix(".data"), samples, **options)
        pathline("analyze", recording, "-o", path)
        return path


HOSTILE = {
    "parse": "</title></text></svg><script>document.body.remove()</script><img src=x onerror=f()>",
    "layout": "=HYPERLINK(\"x\",'y')&amp;]]>--><style>*{display:none}",
    "paint": "a;b 7\nc\x1b[2J\x9b\u2028\u202e\uffff\udcff",
    "measure": "std::map<é, 漢>::" + "long_" * 400,
}


def hostile_report(folder, samples=USUAL):
    """Its functions, thread, program and folder all have names that are meant to break out."""
    build = Build(folder / "<i>\"'&", name="<b>&\x1b[1m")
    renamings = [f"--redefine-sym={old}={new}" for old, new in HOSTILE.items()]
    run("objcopy", *renamings, build.program)
    return build.report(folder / "<u>.plr", samples, thread="<hr>;\x1b[H", waits_ms=300)


if __name__ == "__main__":
    FOLDER = Path(sys.argv[1])
    BUILD = Build(FOLDER / "editor")
    BUILD.report(FOLDER / "usual.plr", USUAL)
    BUILD.report(FOLDER / "slower.plr", SLOWER | {"fill": 250, "wrap": 310})
    BUILD.report(FOLDER / "faults.plr", USUAL, event=(1, 2))
    BUILD.report(FOLDER / "crowded.plr", SLOWER, waits_ms=300)
