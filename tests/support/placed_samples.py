"""Writes a synthetic perf.data with samples at chosen addresses of a program that need not run."""

import re
import struct

from support.tool import run

LOAD_BIAS = 0x10000000
PID = 100
RECORD_MMAP, RECORD_COMM, RECORD_SAMPLE = 1, 3, 9
USER_MODE = 2
SAMPLE_IP_TID_PERIOD = 0x103
FEATURE_ARCH = 6
HEADER_SIZE, ATTRIBUTE_SIZE = 104, 64


def padded(text):
    return text + bytes(8 - len(text) % 8)


def record(kind, body):
    return struct.pack("<IHH", kind, USER_MODE, 8 + len(body)) + body


def function_symbols(program):
    """Maps each function's name to its address and size."""
    lines = (line.split() for line in run("readelf", "-sW", program).stdout.splitlines())
    is_arm = re.search(r"Machine:\s+ARM", run("readelf", "-h", program).stdout)
    return {
        words[7]: (int(words[1], 16) & ~bool(is_arm), int(words[2], 0))
        for words in lines
        if len(words) == 8 and words[3] == "FUNC" and words[6] != "UND" and words[2] != "0"
    }


def write_recording(path, program, machine, addresses, thread=b"placed"):
    """Puts one sample at each ELF address. `machine` is what uname calls the architecture."""
    headers = run("readelf", "-lW", program).stdout
    segment = re.search(r"LOAD\s+(\S+) (\S+) \S+ (\S+) \S+ R E", headers)
    offset, start, size = (int(number, 16) for number in segment.groups())
    bias = LOAD_BIAS if "type is DYN" in headers else 0
    ids = struct.pack("<II", PID, PID)
    mapping = struct.pack("<QQQ", bias + start, size, offset) + padded(bytes(program))
    data = record(RECORD_COMM, ids + padded(thread)) + record(RECORD_MMAP, ids + mapping)
    for address in addresses:
        data += record(RECORD_SAMPLE, struct.pack("<QIIQ", bias + address, PID, PID, 1000))

    cpu_clock = struct.pack("<IIQQQ", 1, ATTRIBUTE_SIZE, 0, 1000, SAMPLE_IP_TID_PERIOD)
    event = cpu_clock.ljust(ATTRIBUTE_SIZE + 16, b"\0")
    data_start = HEADER_SIZE + len(event)
    sections = (HEADER_SIZE, len(event), data_start, len(data), 0, 0)
    header = struct.pack(
        "<8s9Q24x", b"PERFILE2", HEADER_SIZE, len(event), *sections, 1 << FEATURE_ARCH
    )
    name = padded(machine.encode())
    feature = struct.pack("<QQI", data_start + len(data) + 16, 4 + len(name), len(name)) + name
    path.write_bytes(header + event + data + feature)
    return path
