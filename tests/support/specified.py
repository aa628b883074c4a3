"""Readers of a .plc and a .plr that follow only the pages under docs/, and so check them."""

import ctypes
import re
import struct
import zlib
from collections import defaultdict

from support.capture import chunks
from support.tool import ROOT

TARGET, EVENT, FILE = 3, 4, 8
SAMPLE, READING = 9, 0x504C0001
FILTERED, SAME_ADDRESS = 0x100, 0x504C
TABLE, SEGMENT, ATTACHMENT = 1, 2, 3
ZSTD = ctypes.CDLL("libzstd.so.1")
ZSTD.ZSTD_createDStream.restype = ctypes.c_void_p


class Span(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", ctypes.c_size_t), ("at", ctypes.c_size_t))


def new_frame():
    return ctypes.c_void_p(ZSTD.ZSTD_createDStream())


def unpack(frame, stored, size):
    result = ctypes.create_string_buffer(size)
    into, source = Span(ctypes.addressof(result), size), Span(stored, len(stored))
    while source.at < source.size:
        assert ZSTD.ZSTD_decompressStream(frame, ctypes.byref(into), ctypes.byref(source)) >= 0
    assert into.at == size
    return result.raw


class Cursor:
    def __init__(self, data):
        self.data, self.at = data, 0

    def __bool__(self):
        return self.at < len(self.data)

    def take(self, size):
        self.at += size
        assert self.at <= len(self.data)
        return self.data[self.at - size : self.at]

    def fixed(self, layout):
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")))

    def leb(self):
        [byte] = self.take(1)
        return byte if byte < 0x80 else byte - 0x80 + (self.leb() << 7)

    def text(self):
        return self.take(self.data.index(0, self.at) + 1 - self.at)[:-1].decode(errors="replace")

    def packed(self, width, base, count):
        return [(base + int.from_bytes(self.take(width), "little")) % 2**64 for _ in range(count)]


def fields(payload):
    """Maps each tag to its bytes."""
    cursor, found = Cursor(payload), defaultdict(bytes)
    while cursor:
        tag = cursor.leb()
        found[tag] = cursor.take(cursor.leb())
    return found


def records(payload):
    """(type, bytes) of each record of a RECORDS payload."""
    at = 8
    while at < len(payload):
        kind, _, size = struct.unpack_from("<IHH", payload, at)
        yield kind, payload[at : at + size]
        at += size


def unfilter(payload):
    result, time = bytearray(payload[:8]), 0
    for kind, record in records(payload):
        words = list(struct.unpack(f"<{len(record) // 8}Q", record))
        if len(words) >= 5:
            at = {SAMPLE: 4, READING: 3}.get(kind, -3)
            words[at] = time = (time + words[at]) % 2**64
        if kind == SAMPLE:
            exchanged = {words[2]: SAME_ADDRESS, SAME_ADDRESS: words[2]}
            words[5:128] = [exchanged.get(word, word) for word in words[5:128]]
        result += struct.pack(f"<{len(words)}Q", *words)
    return bytes(result)


def read_capture(capture):
    """(kind, payload) of each chunk."""
    data, frames = (capture / "stream").read_bytes(), {}
    for kind, offset, size in chunks(capture):
        packing, _, unpacked_size = struct.unpack_from("<HII", data, offset + 6)
        payload = data[offset + 20 : offset + size]
        if packing & 0xFF == 1:
            frames[kind] = new_frame()
        if packing & 0xFF:
            payload = unpack(frames[kind], payload, unpacked_size)
        yield kind, unfilter(payload) if packing & FILTERED else payload


def whole_chunk(kind, payload):
    header = b"PLCK" + struct.pack("<HHII", kind, 0, len(payload), len(payload))
    return header + struct.pack("<I", zlib.crc32(header + payload)) + payload


class Report:
    """Its tables by name, with the page's names for their columns; its streams; its attachments."""

    def __init__(self, path):
        page = (ROOT / "docs/report-format.md").read_text().split("\n## Table\n")[1]
        listed = re.findall(r"^\| (\d+) (\w+) \| ([\w?, ]+) \|", page.split("\n## ")[0], re.M)
        self.schemas = {int(number): (name, rest.split(", ")) for number, name, rest in listed}
        self.tables, self.streams, self.attachments = defaultdict(list), defaultdict(list), {}
        cursor = Cursor(path.read_bytes())
        assert cursor.fixed("8sII") == (b"PLREPORT", 1, 0)
        readers = {TABLE: self.table, SEGMENT: self.segment, ATTACHMENT: self.attachment}
        while cursor:
            header = cursor.take(20)
            kind, head_size, body_size, head_checksum = struct.unpack("<IIQI", header)
            assert cursor.fixed("I") == (zlib.crc32(header),)
            head, body = cursor.take(head_size), cursor.take(body_size)
            assert zlib.crc32(head) == head_checksum
            if kind in readers:
                readers[kind](Cursor(head), Cursor(body))

    def table(self, head, _):
        number, first, count = head.fixed("III")
        table, names = self.schemas[number]
        rows = [{} for _ in range(count)]
        for name in names:
            if not head:
                break
            [width] = head.take(1)
            is_text = width == 255
            values = (
                [head.text() for _ in rows]
                if is_text
                else head.packed(width, *head.fixed("Q"), count)
            )
            for row, value in zip(rows, values, strict=True):
                row[name.rstrip("?")] = (value - 1 if value else None) if "?" in name else value
        assert not head, f"the page lacks a column of {table}"
        self.tables[table][first : first + count] = rows

    def segment(self, head, body):
        kind, stream, count, first, last = head.fixed("IIIQQ")
        columns = []
        while head:
            width, base, checksum = head.fixed("BQI")
            assert zlib.crc32(body.data[body.at : body.at + width * count]) == checksum
            columns.append(body.packed(width, base, count))
        assert (columns[0][0], columns[0][-1]) == (first, last)
        self.streams[kind, stream] += zip(*columns, strict=True)

    def attachment(self, head, body):
        kind, key, size, checksum = head.fixed("IIII")
        assert zlib.crc32(body.data) == checksum
        self.attachments[kind, key] = unpack(new_frame(), body.data, size)
