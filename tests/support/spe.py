"""Writes synthetic SPE records, and perf.data files that hold them. None comes from hardware."""

import fcntl
import json
import random
import re
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

from support.capture import finish, running, wait_until
from support.perf_file import CPU, IDENTIFIER, IP, TID, TIME, PerfFile, feature_text, framed, words
from support.programs import AARCH64, TOOLS, symbols, warnings
from support.tool import PATHLINE, WORKLOADS, pathline, run

LISTS = WORKLOADS / "spe" / "lists.c"
PMU_TYPE = 8
NEOVERSE_N1 = 0x413FD0C1
BIAS = 0xAAAA_0000_0000
ADDRESS, WEIGHT = 1 << 3, 1 << 14
RETIRED, L1D_ACCESS, L1D_MISS, TLB_ACCESS, TLB_MISS = 2, 4, 8, 16, 32
MISPREDICTED, LLC_ACCESS, LLC_MISS = 128, 256, 512
OTHER, LOAD, STORE, BRANCH = b"\x48\0", b"\x49\0", b"\x49\1", b"\x4a\1"
FROM_L1D, FROM_PEER, FROM_DRAM = 0, 9, 14
TRUNCATED, PARTIAL, COLLISION = 1, 4, 8
# A timer of 25 MHz, which stood at 0 one millisecond into the clock's life.
SHIFT, MULTIPLIER, ZERO_NS = 22, 40 << 22, 10**6

# The made-up device: its PMU's type and folder, and how to compile it.
TYPE, PMU = 4711, "sys/bus/event_source/devices/arm_spe_0"
MADE_UP_PMU = [
    "-O1",
    "-g",
    "-D_GNU_SOURCE",
    "-no-pie",
    "-pthread",
    LISTS.with_name("made_up_pmu.c"),
]


def made_up_tree(core):
    """The fields lie elsewhere than the real driver's, so only reading them gets them right."""
    return {
        f"{PMU}/type": str(TYPE),
        f"{PMU}/cpumask": str(core),
        f"{PMU}/caps/min_interval": "1024",
        f"{PMU}/format/ts_enable": "config:3",
        f"{PMU}/format/jitter": "config:17",
        f"{PMU}/format/branch_filter": "config:40",
        f"{PMU}/format/load_filter": "config:41",
        f"{PMU}/format/store_filter": "config:42",
        f"{PMU}/format/event_filter": "config1:0-63",
        f"{PMU}/format/min_latency": "config2:4-15",
    }


def packet(header, payload):
    return bytes([header]) + payload.to_bytes(1 << (header >> 4 & 3), "little")


