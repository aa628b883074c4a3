"""What people type, and other small files."""

import struct

from support import apc
from support.apc import element

from seeds.parts import joined

SETTINGS = """version = 1
target = ssh://me@board:22  # the lab's
sudo = yes
ssh-option = Port=2222
command = ./app "two words" \\'
env = A=b
cwd = /srv
rate = high
call-graph = dwarf
stack_bytes = 4096
buffer = 16
keep-images = all
duration = 1:30
event = cycles@1000
counter-file = ~/counters.ini
image = "build/app #1"
name = nightly
"""
COUNTERS = """[queue]
file = /run/status
key = depth
column = 2
scale = 0.5
every = 10
[bus]
device = /dev/uio0
offset = 0x10
width = 32
class = delta
wrap = 24
title = "Bus reads"
"""
SESSION = element(
    "session",
    element("image", path="${workspace_loc}/app"),
    element("energy_capture", type="none"),
    target_address="board:8080",
    sample_rate="normal",
    buffer_mode="streaming",
    call_stack_unwinding="yes",
    duration=5,
    capture_command="./app 'a b'",
    capture_user="me",
    stop_gator="yes",
)
CONFIGURATION = element(
    "configurations",
    element("configuration", counter="ARMv8_Cortex_A53_cnt0", event="0x8", count=1000),
    element("configuration", counter="Linux_meminfo_memused2"),
    element("spe", id="arm_spe", event_filter="0x8", load_filter="true", min_latency=20),
    revision=3,
)


def jitdump():
    def entry(kind, body):
        return struct.pack("<IIQ", kind, 16 + len(body), 10**9) + body

    head = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 100, 0, 0)
    lines = entry(2, struct.pack("<3Q2I", 0x1000, 1, 0x1002, 7, 0) + b"main.js\0")
    load = entry(0, struct.pack("<2I4Q", 100, 100, 0x1000, 0x1000, 4, 1) + b"run\0\x90\x90\x90\xc3")
    move = entry(1, struct.pack("<2I5Q", 100, 100, 0x2000, 0x1000, 0x2000, 4, 1))
    return head + lines + load + move


def for_text(_):
    files = [
        [
            SETTINGS.encode(),
            SETTINGS.encode("utf-16"),
            b"\xef\xbb\xbfpid = 1, 2\r\nname = \xe9\r\n",
        ],
        [SESSION.encode(), CONFIGURATION.encode()],
        [COUNTERS.encode()],
        [(apc.KALLSYMS + f"{apc.KERNEL - 4096:x} t spin\t[fan]\n0 D data\n").encode()],
        [b"1000 20 run\n0x1010 0x40 JS:*walk main.js:3\r\n", jitdump()],
    ]
    for parser, texts in enumerate(files):
        yield from (bytes([parser]) + text for text in texts)


def for_expressions(_):
    formulas = [
        "$cycles / $Instructions",
        "if($page-faults > 1 && !$os.x || 0, min(1, 2e3, .5), max(-1, 2) % 3)",
        "abs(floor(1.5) - ceil(2) * round(rate($cycles))) <= 1 == (2 != 3 >= 4 < 5)",
        "${pmu/a=1\\}µ} + ${page*} + $samples:timer",
        "cycles",
    ]
    for number, formula in enumerate(formulas):
        yield bytes([number % 2 * 0x80 + number]) + formula.encode()
    yield b"\7" + joined("$cycles", "$os.x * 2")
    yield b"\0" + joined("frame # *\\*", "frame 12 of*")


def for_cache(_):
    for seal in (b"\0", b"\xff"):
        yield seal + joined(*[bytes(200)] * 4)
    for entry in range(4):
        yield b"\0" + joined(*[b""] * entry, bytes(100))
