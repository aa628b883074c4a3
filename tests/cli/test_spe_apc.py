"""SPE records give the same figures in gatord's aux frames as in a perf.data, however the frames
cut them. The captures are made up."""

import json
import random
import struct

import pytest
from support import apc, spe
from support.apc import Event, counted, packed
from support.capture import record
from support.gatord import DATA, Gatord, message
from support.programs import code_segment
from support.spe import Lists, encode
from support.tool import outside_data, pathline, rows

SPE = Event(6, kind=spe.PMU_TYPE, period=1000)
AUX_FRAME, SYNC_FRAME = 14, 15


def make_frames(described, streams, timer_hz, first_count, seed):
    """Each core's stream in frames of any size. The timer stands at `first_count` at the start."""
    device = {"perf.devices.arm_spe_0.type": str(spe.PMU_TYPE)}
    frames = apc.beginning(SPE.describe(), *described, cores=[0x41D0C] * len(streams), **device)
    for second in range(3):
        time, count = apc.ZERO + second * apc.SECOND, first_count + second * timer_hz
        frames.append(packed(SYNC_FRAME, 0, 1, 1, timer_hz, time, count))
    chance = random.Random(seed)
    offsets = [0] * len(streams)
    while left := [cpu for cpu, stream in enumerate(streams) if offsets[cpu] < len(stream)]:
        cpu = chance.choice(left)
        data = streams[cpu][offsets[cpu] :][: chance.choice([1, 2, 3, 7, 50, 1001])]
        frames.append(packed(AUX_FRAME, cpu, offsets[cpu]) + counted(data))
        offsets[cpu] += len(data)
    return frames


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    return Lists(tmp_path_factory.mktemp("lists"))


def story_frames(lists, seed):
    code = code_segment(lists.program)
    described = [apc.thread(7, 7, "lists"), apc.thread(7, 8, "consumer")]
    described.append(apc.maps(7, spe.BIAS + code.address, code.size, code.offset, "/opt/lists"))
    streams = [encode(operations) for operations in lists.story()]
    first_count = (2 * 10**9 - spe.ZERO_NS) // 40
    return make_frames(described, streams, 25_000_000, first_count, seed)


@pytest.mark.parametrize("seed", [1, 2])
def test_aux_frames_give_what_a_perf_data_does(lists, tmp_path, seed):
    capture = apc.write(tmp_path / "run.apc", story_frames(lists, seed))
    data = lists.write_story(tmp_path / "perf.data")
    for view, *more in ["lines"], ["memory"], ["lines", "--from", 0.3, "--to", 0.4, "--tid", 8]:
        words = ["--source", "spe", "--image", lists.program, *more]
        assert rows(capture, view, *words) == rows(data, view, *words) != []


def test_aux_frames_that_a_follower_gets_late_end_at_their_own_times(lists, tmp_path):
    frames = story_frames(lists, 1)
    aux = [frame for frame in frames if frame[0] == AUX_FRAME]
    early = [*frames[: -len(aux)], apc.busy(0, 2000)]
    capture = apc.write(tmp_path / "run.apc", [])
    live = spe.follow(capture, "0000000000", apc.framed(early), apc.framed(aux), "timer")
    pathline("analyze", capture, "-o", tmp_path / "saved.plr")
    assert spe.dumped(live) == spe.dumped(tmp_path / "saved.plr")
    assert "spe-late" not in spe.doubts(live)


def test_the_recorders_count_includes_the_records(lists, tmp_path):
    stream = b"".join(message(DATA, frame) for frame in [*story_frames(lists, 1), b""])
    with Gatord() as daemon:
        daemon.capture = lambda: daemon.send(stream)
        said = record(tmp_path / "run.apc", "-t", daemon.address)
    assert f"recorded: {sum(map(len, lists.story()))} samples" in said


def take_apart(path):
    """The threads, the mappings and each core's SPE bytes of a perf.data."""
    contents = path.read_bytes()
    offset, size = struct.unpack_from("<QQ", contents, 40)
    end, described, streams = offset + size, [], {}
    while offset < end:
        kind, _, length = struct.unpack_from("<IHH", contents, offset)
        body = contents[offset + 8 : offset + length]
        offset += length
        if kind == 3:
            described.append(apc.thread(*struct.unpack_from("<II", body), text_at(body, 8)))
        elif kind == 7:
            pid, _, tid = struct.unpack_from("<III", body)
            described.append(apc.thread(pid, tid, "forked"))
        elif kind in (1, 10):
            pid, _, *place = struct.unpack_from("<IIQQQ", body)
            described.append(apc.maps(pid, *place, text_at(body, 32 if kind == 1 else 64)))
        elif kind == 71:
            size, *_, cpu = struct.unpack_from("<QQQIII", body)
            streams[cpu] = streams.get(cpu, b"") + contents[offset : offset + size]
            offset += size
    return described, [stream for _, stream in sorted(streams.items())]


def text_at(body, offset):
    return body[offset:].split(b"\0")[0].decode()


def test_the_outside_recording_gives_its_expected_values_as_aux_frames(tmp_path):
    folder = outside_data("spe") / "synthetic"
    frames = make_frames(*take_apart(folder / "perf.data"), 10**9, 0, 3)
    capture = apc.write(tmp_path / "run.apc", frames)
    found = rows(capture, "lines", "--source", "spe", "--sysroot", folder / "sysroot")
    lines = {f"{row['function']}:{row['line']}": row | {"samples": row["self"]} for row in found}
    expected = json.loads((folder / "expected.json").read_text())
    assert set(lines) == set(expected)
    for line, values in expected.items():
        assert {name: lines[line][name] for name in values} == values
