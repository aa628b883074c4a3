"""Writes made-up .plc captures, as docs/capture-format.md has them."""

import struct
import zlib

from support.perf_file import PerfFile, framed, words
from support.tool import run

HELLO, SETTINGS, TARGET, EVENT, COUNTER, STARTED, RECORDS, FILE, MODULE, WARNING, END = range(1, 12)
READING, ANNOTATION, SPE_PIECE, TIMER_READING = range(0x504C0001, 0x504C0005)
HOLD = 0x504C0007
NONE = 2**32 - 1
START_NS = 10**9
ON_TIMER, ON_EVENT, ON_LEAVING_CORE, ON_OPERATIONS = range(4)


def uleb(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + uleb(number >> 7)


def payload(*fields):
    """Each is a number, a text, a list of texts or bytes."""

    def encoded(field):
        if isinstance(field, int):
            return field.to_bytes(8, "little").rstrip(b"\0")
        if isinstance(field, float):
            return struct.pack("<d", field)
        if isinstance(field, list):
            return b"".join(map(encoded, field))
        return field.encode() + b"\0" if isinstance(field, str) else field

    values = enumerate(map(encoded, fields), 1)
    return b"".join(uleb(tag) + uleb(len(value)) + value for tag, value in values if value)


def sealed(kind, body, packing=0, unpacked_size=None):
    size = len(body) if unpacked_size is None else unpacked_size
    header = b"PLCK" + struct.pack("<HHII", kind, packing, len(body), size)
    return header + struct.pack("<I", zlib.crc32(header + body)) + body


def zstd(data, *options):
    return run("zstd", "-c", *options, input=data, text=False).stdout


class MadeCapture(PerfFile):
    """Takes records as a PerfFile does. Each of `sources` is its name and what it samples on."""

    def __init__(self, arch="x86_64", sources=(("timer", ON_TIMER),), cores=2, **options):
        super().__init__(arch, events=[(1, n) for n in range(len(sources))], **options)
        listed = [f"{n} {n // 2} 1024 1800000 0x413fd0c1" for n in range(min(cores, 8))]
        self.notes = [
            (HELLO, payload(1, "made up")),
            (TARGET, payload(arch, "board", "1.2.3", b"", cores, 4096, listed)),
            *(
                (EVENT, payload(self._attr(*event), *source))
                for event, source in zip(self.events, sources, strict=True)
            ),
            (STARTED, payload(START_NS, 1_700_000_000 * 10**9, 1)),
        ]

    def describe_counter(self, name, is_level=False):
        self.notes.append((COUNTER, payload(name, name, "", int(is_level), 1.0)))

    def reading(self, counter, value, cpu=NONE, time=None):
        place = words([counter, cpu, NONE, NONE], "I")
        self.records.append(framed(READING, place + struct.pack("<Qq", self._time(time), value)))

    def annotate(self, data, stream=1, pid=1):
        head = words([stream, len(data), pid, 0], "I") + words([0])
        self.records.append(framed(ANNOTATION, head + data + bytes(-len(data) % 8)))

    def chunks(self, groups=None):
        """(kind, payload) of each. `groups` has, for each chunk of records, the time before which
        no later one has a record, and its records."""
        groups = [(0, self.records)] if groups is None else groups
        records = [(RECORDS, words([until]) + b"".join(part)) for until, part in groups]
        return [*self.notes, *records, (END, payload(self.now + 1000 - START_NS))]

    def write(self, path, chunks=None):
        """`chunks` are sealed ones, to write instead of its own."""
        path.mkdir()
        chunks = [sealed(*chunk) for chunk in self.chunks()] if chunks is None else chunks
        (path / "stream").write_bytes(b"".join(chunks))
        return path
