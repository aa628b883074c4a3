"""Stand-ins for gatord on loopback. `python3 -m support.gatord` runs one and prints its port."""

import contextlib
import itertools
import json
import re
import select
import socket
import struct
import sys
import threading
from xml.etree import ElementTree

from support import apc
from support.apc import element

REQUEST, DELIVER, START, STOP, DISCONNECT, PING, ASK_MODE = 0, 1, 2, 3, 4, 5, 7
XML, DATA, ACK, NAK, MODE, ERROR = 1, 3, 4, 5, 6, 255
CLUSTERS = ["ARMv8_Cortex_A53", "ARMv8_Cortex_A72"]
MEMORY = "Linux_meminfo_memused2"
FIRST_CONFIGURATION = apc.document(
    element("configurations", element("configuration", counter=MEMORY), revision=3)
)


def message(kind, payload=b""):
    payload = payload.encode() if isinstance(payload, str) else payload
    return struct.pack("<BI", kind, len(payload)) + payload


def split(stream):
    """The messages after the greeting, each as (type, payload)."""
    at = re.search(rb"(STREAMLINE|GATOR \d+)\n", stream).end()
    while at < len(stream):
        kind, size = struct.unpack_from("<BI", stream, at)
        yield kind, stream[at + 5 : at + 5 + size]
        at += 5 + size


def core_category(cluster):
    return element(
        "category",
        element("event", counter=f"{cluster}_ccnt", event="0x11", title="Clock", name="Cycles"),
        element("event", event="0x08", title="Instruction", name="Executed"),
        element("event", event="0x10", title="Branch", name="Mispredicted"),
        element("event", event="0x19", title="Bus", name="Access"),
        name=cluster[6:],
        counter_set=f"{cluster}_cnt",
        per_cpu="yes",
        supports_event_based_sampling="yes",
    )


EVENTS = apc.document(
    element(
        "events",
        *map(core_category, [*CLUSTERS, "ARMv7_Cortex_A9"]),
        element(
            "category",
            element(
                "event", counter=MEMORY, title="Memory", name="Used", class_="absolute", units="B"
            ),
            element("event", counter="Linux_net_rx", title="Network", name="Receive", units="B"),
            name="Linux",
        ),
    )
)


class Server:
    """Serves one connection after another. `pieces` gives the sizes in which bytes are sent."""

    greeting = b"GATOR 950\n"

    def __init__(self, pieces=(1 << 20,)):
        self.pieces = itertools.cycle(pieces)
        self.heard = []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self.thread = threading.Thread(target=self.serve, daemon=True)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join(60)
        self.listener.close()

    def serve(self):
        while True:
            try:
                self.connection = self.listener.accept()[0]
            except OSError:
                return
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with self.connection, contextlib.suppress(OSError, EOFError):
                assert self.receive(11) == b"STREAMLINE\n"
                self.send(self.greeting)
                self.begin()
                while (command := self.command())[0] != DISCONNECT and self.answer(*command):
                    pass

    def receive(self, size):
        data = self.connection.recv(size, socket.MSG_WAITALL) if size else b""
        if len(data) < size:
            raise EOFError
        return data

    def command(self):
        kind, size = struct.unpack("<BI", self.receive(5))
        self.heard.append((kind, self.receive(size)))
        return self.heard[-1]

    def send(self, data):
        data = memoryview(data)
        while data:
            size = next(self.pieces)
            self.connection.sendall(data[:size])
            data = data[size:]

    def begin(self):
        pass

    def delivered(self, tag):
        found = [ElementTree.fromstring(text) for kind, text in self.heard if kind == DELIVER]
        return [root for root in found if root.tag == tag]


