"""What programs and hardware send."""

import struct

from support import spe
from support.streamline_annotations import RED, counter, message

from seeds.parts import joined

GREETING = b"ANNOTATE 5\n" + struct.pack("<IIB", 100, 100, 0)


def operations(start=2_000_000):
    return [
        spe.Operation(0x401000, start, spe.LOAD, 0x10E, 90, 4, 2, 0x5000, spe.FROM_DRAM, 100),
        spe.Operation(0x401004, start + 400, spe.STORE, data=0x5008, tid=101),
        spe.Operation(2**64 - 4096, start + 800, spe.BRANCH, spe.RETIRED | spe.MISPREDICTED),
        spe.Operation(0x401008),
    ]


def for_spe(_):
    for options in (0x00, 0x53, 0xB7):
        yield bytes([options]) + joined(*(spe.encode(operations(), seed) for seed in range(4)))


def streamline_messages(time):
    return [
        message(4, time, 2, "group"),
        message(3, time, 1, 2, "channel"),
        message(1, time, 1, "frame 1"),
        message(2, time + 900, 1, RED, "frame 2"),
        message(5, time, "picture\0", b"GIF89a"),
        message(6, time, "mark"),
        message(7, time, RED, "red mark"),
        counter(1, "Queue", "depth", 2, divisor=10, unit="B"),
        counter(2, "Engine", "state", 3, activities=["run", "wait"]),
        message(9, time, 0, 1, 55),
        message(10, time, 0, 2, 1),
        message(13, 1, "map"),
        message(11, 1, 1, -1, "track"),
        message(12, 1, 1, 1, time, 500, RED, -1, 0, "job"),
        message(14, 1, 2, 1, time, RED, "next"),
        message(15, 1, 2, time, 1, 1, 1),
        message(16, 1, 2, time + 800),
    ]


def ring_message(kind, time, value, name, text, tid=100):
    texts = f"{name}\0{text}\0".encode()
    texts += bytes(-len(texts) % 8)
    return struct.pack("<HBBIQq", 24 + len(texts), kind, 0, tid, time, value) + texts


def ring_stream(time):
    kinds = (1, 1, 2, 3, 4, 5, 2)
    messages = (ring_message(k, time + 100 * n, 7, "work", "step") for n, k in enumerate(kinds))
    return b"PATHLINE 1\n" + b"".join(messages)


DRIVER_STREAM = (
    b"\x1c\x06\x07\0\0\0\x06\0\x1b\x01\x02\x03go"
    b"\x1c\x07\x07\0\0\0\x02\0\0\0\x04\0disk"
    b"\x1c\x04\x01\0p\x02\0\0\0BM"
    b"\x1c\x05\0\0"
)


def for_annotations(_):
    yield b"\0" + GREETING + b"".join(streamline_messages(1000))
    for single in streamline_messages(1000):
        yield b"\3" + GREETING + single
    yield b"\7" + ring_stream(1000)
    yield b"\x82" + DRIVER_STREAM
