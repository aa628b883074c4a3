"""Writes made-up .apc captures, frame by frame, as gatord's protocol has them."""

import struct
from xml.sax.saxutils import quoteattr

MS = 1_000_000
SECOND = 1000 * MS
ZERO = 500 * SECOND  # the raw clock at the start
WALL = 1_700_000_000 * SECOND
CANARY = b"1\n2\r\n3\r4\n\r5"
TIMER_KEY, SWITCH_KEY = 0x7FFFFFFE, 0x7FFFFFFF
IP, TID, TIME, READ, CHAIN, ID, PERIOD, RAW = 1, 2, 4, 0x10, 0x20, 0x40, 0x100, 0x400
REGISTERS, IDENTIFIER = 0x1000, 0x10000
INHERIT, SAMPLE_ID_ALL, USE_CLOCK_ID = 1 << 1, 1 << 18, 1 << 25
KERNEL_MODE, USER_MODE = 1, 2
KERNEL_MARK, USER_MARK = 2**64 - 128, 2**64 - 512
KERNEL = 0xFFFF800008000000
KALLSYMS = "".join(
    f"{KERNEL + 0x1000 * number:016x} T {name}\n"
    for number, name in enumerate(["_stext", "copy_page", "clear_page", "_etext"])
)
COPY_PAGE, CLEAR_PAGE = KERNEL + 0x1010, KERNEL + 0x2010


def packed(*numbers):
    """Signed LEB128. Unsigned numbers travel through their signed form."""
    result = bytearray()
    for number in numbers:
        number -= (number >= 2**63) << 64
        while not -64 <= number < 64:
            result.append(number & 0x7F | 0x80)
            number >>= 7
        result.append(number & 0x7F)
    return bytes(result)


def counted(data):
    data = data.encode() if isinstance(data, str) else data
    return packed(len(data)) + data


def terminated(text):
    return text.encode() + b"\0"


def summary(protocol=950, machine="aarch64", release="6.1.0", cores=(), **attributes):
    clocks = [WALL, ZERO, ZERO] + [ZERO] * (protocol >= 910)
    pairs = {"uname": f"Linux board {release} #1 SMP {machine} GNU/Linux", "PAGESIZE": "4096"}
    pairs.update(attributes)
    body = b"".join(counted(name) + counted(value) for name, value in pairs.items())
    names = b"".join(packed(3, core, kind) + counted("core") for core, kind in enumerate(cores))
    return packed(1, 1) + counted(CANARY) + packed(*clocks) + body + counted("") + names


def attributes(*messages):
    return packed(11, 0) + b"".join(messages)


def thread(pid, tid, name):
    return packed(5, pid, tid) + terminated("") + terminated(name)


def maps(pid, start, size, offset, path):
    line = f"{start:x}-{start + size:x} r-xp {offset:08x} 08:01 12    {path}\n"
    return packed(4, pid, pid) + terminated(line)


def kallsyms(text=KALLSYMS):
    return packed(9) + terminated(text)


def trace_format(name, number, *fields):
    """Each field is (declaration, offset, size)."""
    lines = [f"name: {name}", f"ID: {number}", "format:"]
    for declaration, offset, size in [("int common_pid", 4, 4), *fields]:
        signed = int(not declaration.startswith(("u", "__")))
        lines.append(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};")
    return packed(3) + terminated("\n".join(lines) + "\n")


