"""A capture that was cut, or has a wrong byte, gives what is intact and names the damage."""

import ctypes
import json
import random
import shutil
import struct
import zlib

import pytest
from support.capture import RECORDS, STARTED, build_errand, chunks, needs_root, record, self_counts
from support.specified import ZSTD, Span, fields, read_capture, records, whole_chunk
from support.survival import CONTINUES_FRAME, SEED, STARTS_FRAME, samples_by_chunk, some
from support.tool import pathline

FILE = 8
HEADER_SIZE, FRAMING_SIZE = 20, 16  # the second is all of a header but its checksum
RECORDS_IN_CHUNK, CHUNKS_IN_FRAME = 40, 3
ZSTD.ZSTD_createCStream.restype = ctypes.c_void_p


def packed_chunk(frame, packing, payload):
    room = ctypes.create_string_buffer(2 * len(payload) + 1000)
    into, source, flush = Span(ctypes.addressof(room), len(room)), Span(payload, len(payload)), 1
    assert ZSTD.ZSTD_compressStream2(frame, ctypes.byref(into), ctypes.byref(source), flush) == 0
    header = b"PLCK" + struct.pack("<HHII", RECORDS, packing, into.at, len(payload))
    stored = room.raw[: into.at]
    return header + struct.pack("<I", zlib.crc32(header + stored)) + stored


def with_short_frames(capture):
    """The stream again, with as many chunks and frames as a long capture has."""
    stream, made = bytearray(), 0
    for kind, payload in read_capture(capture):
        found = [data for _, data in records(payload)] if kind == RECORDS else []
        for first in range(0, len(found), RECORDS_IN_CHUNK):
            packing = CONTINUES_FRAME if made % CHUNKS_IN_FRAME else STARTS_FRAME
            if packing == STARTS_FRAME:
                frame = ctypes.c_void_p(ZSTD.ZSTD_createCStream())
            part = bytes(8) + b"".join(found[first : first + RECORDS_IN_CHUNK])
            stream += packed_chunk(frame, packing, part)
            made += 1
        stream += b"" if kind == RECORDS else whole_chunk(kind, payload)
    return bytes(stream)


class Subject:
    """A copy of a capture, with what each of its chunks holds."""

    def __init__(self, capture):
        self.capture = capture
        self.data = (capture / "stream").read_bytes()
        self.chunks = chunks(capture)
        self.samples = samples_by_chunk(capture)
        self.started = [kind for kind, _, _ in self.chunks].index(STARTED)

    def index_at(self, position):
        return max(i for i, (_, offset, _) in enumerate(self.chunks) if offset <= position)

    def next_frame(self, index):
        for later, (kind, offset, _) in enumerate(self.chunks[index + 1 :], index + 1):
            if kind == RECORDS and self.data[offset + 6] == STARTS_FRAME:
                return later
        return len(self.chunks)

    def without(self, index):
        """The samples that are left if the records break off at a chunk."""
        return sum(self.samples[:index]) + sum(self.samples[self.next_frame(index) :])

    def open(self, data):
        """The samples that the command finds in this stream, or None, and what it says."""
        (self.capture / "stream").write_bytes(data)
        done = pathline("report", self.capture, "--view=summary", "--format=json", status=None)
        assert done.returncode in (0, 1), done.stderr
        if done.returncode:
            return None, done.stderr
        return sum(row["samples"] for row in json.loads(done.stdout)["rows"]), done.stderr

    def flipped(self, position, bits):
        data = bytearray(self.data)
        data[position] ^= bits
        return data


@pytest.fixture(params=["as recorded", "short frames"])
def subject(request, recorded, tmp_path):
    capture = shutil.copytree(recorded, tmp_path / "run.plc")
    if request.param == "short frames":
        (capture / "stream").write_bytes(with_short_frames(recorded))
    return Subject(capture)


def test_cuts(subject):
    boundaries = [offset for _, offset, _ in subject.chunks]
    for size in boundaries + some(range(len(subject.data)), 15, 1500):
        samples, said = subject.open(subject.data[:size])
        index = subject.index_at(size)
        if index == 0:
            assert samples is None and "damaged at byte 0" in said, size
        else:
            assert samples == sum(subject.samples[:index]), (size, said)
            assert "the capture is incomplete" in said, size