@dataclass
class Operation:
    pc: int
    time: int | None = None  # in nanoseconds, a multiple of 40
    kind: bytes = OTHER
    events: int = RETIRED
    latency: int = 5
    issue: int | None = None
    translation: int | None = None
    data: int | None = None
    source: int | None = None
    tid: int | None = None

    def packets(self, chance):
        level = (2 if self.pc >> 63 else 0) << 61
        events_header = chance.choice([0x52, 0x62, 0x72] + [0x42] * (self.events < 256))
        found = [
            packet(0xB0, 1 << 63 | level | self.pc % 2**56),
            self.kind,
            packet(events_header, self.events),
            chance.choice([b"", b"\x20"]) + packet(0x98, self.latency),
        ]
        tagged = None if self.data is None else chance.randrange(256) << 56 | self.data % 2**56
        for header, value in (
            (0x99, self.issue),
            (0x9A, self.translation),
            (0xB2, tagged),
            (chance.choice([0x43, 0x53]), self.source),
            (chance.choice([0x64, 0x65]), self.tid),
        ):
            found += [] if value is None else [packet(header, value)]
        return found

    def encode(self, chance, extra=()):
        """With its packets shuffled, and padding between some."""
        packets = [*self.packets(chance), *extra]
        chance.shuffle(packets)
        body = b"".join(part + bytes(chance.choice([0, 0, 0, 1, 11])) for part in packets)
        return body + (b"\1" if self.time is None else packet(0x71, (self.time - ZERO_NS) // 40))


def encode(operations, seed=1):
    chance = random.Random(seed)
    return b"".join(operation.encode(chance) for operation in operations)


class SpeFile(PerfFile):
    """`midrs` gives the second version of the metadata; otherwise it has the first."""

    def __init__(self, midrs=None, first_midr=NEOVERSE_N1, has_clock=True, has_timer=False):
        super().__init__("aarch64", events=((1, 0),) * has_timer + ((PMU_TYPE, 1),))
        if not has_timer:
            self.fields = IDENTIFIER | IP | TID | TIME | CPU | ADDRESS | WEIGHT  # for perf script
        self.offsets = {}
        if first_midr:
            self.features[9] = feature_text(f"0x{first_midr:016x}")
        if has_clock:
            self.records.append(framed(79, words([SHIFT, MULTIPLIER, ZERO_NS])))
        metadata = [PMU_TYPE, 1]
        if midrs:
            metadata = [2, 4, PMU_TYPE, len(midrs)]
            for cpu, midr in enumerate(midrs):
                metadata += [0x1010101010101010, cpu, 4, midr, PMU_TYPE, 1024, 0xFF]
        self.records.append(framed(70, words([4, *metadata])))

    def on_core(self, kind, body, cpu, time, pid=1, tid=1, misc=0):
        self.records.append(
            framed(kind, body + struct.pack("<IIQQQ", pid, tid, time, cpu, 1), misc)
        )

    def thread(self, pid, tid, name):
        self.add(3, words([pid, tid], "I") + name.encode().ljust(16, b"\0"), 0, pid, tid)

    def switch(self, cpu, time, before, after):
        """Between two pairs of pid and tid."""
        self.on_core(15, words(after, "I"), cpu, time, *before, misc=1 << 13)
        self.on_core(15, words(before, "I"), cpu, time, *after)

    def piece(self, cpu, data, flags=0, tid=2**32 - 1, time=None):
        offset = self.offsets.get((cpu, tid), 0)
        self.offsets[cpu, tid] = offset + len(data)
        self.on_core(11, words([offset, len(data), flags]), cpu % 2**32, self._time(time))
        padded = data + bytes(-len(data) % 8)
        place = [tid if cpu < 0 else cpu, tid, cpu % 2**32, 0]
        self.records.append(
            framed(71, words([len(padded), offset, 0]) + words(place, "I")) + padded
        )


def doubts(report):
    """The count in each of SPE's warnings, by its kind."""
    found = {kind: text for kind, text in warnings(report).items() if kind.startswith("spe-")}
    return {kind: int(re.search(r"\((\d+) \w+\)$", text)[1]) for kind, text in found.items()}


def dumped(report):
    """Time, core, thread, image, address, data address and latency of each stored operation."""
    lines = run(TOOLS / "dump_operations", report).stdout.splitlines()
    return [tuple(w if i == 3 else int(w) for i, w in enumerate(line.split())) for line in lines]


def follow(capture, name, first, rest, source):
    """Plays the recorder of the file `name`, and writes `rest` once `source` shows samples.

    Returns the report of the analysis that followed it.
    """
    live = capture.with_name("live.plr")

    def has_samples():
        done = pathline("report", live, "--view", "summary", "--format", "json", status=None)
        found = json.loads(done.stdout)["rows"] if done.returncode == 0 else []
        return any(row["samples"] for row in found if row["source"] == source)

    with (capture / name).open("wb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(first)
        file.flush()
        with running(PATHLINE, "analyze", capture, "--follow", "-o", live) as analysis:
            wait_until(has_samples)
            file.write(rest)
            file.close()
            finish(analysis)
    return live


class Lists:
    """lists.c, built for AArch64, and where its instructions and variables are loaded."""

    def __init__(self, folder):
        self.program = folder / "lists"
        run(AARCH64, "-O1", "-g", "-Wl,--build-id", "-o", self.program, LISTS)
        self.symbols = symbols(self.program)
        self.known = {}
        self.listing = run("llvm-objdump", "-dl", "--no-show-raw-insn", self.program).stdout

    def line(self, mark):
        lines = LISTS.read_text().splitlines()
        return next(n for n, text in enumerate(lines, 1) if f"/* line: {mark} */" in text)

    def pc(self, mark, mnemonic):
        """The last such instruction of a marked line."""
        if mark not in self.known:
            blocks = re.findall(rf"lists\.c:{self.line(mark)}\n((?: +\w+:.*\n)+)", self.listing)
            self.known[mark] = int(re.findall(rf"(\w+):\s+{mnemonic}", "".join(blocks))[-1], 16)
        return BIAS + self.known[mark]

    def variable(self, name):
        return BIAS + self.symbols[name][0]

    def start(self, **options):
        """A file in which process 7 has loaded the program, and has the threads 7 and 8."""
        file = SpeFile(**options)
        file.name(7, "lists")
        file.thread(7, 8, "consumer")
        file.load(self.program, BIAS, pid=7)
        return file

    def walk(self, chance, step):
        """The inlined load runs most often, but the other one misses, more as time goes on."""
        node = self.variable("pool") + 16 * chance.randrange(4096)
        hit = RETIRED | L1D_ACCESS | TLB_ACCESS
        load = {"kind": LOAD, "issue": 2, "translation": 1}
        choice = chance.randrange(10)
        if choice < 5:
            pc = self.pc("inlined load", "ldr")
            return Operation(pc, events=hit, data=node + 8, source=FROM_L1D, **load)
        if choice < 7:
            events = chance.choice([RETIRED] * 8 + [RETIRED | MISPREDICTED, 0])
            return Operation(self.pc("branch", "cbn?z"), kind=BRANCH, events=events, issue=1)
        operation = Operation(self.pc("missing load", "ldr"), data=node, **load)
        operation.events, operation.source = hit, FROM_L1D
        if chance.random() < 0.3 + step / 4000:
            operation.events |= L1D_MISS | LLC_ACCESS | LLC_MISS | TLB_MISS * (step % 5 == 0)
            operation.latency, operation.source = chance.randrange(150, 700), FROM_DRAM
        return operation

    def share(self, chance, cpu):
        """Each thread stores to a counter of its own, and both to the tickets."""
        store = {"kind": STORE, "events": RETIRED | L1D_ACCESS, "latency": 9}
        if chance.randrange(4) == 0:
            store |= {"events": RETIRED | L1D_ACCESS | L1D_MISS, "latency": 90}
        if chance.randrange(3) == 0:
            return Operation(self.pc("ticket", "str"), data=self.variable("tickets"), **store)
        mark = "consumer's store" if cpu else "producer's store"
        return Operation(self.pc(mark, "str"), data=self.variable("statistics") + 8 * cpu, **store)

    def story(self):
        """The operations of two cores over a second: thread 7 on the first, and 8 on the second."""
        chance = random.Random(9)
        cores = [[], []]
        for step in range(2000):
            for cpu, operations in enumerate(cores):
                shares = step % 5 == 4
                operations.append(self.share(chance, cpu) if shares else self.walk(chance, step))
                operations[-1].time = 2 * 10**9 + step * 500_000 + cpu * 40
                operations[-1].tid = 7 + cpu
        return cores

    def write_story(self, path, has_timer=False):
        file = self.start(has_timer=has_timer)
        for step in range(200 * has_timer):
            file.sample(self.pc("branch", "cbn?z"), 7, time=2 * 10**9 + step * 5_000_000)
        for cpu, operations in enumerate(self.story()):
            file.piece(cpu, encode(operations))
        return file.write(path)


if __name__ == "__main__":
    Lists(Path(sys.argv[1])).write_story(Path(sys.argv[1]) / "synthetic-spe.data", True)
