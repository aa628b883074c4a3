"""Writes synthetic perf.data files, for cases that no recorder at hand can be made to produce."""

import struct

from support.programs import build_id, code_segment

IP, TID, TIME, CALLCHAIN, CPU, PERIOD, REGS, STACK, IDENTIFIER = (
    1 << bit for bit in (0, 1, 2, 5, 7, 8, 12, 13, 16)
)
KERNEL, USER = 1, 2
CHAIN_KERNEL, CHAIN_USER = 2**64 - 128, 2**64 - 512
ANYONE = 2**32 - 1
SAMPLE_ID_ALL, EXCLUDE_USER_CHAIN = 1 << 18, 1 << 22


def padded(text, step=8):
    data = text if isinstance(text, bytes) else str(text).encode()
    return data + bytes(step - len(data) % step)


def words(values, code="Q"):
    return struct.pack(f"<{len(values)}{code}", *values)


def framed(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def feature_text(text):
    return struct.pack("<I", len(padded(text))) + padded(text)


class PerfFile:
    """Each record is a microsecond after the one before, unless it is given a time."""

    def __init__(self, arch="x86_64", chains=False, registers=0, events=((1, 0),), attr_size=128):
        self.fields = IDENTIFIER | IP | TID | TIME | CPU | PERIOD
        self.fields |= (CALLCHAIN if chains else 0) | (REGS | STACK if registers else 0)
        self.registers = registers
        self.events = events
        self.attr_size = attr_size
        self.records = []
        self.now = 10**9
        self.features = {3: feature_text("board"), 4: feature_text("1.2.3"), 6: feature_text(arch)}

    def _time(self, time):
        self.now += 1000
        return self.now if time is None else time

    def add(self, kind, body, misc=0, pid=1, tid=None, time=None):
        trailer = struct.pack("<IIQQQ", pid, tid or pid, self._time(time), 0, 1)
        self.records.append(framed(kind, body + trailer, misc))

    def end_round(self):
        self.records.append(framed(68, b""))

    def name(self, pid, name, is_exec=False, time=None):
        self.add(3, words([pid, pid], "I") + padded(name), is_exec << 13, pid, time=time)

    def fork(self, pid, parent, is_synthetic=False):
        body = words([pid, parent, pid, parent], "I") + words([self.now])
        self.add(7, body, is_synthetic << 13, pid)

    def exit(self, pid):
        self.add(4, words([pid, 0, pid, 0], "I") + words([self.now]), 0, pid)

    def lose(self, count):
        self.add(2, words([1, count]))

    def map(self, path, address, size, offset=0, pid=1, time=None):
        body = words([pid, pid], "I") + words([address, size, offset]) + padded(path)
        self.add(1, body, KERNEL if pid == ANYONE else USER, pid, time=time)

    def note_build_id(self, path, identity, mode=USER):
        data = bytes.fromhex(identity)
        body = words([ANYONE], "I") + data.ljust(20, b"\0") + words([len(data)], "I") + padded(path)
        self.features[2] = self.features.get(2, b"") + framed(0, body, mode | 1 << 15)

    def load(self, program, bias, path=None, page=4096, pid=1, has_id=True, time=None):
        """Maps a program's code as the kernel would."""
        code = code_segment(program)
        slack = code.address % page
        size = -(-(code.size + slack) // page) * page
        path = path or f"/opt/{program.name}"
        self.map(path, bias + code.address - slack, size, code.offset - slack, pid, time)
        if has_id:
            self.note_build_id(path, build_id(program))

    def sample(self, ip, pid=1, mode=USER, chain=(), state=None, event=0, time=None):
        """`state` is the word size, the values of the registers and the stack's bytes."""
        body = words([event + 1, ip]) + words([pid, pid], "I") + words([self._time(time), 0, 1000])
        if self.fields & CALLCHAIN:
            body += words([len(chain), *chain])
        if self.registers:
            word_size, values, stack = state
            stack = padded(stack)
            body += words([word_size // 4, *values, len(stack)]) + stack + words([len(stack)])
        self.records.append(framed(9, body, mode))

    def _attr(self, kind, config):
        data = struct.pack(
            "<IIQQQQQ", kind, self.attr_size, config, 1000, self.fields, 0, SAMPLE_ID_ALL
        )
        data += bytes(32) + struct.pack("<QI", self.registers, 8192)
        return data.ljust(self.attr_size, b"\0")[: self.attr_size]

    def piped(self):
        head = [framed(64, self._attr(*e) + words([i + 1])) for i, e in enumerate(self.events)]
        head += [framed(80, words([n]) + body) for n, body in self.features.items()]
        return b"PERFILE2" + words([16]) + b"".join(head + self.records)

    def seekable(self):
        ids = words([i + 1 for i in range(len(self.events))])
        attrs = b"".join(
            self._attr(*e) + words([104 + 8 * i, 8]) for i, e in enumerate(self.events)
        )
        data = b"".join(self.records)
        data_at = 104 + len(ids) + len(attrs)
        table, bodies = b"", b""
        for _, body in sorted(self.features.items()):
            table += words([data_at + len(data) + 16 * len(self.features) + len(bodies), len(body)])
            bodies += body
        header = words(
            [104, self.attr_size + 16, 104 + len(ids), len(attrs), data_at, len(data), 0, 0]
        )
        bits = sum(1 << n for n in self.features).to_bytes(32, "little")
        return b"PERFILE2" + header + bits + ids + attrs + data + table + bodies

    def write(self, path):
        path.write_bytes(self.seekable())
        return path