class Gatord(Server):
    """Behaves as the daemon does, and makes up 100 ms of a capture every 20 ms until stopped."""

    def __init__(self, protocol=950, is_system_wide=True, has_spe=False, **options):
        super().__init__(**options)
        self.protocol, self.is_system_wide, self.has_spe = protocol, is_system_wide, has_spe
        self.greeting = f"GATOR {protocol}\n".encode()
        self.configuration = FIRST_CONFIGURATION
        self.busy_for = 0  # connections
        self.dropped = set()  # counters that it cannot set up
        self.ending = message(DATA)
        self.rounds = None  # after which it ends by itself
        self.samples = 0

    def begin(self):
        """Counters are programmed now, and not again on this connection."""
        chosen = ElementTree.fromstring(self.configuration).findall("configuration")
        self.has_keys = True
        self.programmed = [c.attrib for c in chosen if c.get("counter") not in self.dropped]

    def document(self, kind):
        self.has_keys &= kind != "configuration" or self.protocol >= 780
        names = [f"{c}_{end}" for c in CLUSTERS for end in ("ccnt", "cnt0", "cnt1")]
        offered = [element("counter", name=name) for name in [*names, MEMORY, "Linux_net_rx"]]
        offered += [element("cluster", id=n, name=name) for n, name in enumerate(CLUSTERS)]
        offered += [element("cpu", id=n, cluster=n) for n in range(2)]
        offered += [element("spe", id="made_up_spe")] * self.has_spe
        offered += [element("setup_warnings", "Mali is disabled\nno device was found|")]
        listed = [
            element("counter", key=hex(self.has_keys * (10 + n)), type=chosen["counter"], **chosen)
            for n, chosen in enumerate(self.programmed)
        ]
        return {
            "counters": apc.document(element("counters", *offered)),
            "events": EVENTS,
            "configuration": self.configuration,
            "captured": apc.captured(*listed, protocol=self.protocol),
        }[kind]

    def answer(self, kind, payload):
        if self.busy_for:
            self.busy_for -= 1
            self.send(message(ERROR, "Session already in progress"))
            return False
        if kind == REQUEST:
            self.send(message(XML, self.document(ElementTree.fromstring(payload).get("type"))))
        elif kind == DELIVER:
            if b"<configurations" in payload:
                self.configuration, self.has_keys = payload.decode(), False
            self.send(message(ACK))
        elif kind == ASK_MODE and self.protocol >= 750:
            state = element("state", is_system_wide="yes" if self.is_system_wide else "no")
            self.send(message(MODE, element("current_config", state, uid=1000)))
        elif kind == START:
            self.capture()
        return kind in (REQUEST, DELIVER) or (kind == ASK_MODE and self.protocol >= 750)

    def capture(self):
        rounds = self.rounds or 10 * int(self.delivered("session")[-1].get("duration"))
        self.samples = 0
        for frame in apc.beginning(protocol=self.protocol):
            self.send(message(DATA, frame))
        for number in range(rounds) if rounds else itertools.count():
            time = number * 100 * apc.MS
            values = [n for key in range(10, 10 + len(self.programmed)) for n in (key, 1000 * key)]
            self.send(message(DATA, apc.busy(time, 100)))
            self.send(message(DATA, apc.polled(time + 100 * apc.MS, *values)))
            self.samples += 100
            if select.select([self.connection], [], [], 0.02)[0]:
                if self.command()[0] == STOP:
                    break
                self.send(message(ACK))
        self.send(self.ending)


class Replay(Server):
    """Answers each command with the very bytes that a real daemon answered it with."""

    def __init__(self, folder, prefixes=("errors-", "configure-", ""), **options):
        super().__init__(**options)
        self.replies = {}
        for prefix in prefixes:
            if (folder / f"{prefix}index.json").exists():
                self.learn(folder, prefix)

    @staticmethod
    def subject(kind, payload):
        root = ElementTree.fromstring(payload) if payload else None
        return kind, None if root is None else root.get("type", root.tag)

    def learn(self, folder, prefix):
        said = (folder / f"{prefix}host-to-target.bin").read_bytes()
        answered = (folder / f"{prefix}target-to-host.bin").read_bytes()
        subject = None
        for step in json.loads((folder / f"{prefix}index.json").read_text()):
            start, end = step["offset"], step["offset"] + step["length"]
            if step["direction"] == "target-to-host" and not start:
                self.greeting = answered[:end]
            elif step["direction"] == "target-to-host":
                self.replies[subject] += answered[start:end]
            elif start and not (subject and subject[0] == START):
                subject = self.subject(said[start], said[start + 5 : end])
                self.replies[subject] = b""

    def answer(self, kind, payload):
        reply = self.replies[self.subject(kind, payload)]
        self.send(reply)
        return kind != START and reply[0] != ERROR


if __name__ == "__main__":
    with Gatord() as daemon:
        print(daemon.port, flush=True)
        sys.stdin.read() if "--until-input-ends" in sys.argv else daemon.thread.join()