def test_flipped_bytes(subject):
    headers = [offset + at for _, offset, _ in subject.chunks for at in range(HEADER_SIZE)]
    choice = random.Random(SEED)
    for position in some(headers, 40) + some(range(len(subject.data)), 20, 1500):
        bits = choice.choice([1 << choice.randrange(8), choice.randrange(1, 256)])
        samples, said = subject.open(subject.flipped(position, bits))
        index = subject.index_at(position)
        kind, offset, _ = subject.chunks[index]
        hits_framing = position - offset < FRAMING_SIZE
        if index <= subject.started:
            allowed = [None] if index == 0 else [0]
        elif kind == RECORDS:
            allowed = [subject.without(index)]
        else:  # a note whose framing is wrong might have held records
            allowed = [sum(subject.samples), *([subject.without(index)] if hits_framing else [])]
        assert samples in allowed, (position, bits, said)
        looks_cut = hits_framing and index == len(subject.chunks) - 1 and "incomplete" in said
        assert f"damaged at byte {offset}" in said or looks_cut, (position, bits, said)


def test_lost_sectors(subject):
    """Each takes several chunks with it, headers and all."""
    size, first = 2048, subject.chunks[subject.started + 1][1]
    for start in some(range(first, len(subject.data) - size), 6, 200):
        data = subject.data[:start] + b"\xa5" * size + subject.data[start + size :]
        changed = [at for at in range(start, start + size) if data[at] != subject.data[at]]
        begin, end = subject.index_at(changed[0]), subject.index_at(changed[-1])
        samples, said = subject.open(data)
        kept = sum(subject.samples[:begin]) + sum(subject.samples[subject.next_frame(end) :])
        assert samples == kept, (start, said)
        assert f"damaged at byte {subject.chunks[begin][1]}" in said


def test_an_agents_own_frames_are_places_to_go_on_from(errand, tmp_path):
    capture = tmp_path / "run.plc"
    record(capture, "--no-kernel", "--rate", "4000", errand, "churn", "400")
    subject = Subject(capture)
    index = [i for i, count in enumerate(subject.samples) if count][2]
    if subject.next_frame(index) == len(subject.chunks):
        pytest.skip("so many samples were dropped that one frame holds the rest")
    samples, said = subject.open(subject.flipped(subject.chunks[index][1] + 30, 1))
    assert samples == subject.without(index)
    assert "the records from about" in said
    assert self_counts(capture).most_common(1)[0][0] == "churn"


def copies(capture):
    """Maps the path of each file that the capture keeps to its copy."""
    notes = (fields(payload) for kind, payload in read_capture(capture) if kind == FILE)
    return {note[2][:-1].decode(): capture / "files" / note[7][:-1].decode() for note in notes}


DAMAGES = {
    "is missing": lambda path: path.unlink(),
    "is damaged": lambda path: path.write_bytes(path.read_bytes()[:-100]),
    "is damaged ": lambda path: path.write_bytes(path.read_bytes().replace(b"hot\0", b"hit\0")),
}


@pytest.mark.parametrize("state", DAMAGES)
def test_a_copy_that_has_changed_gives_no_names(tmp_path, state):
    program, capture = build_errand(tmp_path / "errand", "-static"), tmp_path / "run.plc"
    record(capture, "--no-kernel", program, "burn", "100")
    whole = self_counts(capture)
    DAMAGES[state](copies(capture)[str(program)])
    said = pathline("report", capture).stderr
    assert f"the capture's copy of {program}, files/" in said and state.strip() in said
    assert self_counts(capture) == whole, "the program itself is still there"
    program.unlink()
    left = self_counts(capture)
    assert not {"hot", "hit"} & left.keys() and left.total() == whole.total()


@needs_root
def test_every_other_file_is_checked_too(tmp_path):
    capture = tmp_path / "run.plc"
    record(capture, "dd", "if=/dev/zero", "of=/dev/null", "count=300000")
    total = self_counts(capture).total()
    kept = copies(capture)
    assert any("kallsyms" in copy.name for copy in kept.values())
    for path, copy in kept.items():
        data = bytearray(copy.read_bytes())
        data[len(data) // 2] ^= 1
        copy.write_bytes(data)
        assert f"{path}, files/{copy.name}, is damaged" in pathline("report", capture).stderr
    shutil.rmtree(capture / "files")
    assert self_counts(capture).total() == total


def test_a_capture_without_its_stream(recorded, tmp_path):
    capture = shutil.copytree(recorded, tmp_path / "run.plc")
    (capture / "stream").unlink()
    assert "run.plc/stream is missing" in pathline("report", capture, status=1).stderr
