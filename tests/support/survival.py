"""What the tests of failures share: sweeps, an independent count of samples, stray processes."""

import contextlib
import ctypes
import os
import random
import signal
import struct
from pathlib import Path

from support.capture import RECORDS, children, chunks, is_running, wait_until
from support.specified import SAMPLE, new_frame, records, unpack

IS_EXHAUSTIVE = bool(os.environ.get("PATHLINE_EXHAUSTIVE"))
SEED = int(os.environ.get("PATHLINE_SEED", "1"))
SET_CHILD_SUBREAPER = 36
STARTS_FRAME, CONTINUES_FRAME = 1, 2


def some(cases, count, exhaustive_count=None):
    """A seeded choice of the cases. An exhaustive run takes them all, or many more."""
    cases = list(cases)
    if IS_EXHAUSTIVE:
        count = exhaustive_count or len(cases)
    chosen = random.Random(SEED).sample(range(len(cases)), min(count, len(cases)))
    return [cases[index] for index in sorted(chosen)]


def samples_by_chunk(capture):
    """For each whole chunk, how many samples a reader that follows the specification finds."""
    listed, counts = chunks(capture), []
    data = (Path(capture) / "stream").read_bytes()
    for kind, offset, size in listed:
        packing, _, _, unpacked_size = struct.unpack_from("<BBII", data, offset + 6)
        payload = data[offset + 20 : offset + size] if kind == RECORDS else b""
        if payload and packing == STARTS_FRAME:
            frame = new_frame()
        if payload and packing:
            payload = unpack(frame, payload, unpacked_size)
        counts.append(sum(found == SAMPLE for found, _ in records(payload)))
    return counts


def contents(folder):
    """Everything below a folder: the bytes of each file, and None for each folder."""
    paths = sorted(Path(folder).rglob("*"))
    return {str(p.relative_to(folder)): None if p.is_dir() else p.read_bytes() for p in paths}


def descendants(pid):
    with contextlib.suppress(OSError):
        return [found for child in children(pid) for found in (child, *descendants(child))]
    return []


def command_line(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_text().split("\0")[:-1]
    return []


def name_of(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_text().strip()
    return ""


class Family:
    """The processes that have been started since it was made, orphans included."""

    def __init__(self):
        self.earlier = set(descendants(os.getpid()))

    def living(self):
        found = descendants(os.getpid())
        return [pid for pid in found if pid not in self.earlier and is_running(pid)]

    def named(self, name):
        return [pid for pid in self.living() if name_of(pid) == name]

    def assert_gone(self):
        with contextlib.suppress(AssertionError):
            wait_until(lambda: not self.living(), seconds=60)
        assert [command_line(pid) for pid in self.living()] == []


@contextlib.contextmanager
def leaving_no_process():
    """Orphans fall to this process meanwhile, so none can slip away."""
    libc = ctypes.CDLL(None)
    libc.prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    family = Family()
    try:
        yield family
        family.assert_gone()
    finally:
        for pid in family.living():
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        libc.prctl(SET_CHILD_SUBREAPER, 0, 0, 0, 0)