class Event:
    """A perf event. Its id is its key, so one id serves all cores unless `ids` are given."""

    def __init__(self, key, kind=1, config=0, period=MS, fields=IP | TID | TIME, **more):
        self.key, self.kind, self.config, self.period = key, kind, config, period
        self.fields = fields | more.get("identity", IDENTIFIER)
        self.flags = more.get("flags", SAMPLE_ID_ALL | USE_CLOCK_ID)
        self.read_format = more.get("read_format", 4)
        self.registers = more.get("registers", 0)
        self.ids = more.get("ids", [key])

    def attribute(self):
        head = (self.kind, 112, self.config, self.period, self.fields, self.read_format, self.flags)
        layout = struct.pack("<II5Q32xQ4xi16x", *head, self.registers, 4)
        return packed(1) + layout + packed(self.key)

    def describe(self):
        pairs = b"".join(packed(number, self.key) for number in self.ids)
        return self.attribute() + packed(2, len(self.ids)) + pairs

    def sample(self, time, tid=100, ip=COPY_PAGE, pid=None, **more):
        """`time` counts from the start. `read`, `chain` and `registers` are lists of words."""
        identity = more.get("id", self.key)
        chain, raw = more.get("chain", []), more.get("raw", b"")
        raw += bytes(-(len(raw) + 4) % 8)
        parts = {
            IDENTIFIER: words(identity),
            IP: words(ip),
            TID: struct.pack("<II", tid if pid is None else pid, tid),
            TIME: words(ZERO + time),
            ID: words(identity),
            PERIOD: words(self.period),
            READ: words(*more.get("read", [])),
            CHAIN: words(len(chain), *chain),
            RAW: struct.pack("<I", len(raw)) + raw,
            REGISTERS: words(2, *more.get("registers", [])),
        }
        body = b"".join(part for field, part in parts.items() if self.fields & field)
        return record(9, body, KERNEL_MODE if ip >= 2**63 else USER_MODE)

    def side_band(self, kind, time, tid, body=b"", misc=USER_MODE, pid=None):
        ids = struct.pack("<II", tid if pid is None else pid, tid)
        return record(kind, body + bytes(-len(body) % 8) + ids + words(ZERO + time, self.key), misc)

    def name(self, time, tid, name, is_exec=False):
        body = struct.pack("<II", tid, tid) + terminated(name)
        return self.side_band(3, time, tid, body, USER_MODE | is_exec << 13)


def words(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def record(kind, body, misc):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def data(cpu, *records, protocol=950):
    block = packed(*(word for (word,) in struct.iter_unpack("<Q", b"".join(records))))
    return packed(12, cpu) + (struct.pack("<I", len(block)) if protocol > 20 else b"") + block


def polled(time, *pairs, core=0):
    """Keys and values, one after another."""
    return packed(5, core, 0, time, *pairs)


def external(channel, contents):
    return packed(10, channel) + contents


def element(tag, *children, **values):
    listed = "".join(f" {k.rstrip('_')}={quoteattr(str(v))}" for k, v in values.items())
    return f"<{tag}{listed}>{''.join(children)}</{tag}>" if children else f"<{tag}{listed}/>"


def document(text):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def captured(*counters, protocol=950, rate=1000):
    """Each counter is an element, or (key, name)."""
    listed = [
        entry if isinstance(entry, str) else element("counter", key=hex(entry[0]), type=entry[1])
        for entry in counters
    ]
    target = element("target", name="board", cores=2, sample_rate=rate)
    counters = element("counters", *listed)
    return document(element("captured", target, counters, version=1, protocol=protocol))


def events(*entries):
    return document(element("events", element("category", *entries, name="Made up")))


def framed(frames):
    return b"".join(struct.pack("<I", len(frame)) + frame for frame in frames)


def write(folder, frames, **documents):
    """Each keyword is an XML file, or None to leave out one of the usual two."""
    folder.mkdir(exist_ok=True)
    (folder / "0000000000").write_bytes(framed(frames))
    for name, text in {"captured": captured(), "events": events(), **documents}.items():
        if text is not None:
            (folder / f"{name}.xml").write_text(text)
    return folder


TIMER = Event(TIMER_KEY)


def beginning(*more, **options):
    """The frames before any event: the timer, kernel symbols and the process "app", 100."""
    described = attributes(TIMER.describe(), kallsyms(), thread(100, 100, "app"), *more)
    return [described, summary(**options)]


def busy(start, count, timer=TIMER):
    """A frame of samples a millisecond apart: three in copy_page to each in clear_page."""
    places = [CLEAR_PAGE, COPY_PAGE, COPY_PAGE, COPY_PAGE]
    return data(0, *(timer.sample(start + n * MS, ip=places[n % 4]) for n in range(count)))
