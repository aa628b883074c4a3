"""A report that was cut, or has a wrong byte, gives what it had committed or names the damage."""

import json
import random
import struct

import pytest
from support.capture import finish, recording, running, wait_until
from support.survival import SEED, some
from support.tool import PATHLINE, pathline

FILE_HEADER_SIZE, BLOCK_HEADER_SIZE = 16, 24
SEGMENT, COMMIT, SAMPLES = 2, 4, 0
# Between them they read the tables, each column of samples, the source and the machine code.
PROBES = [
    ["--view", "call-paths"],
    ["--view", "thread-stacks", "--from", "0.01"],
    ["--view", "source", "--function", "hot"],
    ["--view", "instructions", "--function", "hot"],
]


def blocks(data):
    """(kind, offset, where its body begins, where it ends, its samples) of each whole block."""
    offset = FILE_HEADER_SIZE
    while offset + BLOCK_HEADER_SIZE <= len(data):
        kind, head_size, body_size = struct.unpack_from("<IIQ", data, offset)
        head = offset + BLOCK_HEADER_SIZE
        if head + head_size + body_size > len(data):
            return
        stream, _, rows = struct.unpack_from("<III", data, head) if kind == SEGMENT else (-1, 0, 0)
        yield (
            kind,
            offset,
            head + head_size,
            head + head_size + body_size,
            rows * (stream == SAMPLES),
        )
        offset = head + head_size + body_size


def committed_samples(data):
    """None without a commit."""
    committed, written = None, 0
    for kind, *_, samples in blocks(data):
        written += samples
        committed = written if kind == COMMIT else committed
    return committed


@pytest.fixture(scope="module")
def data(errand, tmp_path_factory):
    """A live report, since it has many commits."""
    folder = tmp_path_factory.mktemp("report")
    capture, live = folder / "run.plc", folder / "live.plr"
    with (
        recording(capture, "--no-kernel", errand, "burn", "900000") as recorder,
        running(PATHLINE, "analyze", capture, "--follow", "-o", live) as analysis,
    ):
        wait_until(lambda: live.exists() and (committed_samples(live.read_bytes()) or 0) > 300)
        recorder.terminate()
        finish(recorder)
        finish(analysis)
    return live.read_bytes()


def ask(report, *words):
    done = pathline("report", report, "--format", "json", *words, status=None)
    assert done.returncode in (0, 1), done.stderr
    return (None if done.returncode else json.loads(done.stdout)["rows"]), done.stderr


def samples_in(report):
    found, said = ask(report, "--view", "functions")
    return None if found is None else sum(row["self"] for row in found), said


def test_cuts(data, tmp_path):
    report = tmp_path / "cut.plr"
    boundaries = [offset for _, offset, *_ in blocks(data)]
    for size in boundaries + some(range(FILE_HEADER_SIZE, len(data)), 30, 3000):
        report.write_bytes(data[:size])
        samples, said = samples_in(report)
        assert samples == committed_samples(data[:size]), (size, said)
        assert "cut.plr is unfinished or was cut short" in said, (size, said)


def test_a_flipped_byte_in_a_head_leaves_the_commits_before_it(data, tmp_path):
    report, choice = tmp_path / "flipped.plr", random.Random(SEED)
    heads = [(offset, at) for _, offset, body, *_ in blocks(data) for at in range(offset, body)]
    for offset, position in some(heads, 60, 4000):
        changed = bytearray(data)
        changed[position] ^= choice.randrange(1, 256)
        report.write_bytes(changed)
        samples, said = samples_in(report)
        assert samples == committed_samples(data[:offset]), (position, said)
        assert f"damaged at byte {offset}" in said, (position, said)


def test_a_flipped_byte_elsewhere_costs_only_the_views_that_read_it(data, tmp_path):
    report, choice = tmp_path / "flipped.plr", random.Random(SEED)
    report.write_bytes(data)
    whole = [ask(report, *probe)[0] for probe in PROBES]
    assert None not in whole
    bodies = [range(body, end) for _, _, body, end, _ in blocks(data) if end > body]
    positions = [choice.choice(body) for body in bodies for _ in range(50)]
    for position in some(positions, 30, 1000):
        changed = bytearray(data)
        changed[position] ^= choice.randrange(1, 256)
        report.write_bytes(changed)
        for probe, expected in zip(PROBES, whole, strict=True):
            found, said = ask(report, *probe)
            assert found == expected or (found is None and "damaged at byte" in said), position
    # The first segment may end before the probe's range begins.
    _, _, body, end, _ = max(blocks(data), key=lambda block: block[-1])
    report.write_bytes(data[:body] + bytes(byte ^ 1 for byte in data[body:end]) + data[end:])
    found, said = ask(report, *PROBES[1])
    assert found is None and "damaged at byte" in said


def test_a_flipped_byte_in_the_files_header(data, tmp_path):
    report = tmp_path / "flipped.plr"
    for position in range(FILE_HEADER_SIZE):
        changed = bytearray(data)
        changed[position] ^= 0x10
        report.write_bytes(changed)
        samples, said = samples_in(report)
        if position < 12:  # the magic and the version
            assert samples is None and "flipped.plr" in said
        else:
            assert samples == committed_samples(data)
