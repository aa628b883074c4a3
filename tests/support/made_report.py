"""Writes made-up reports that no analysis would, as docs/report-format.md has them."""

import struct
import zlib

TABLE, SEGMENT, ATTACHMENT, COMMIT = 1, 2, 3, 4
INFO, SOURCES, COUNTERS, PROCESSES, THREADS, IMAGES, FRAMES, STACKS, FUNCTIONS, LOCATIONS = range(
    10
)
FILES, PAGES = 10, 15
BLOCK_ROWS, SEGMENT_ROWS = 4096, 65536
END_NS = 10**9


def block(kind, head, body=b""):
    header = struct.pack("<IIQI", kind, len(head), len(body), zlib.crc32(head))
    return header + struct.pack("<I", zlib.crc32(header)) + head + body


def column(values):
    if isinstance(values[0], str):
        return b"\xff" + "".join(f"{text}\0" for text in values).encode()
    return struct.pack(f"<BQ{len(values)}I", 4, 0, *values)


def table(number, rows):
    """A reference that may be absent is given one higher, as it is stored."""
    parts = ((at, rows[at : at + BLOCK_ROWS]) for at in range(0, len(rows), BLOCK_ROWS))
    return b"".join(
        block(TABLE, struct.pack("<III", number, at, len(part)) + b"".join(map(column, columns)))
        for at, part in parts
        for columns in [zip(*part, strict=True)]
    )


def same_samples(count, stack=0):
    """A segment whose columns take no bytes."""
    head = struct.pack("<IIIQQ", 0, 0, count, 0, 0)
    return block(
        SEGMENT, head + b"".join(struct.pack("<BQI", 0, v, 0) for v in (0, 0, 0, 1, stack))
    )


def attachment(kind, key, size, frame):
    return block(ATTACHMENT, struct.pack("<IIII", kind, key, size, zlib.crc32(frame)), frame)


def write(path, *blocks, depth=1, inlined=1):
    """One thread with one stack of `depth` frames, in each of which `inlined` functions nest."""
    tables = [
        table(INFO, [("", "", "", "", 0, 1, 0, 0, 0, END_NS)]),
        table(SOURCES, [("timer", "ns", 0, 0, 1)]),
        table(PROCESSES, [("app", 1)]),
        table(THREADS, [("app", 0, 1)]),
        table(IMAGES, [("app",)]),
        table(FILES, [("/src/app.c",)]),
        table(FUNCTIONS, [("work", 0, 1, 0, 0), ("work", 0, 0, 1, 1)]),
        table(LOCATIONS, [(1, 1, 1, caller) for caller in range(inlined)]),
        table(FRAMES, [(0, 0, 1, inlined)]),
        table(STACKS, [(parent, 0) for parent in range(depth)]),
    ]
    parts = [*tables, same_samples(1, depth - 1), *blocks, block(COMMIT, struct.pack("<I", 2))]
    path.write_bytes(b"PLREPORT" + struct.pack("<II", 1, 0) + b"".join(parts))
    return path
