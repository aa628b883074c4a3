"""Reports of the other seeds' recordings, taken apart as fuzz_report.c puts them together."""

import os
import struct

from options import SANITIZED_PATHLINE
from support.made_capture import MadeCapture
from support.tool import FIXTURES, run

from seeds import recordings
from seeds.parts import joined

TABLE, SEGMENT, ATTACHMENT = 1, 2, 3
TIMINGS_TABLE, INSTRUCTIONS = 16, 13
VIEWS, EXPORTS, PICTURES = range(43), range(64, 68), [128 + view for view in (14, 19, 23)]
COMPARISONS = [192 + view for view in (0, 1, 2, 3, 19, 22)]
CODE_VIEWS, SPE_VIEWS = (3, 6, 12, 13, 16, 17, 18, 20), (0, 1, 3, 39, 40, 41)
WAITING_VIEWS = (23, 29, 31, 32, 41, 66)
DISASSEMBLES = 0xD5


def loose_segment(head, body):
    loose, rows = head[:28], struct.unpack_from("<I", head, 8)[0]
    for at in range(28, len(head), 13):
        size = head[at] * rows
        loose, body = loose + head[at : at + 9] + body[:size], body[size:]
    return loose


def loose_blocks(report):
    yield b"\0" + report[:16]
    offset = 16
    while offset < len(report):
        kind, head_size, body_size = struct.unpack_from("<IIQ", report, offset)
        start = offset + 24
        offset = start + head_size + body_size
        head, body = report[start : start + head_size], report[start + head_size : offset]
        if kind == SEGMENT:
            head = loose_segment(head, body)
        elif kind == ATTACHMENT:
            head = head[:8] + bytes(4) + run("zstd", "-dc", input=body, text=False).stdout
        if (kind, head[0]) != (TABLE, TIMINGS_TABLE):
            yield bytes([kind]) + head


def analysed(capture, folder, name):
    """The same bytes each time."""
    path = capture.write(folder / f"{name}.plc")
    for file in folder.iterdir():
        os.utime(file, (1, 1))
    run(SANITIZED_PATHLINE, "analyze", path, "--image", folder, "--no-cache", cwd=folder)
    blocks = loose_blocks(path.with_suffix(".plr").read_bytes())
    return joined(*blocks).replace(bytes(folder), b"/src")


def choices(view, file="", series=(), function=1, limit=0):
    texts = "".join(f"{text}\0" for text in ("", "", file, "", *series, ""))
    return bytes([view, 0, function, 0, 0, limit, 8]) + bytes(6) + texts.encode()


def for_report(folder):
    full = analysed(recordings.full_capture(), folder, "full")
    coded = analysed(recordings.tell_with_image(MadeCapture, folder, "aarch64")[0], folder, "coded")
    sampled = analysed(recordings.spe_capture(), folder, "sampled")
    for view in (*VIEWS, *EXPORTS, *PICTURES, *COMPARISONS):
        series = ("cycles", "$memory * 2") if view % 64 in (23, 26, 28) else ()
        yield joined(choices(view, series=series), full)
    for view in (*CODE_VIEWS, *COMPARISONS):
        yield joined(choices(view, "sample.cpp"), coded)
    for function in range(2, 12):
        yield joined(choices(INSTRUCTIONS, function=function), coded)
    for function in (2, 4):
        yield joined(choices(INSTRUCTIONS, function=function, limit=DISASSEMBLES), coded)
    for view in SPE_VIEWS:
        yield joined(choices(view), sampled)
    for name, views in ("debugged", WAITING_VIEWS), ("spe", SPE_VIEWS):
        real = joined(*loose_blocks((FIXTURES / "formats/report-1" / f"{name}.plr").read_bytes()))
        yield from (joined(choices(view), real) for view in views)
