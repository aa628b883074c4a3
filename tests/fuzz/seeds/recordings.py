"""Captures and perf.data files, which tell one story on each architecture."""

import struct

from support import apc, spe
from support import made_capture as made
from support.made_capture import MadeCapture, payload
from support.perf_file import (
    ANYONE,
    CHAIN_KERNEL,
    CHAIN_USER,
    KERNEL,
    PerfFile,
    feature_text,
    framed,
    padded,
    words,
)
from support.programs import symbols

from seeds import images, streams
from seeds.parts import joined

RAW = 1 << 10
BIAS, STACK_POINTER, JIT_CODE = 0x400000, 0x7000, 0x900000
# The compiler, the mask of registers, the size of a word, and the indexes of sp and pc in the mask.
MACHINES = {
    "x86_64": (images.X86_64, 0x1FF, 8, 7, 8),
    "aarch64": (images.AARCH64, 2**33 - 1, 8, 31, 32),
    "armv7l": (images.ARM, 0xFFFF, 4, 13, 15),
}


def tell(file, places=(BIAS + 0x10, BIAS + 0x20), arch=None):
    """Two processes with samples, switches and losses."""
    file.name(100, "app")
    file.map("//anon", JIT_CODE, 0x1000, pid=100)
    place = words([100, 100], "I") + words([0x7FFF0000, 0x1000, 0, 0, 5, 0]) + words([5, 2], "I")
    file.add(10, place + padded("[vdso]"), 2, 100)
    file.fork(101, 100)
    for number, address in enumerate([*places, JIT_CODE + 4]):
        state = None
        if arch:
            _, mask, size, sp, pc = MACHINES[arch]
            values = [places[0]] * mask.bit_count()
            values[sp], values[pc] = STACK_POINTER, address
            state = size, values, words([places[-1]] * 6, "Q" if size == 8 else "I")
        file.add(14, b"", 0, 100)
        file.sample(address, 100 + number % 2, chain=[CHAIN_USER, address, places[0]], state=state)
        file.add(14, b"", 1 << 13 | number % 2 << 14, 100)
    chain = [CHAIN_KERNEL, apc.COPY_PAGE, CHAIN_USER, places[0]]
    file.sample(apc.COPY_PAGE, 100, KERNEL, chain, state, event=len(file.events) - 1)
    file.lose(3)
    for throttle in (5, 6):
        file.add(throttle, words([file.now, 1, 1]))
    file.add(17, words([apc.KERNEL - 4096]) + struct.pack("<IHH", 64, 1, 0) + padded("bpf_prog"))
    file.name(101, "other", is_exec=True)
    file.exit(101)
    return file


def tell_with_image(kind, folder, arch):
    """Returns the recording and its image."""
    compiler, mask, *_ = MACHINES[arch]
    image = images.build(folder, *compiler, "-g1")
    found = symbols(folder / "sample")
    file = kind(arch, registers=mask)
    file.load(folder / "sample", BIAS, pid=100)
    return tell(file, [BIAS + found[name][0] + 12 for name in ("varies", "large")], arch), image


def with_chains(kind, **options):
    file = kind(chains=True, **options)
    file.map("/opt/app", BIAS, 0x1000, pid=100)
    return tell(file)


def spe_file():
    file = spe.SpeFile(midrs=[spe.NEOVERSE_N1] * 2)
    file.thread(100, 100, "app")
    file.map("/opt/app", BIAS, 0x2000, pid=100)
    file.switch(0, 10**6, (0, 0), (100, 100))
    file.on_core(12, words([100, 101], "I"), 1, 10**6)
    for cpu in (0, 1):
        file.piece(cpu, spe.encode(streams.operations() * 2, cpu), spe.TRUNCATED * cpu)
    return file


def simpleperf_file():
    file = with_chains(PerfFile)
    listed = struct.pack("<IQIQI", 1, 0, 1, 0x10, 32) + b"work\0" + words([0])
    entry = b"/opt/app\0" + listed
    file.features[128] = words([len(entry)], "I") + entry
    file.features[129] = b"simpleperf_version\0" b"1\0" b"event_type_info\0" b"cpu-clock,1,0\0"
    text = apc.KALLSYMS.encode()
    body = words([len(text)], "I") + padded(text)
    file.records.insert(0, struct.pack("<IHH", 32769, 0, 8 + len(body)) + body)
    return file


def for_perf_data(folder):
    file = with_chains(PerfFile, events=((1, 0), (0, 0)))
    file.map("[kernel.kallsyms]_text", apc.KERNEL, 0x4000, apc.KERNEL, ANYONE)
    file.map("/lib/modules/fan.ko", apc.KERNEL - 0x10000, 0x1000, 0, ANYONE)
    file.end_round()
    file.note_build_id("/opt/app", "ab" * 20)
    file.features[7] = words([2, 2], "I")
    file.features[11] = words([2], "I") + feature_text("perf") + feature_text("record")
    described = file._attr(1, 0) + words([1], "I") + feature_text("cpu-clock:u") + words([1])
    file.features[12] = words([1, file.attr_size], "I") + described
    file.features[23] = words([1]) + words([1, 1], "I") + words([10**18, 10**9])
    file.records.append(framed(78, words([2, 2]) + padded("cycles")))
    yield from (file.seekable(), file.piped())
    records, file.records = file.records, []
    yield joined(file.piped(), b"".join(records))
    yield from (spe_file().seekable(), spe_file().piped(), simpleperf_file().seekable())
    for arch in MACHINES:
        file, image = tell_with_image(PerfFile, folder, arch)
        yield joined(file.seekable(), b"", image)


