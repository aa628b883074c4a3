"""A stand-in for an agent on loopback, which only lists the counters of a made-up board.

    python3 -m support.listing_agent

The board has two kinds of core, with different numbers of slots, and SPE. It prints its address.
"""

import contextlib
import socket

from support.capture import END, HELLO, chunk

COUNTER = 5
COUNTERS = [
    ("cycles", "Cycles", "CPU", 2),
    ("instructions", "Instructions", "CPU", 2),
    ("branches", "Branches", "CPU", 2),
    ("branch-misses", "Mispredicted branches", "CPU", 2),
    ("little/l1d_cache_refill", "L1 data cache refill", "CPU little", 2),
    ("big/l1d_cache_refill", "L1 data cache refill", "CPU big", 4),
    ("spe", "Arm Statistical Profiling Extension", "Arm SPE", 0),
]


def listed(name, title, group, slots):
    name, title, unit, group = (f"{text}\0".encode() for text in (name, title, "events", group))
    return chunk(COUNTER, name, title, unit, b"", b"", group, b"\x01", bytes([slots]))


def serve():
    answer = chunk(HELLO, b"\x01") + b"".join(listed(*row) for row in COUNTERS) + chunk(END)
    with socket.create_server(("127.0.0.1", 0)) as server:
        print(f"127.0.0.1:{server.getsockname()[1]}", flush=True)
        while True:
            with contextlib.suppress(OSError), server.accept()[0] as host:
                host.sendall(answer)
                while host.recv(4096):
                    pass


if __name__ == "__main__":
    serve()
