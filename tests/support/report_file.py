"""Reads the blocks of a .plr, as docs/report-format.md has them."""

import struct

TABLE_BLOCK, TIMINGS_TABLE = 1, 16


def without_timings(report):
    """All of a report's bytes but the one block that tells how long its analysis took."""
    data = report.read_bytes()
    blocks = []
    offset = 16
    while offset < len(data):
        kind, head_size, body_size, _, _, table = struct.unpack_from("<IIQIII", data, offset)
        blocks.append((kind, table, data[offset : offset + 24 + head_size + body_size]))
        offset += len(blocks[-1][2])
    kept = [block for kind, table, block in blocks if (kind, table) != (TABLE_BLOCK, TIMINGS_TABLE)]
    assert len(kept) == len(blocks) - 1
    return data[:16] + b"".join(kept)
