"""Speaks Streamline's annotation protocol, as docs/annotation-format.md has it.

Run as a program, it stands in for an instrumented one: it evaluates each line of its input, and
answers with the result.
"""

import os
import socket
import struct
import sys
import time

RED = b"\xff\0\0\x1b"
AUTOMATIC = bytes(4)


def packed(value):
    """Signed LEB128."""
    result = bytearray()
    while not -64 <= value < 64:
        result.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*result, value & 0x7F])


def message(kind, *fields):
    """Numbers are packed, texts are encoded, and bytes are left as they are."""
    parts = [packed(f) if isinstance(f, int) else f for f in fields]
    payload = b"".join(p.encode() if isinstance(p, str) else p for p in parts)
    return struct.pack("<BI", kind, len(payload)) + payload


def counter(number, title, name, kind, *, divisor=1, unit="", activities=()):
    """The kind is 1 for delta, 2 for absolute and 3 for activity."""
    head = (number, 0, kind, 1, divisor, 1, 1, 0, 0, 0, len(activities), 1, AUTOMATIC)
    listed = b"".join(activity.encode() + b"\0" + RED for activity in activities)
    return message(8, *head, listed, f"{title}\0{name}\0{unit}\0")


def now():
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)


def connect(name):
    link = socket.socket(socket.AF_UNIX)
    link.connect(f"\0{name}")
    return link


def stream(*messages, version=5, pid=None):
    """Connects as the main thread, and sends."""
    link = connect("streamline-annotate")
    numbers = struct.pack("<IIB", os.getpid(), pid or os.getpid(), 0)
    link.sendall(b"ANNOTATE %d\n" % version + numbers + b"".join(messages))
    return link


def say(text):
    """Sends a marker, and waits until the stream has been read or refused."""
    try:
        link = stream(message(6, now(), text))
        link.shutdown(socket.SHUT_WR)
        link.recv(1)
    except ConnectionError:
        pass


def main():
    names = dict(globals())
    print("ready", flush=True)
    for line in sys.stdin:
        print(repr(eval(line, names)), flush=True)


if __name__ == "__main__":
    main()
