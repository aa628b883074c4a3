"""What the tests of capture share: their workloads, running processes, and the stream's chunks."""

import contextlib
import os
import re
import struct
import subprocess
import time
import zlib
from collections import Counter
from pathlib import Path

import pytest

from support.tool import BUILD, PATHLINE, WORKLOADS, pathline, rows, run

AGENT = BUILD / "bin" / "pathline-agent"
ERRAND = WORKLOADS / "capture" / "errand.c"
ERRAND_FLAGS = ["-O2", "-g", "-D_GNU_SOURCE", "-fomit-frame-pointer", "-pthread", ERRAND]
HELLO, STARTED, RECORDS, END = 1, 6, 7, 11
REQUEST, PIECE, ERROR = 256, 263, 264

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root may see the kernel")


def build_errand(output, *flags):
    run("gcc", "-o", output, *ERRAND_FLAGS, *flags)
    return output


def line_of(path, words):
    lines = Path(path).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if words in line)


def record(output, *words, **options):
    """Records, and returns what was printed to stderr."""
    return pathline("record", "-o", output, *words, **options).stderr


def self_counts(capture, *words):
    return Counter({row["function"]: row["self"] for row in rows(capture, "functions", *words)})


def summary(capture, source="timer"):
    return next(row for row in rows(capture, "summary") if row["source"] == source)


def counters(capture):
    return {row["counter"]: row for row in rows(capture, "counters")}


def warnings(capture):
    return "\n".join(row["text"] for row in rows(capture, "warnings"))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


@contextlib.contextmanager
def running(*words, **options):
    """Starts a process with pipes, and kills it if it outlives the block."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([str(word) for word in words], text=True, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def recording(output, *words, **options):
    """A `pathline record` that has begun to sample."""
    with running(PATHLINE, "record", "-o", output, *words, **options) as process:
        wait_until(lambda: STARTED in kinds(output) or process.poll() is not None)
        assert STARTED in kinds(output), process.stderr.read()
        yield process


def finish(process, status=0):
    """Waits for a process, and returns its stderr."""
    errors = process.communicate(timeout=200)[1]
    assert process.returncode == status, errors
    return errors


def release(process):
    """Lets an errand go on that has said it is ready."""
    process.stdin.write("\n")
    process.stdin.flush()


def children(pid):
    listings = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(word) for listing in listings for word in listing.read_text().split()]


def is_running(pid):
    with contextlib.suppress(OSError):
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    return False


@contextlib.contextmanager
def listening(*words, **options):
    """An agent on a free port of loopback. Gives its address and the environment for a host."""
    with running(AGENT, "listen", *words, "0", **options) as agent:
        address = re.fullmatch(r"listening on (127\.0\.0\.1:\d+)\n", agent.stdout.readline())[1]
        token = agent.stdout.readline().removeprefix("token: ").strip()
        yield address, {**os.environ, "PATHLINE_TOKEN": token}


def chunk(kind, *fields):
    """A chunk as docs/capture-format.md has it. Each field is under 128 bytes."""
    payload = b"".join(bytes([tag, len(value)]) + value for tag, value in enumerate(fields, 1))
    header = b"PLCK" + struct.pack("<HHII", kind, 0, len(payload), len(payload))
    return header + struct.pack("<I", zlib.crc32(header + payload)) + payload


def chunks(capture):
    """(kind, offset, size) of each whole chunk so far, after checking its sum."""
    path = Path(capture) / "stream"
    data = path.read_bytes() if path.exists() else b""
    found = []
    offset = 0
    while offset + 20 <= len(data):
        magic, kind, _, size, _, checksum = struct.unpack_from("<4sHHIII", data, offset)
        payload = data[offset + 20 : offset + 20 + size]
        if len(payload) < size:
            break
        assert (magic, checksum) == (b"PLCK", zlib.crc32(data[offset : offset + 16] + payload))
        found.append((kind, offset, 20 + size))
        offset += 20 + size
    return found


def kinds(capture):
    return [kind for kind, _, _ in chunks(capture)]


def write_tree(root, files):
    """Makes a /proc and /sys of the tests' own. Returns the environment that makes it count."""
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = root / "draft"
        draft.write_text(f"{text}\n")
        draft.replace(path)
    return {**os.environ, "PATHLINE_SYSTEM_ROOT": str(root)}