def part(kind, body, packing=0):
    """A chunk, as support/sealing.h takes it."""
    return struct.pack("<HB", kind, packing) + body


def add_wakeup(capture):
    """Thread 102 wakes thread 100, which has blocked."""
    fields, capture.fields = capture.fields, capture.fields | RAW
    capture.notes.insert(-1, (made.EVENT, payload(capture._attr(2, 1), "wakeups", 1, 0, 8)))
    capture.fields = fields
    capture.add(14, b"", 1 << 13, 100)
    capture.sample(BIAS, 102, chain=[CHAIN_USER, BIAS], event=len(capture.events))
    capture.records[-1] = framed(9, capture.records[-1][8:] + words([12, 0, 0, 100], "I"), 2)
    for misc in (0, 1 << 13):
        capture.add(14, b"", misc, 100)


def full_capture():
    sources = [("timer", made.ON_TIMER), ("off-cpu", made.ON_LEAVING_CORE)]
    capture = with_chains(MadeCapture, sources=sources)
    add_wakeup(capture)
    capture.describe_counter("cycles")
    capture.describe_counter("memory", is_level=True)
    for number in range(6):
        capture.reading(number % 2, number * 10, cpu=0)
    for is_held in (1, 0):
        capture.records.append(framed(made.HOLD, words([100, is_held], "I") + words([capture.now])))
        capture.now += 5000
    capture.add(14, b"", 0, 100)
    capture.annotate(streams.ring_stream(made.START_NS + 2000), 1, 100)
    messages = streams.streamline_messages(made.START_NS + 4000)
    capture.annotate(streams.GREETING + b"".join(messages), 2, 100)
    module = payload("fan", apc.KERNEL - 0x10000, 0x1000, 0, b"\1" * 20, ["ffff000000001000 .text"])
    capture.notes += [
        (made.SETTINGS, payload(0, 0, 1000, 1, 8192, 0, 0, 0, b"", ["app", "-v"])),
        (made.FILE, payload(2, "/proc/kallsyms", b"", 0, 0, 0, "kallsyms")),
        (made.FILE, payload(1, "/tmp/perf-100.map", b"", 0, 100, 0, "jit")),
        (made.FILE, payload(0, "/opt/app", b"\2" * 20, 5, 0, 4096)),
        (made.MODULE, module),
        (made.WARNING, payload(0, "something", "a remedy")),
    ]
    return capture


def spe_capture():
    capture = MadeCapture("aarch64", [("spe", made.ON_OPERATIONS)])
    capture.name(100, "app")
    capture.map("/opt/app", BIAS, 0x2000, pid=100)
    capture.records.append(framed(made.TIMER_READING, words([made.START_NS, 0, 25_000_000])))
    for cpu in (0, 1):
        data = spe.encode(streams.operations(), cpu)
        head = words([cpu, len(data)], "I") + words([0, made.START_NS + 10**7])
        capture.records.append(framed(made.SPE_PIECE, head + padded(data)))
    return capture


def for_capture(folder):
    def seed(capture, image=b"", packing=0):
        parts = (part(k, body, packing * (k == made.RECORDS)) for k, body in capture.chunks())
        return joined(image, apc.KALLSYMS, f"{JIT_CODE:x} 40 compiled\n", *parts)

    yield from (seed(full_capture(), packing=packing) for packing in range(3))
    yield seed(with_chains(MadeCapture))
    yield seed(spe_capture())
    *start, records, end = (made.sealed(*chunk) for chunk in with_chains(MadeCapture).chunks())
    yield joined(b"", b"", b"", part(0, b"".join([*start, records[:-9], records, end])))
    for arch in MACHINES:
        yield seed(*tell_with_image(MadeCapture, folder, arch))


def for_request(_):
    counters = b"[queue]\nfile = /run/status\nkey = depth\n"
    events = ["cycles@1000", "spe/loads,min-latency=20@4096"]
    for scope, pids, command in ((0, b"", ["app", "-v"]), (1, words([7, 8], "I"), [])):
        numbers = (scope, 0, 1000, 1, 8192, 10**9, 1 << 20, 1)
        settings = payload(*numbers, pids, command, "/srv", ["A=b"], "me", b"", events, counters)
        request = part(256, payload(1, 0, 7, "token", settings))
        yield joined(part(0, b"STREAMLINE\n"), request, part(262, payload("copy", 1)))
    yield joined(part(0, made.sealed(258, b"")), part(257, b""))
