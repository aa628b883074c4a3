"""SPE records give the same figures in gatord's aux frames as in a perf.data, however the frames
cut them. The captures are made up."""

import json
import random
import struct

import pytest
from support import apc, spe
from support.apc import Event, counted, packed
from support.programs import code_segment
from support.spe import Lists, encode
from support.tool import outside_data, rows

SPE = Event(6, kind=spe.PMU_TYPE, period=1000)
AUX_FRAME, SYNC_FRAME = 14, 15


def write_capture(folder, described, streams, timer_hz, first_count, seed):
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
    return apc.write(folder, frames)


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    return Lists(tmp_path_factory.mktemp("lists"))


@pytest.mark.parametrize("seed", [1, 2])
def test_aux_frames_give_what_a_perf_data_does(lists, tmp_path, seed):
    code = code_segment(lists.program)
    described = [apc.thread(7, 7, "lists"), apc.thread(7, 8, "consumer")]
    described.append(apc.maps(7, spe.BIAS + code.address, code.size, code.offset, "/opt/lists"))
    streams = [encode(operations) for operations in lists.story()]
    first_count = (2 * 10**9 - spe.ZERO_NS) // 40
    capture = write_capture(tmp_path / "run.apc", described, streams, 25_000_000, first_count, seed)
    data = lists.write_story(tmp_path / "perf.data")
    for view, *more in ["lines"], ["memory"], ["lines", "--from", 0.3, "--to", 0.4, "--tid", 8]:
        words = ["--source", "spe", "--image", lists.program, *more]
        assert rows(capture, view, *words) == rows(data, view, *words) != []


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
    capture = write_capture(tmp_path / "run.apc", *take_apart(folder / "perf.data"), 10**9, 0, 3)
    found = rows(capture, "lines", "--source", "spe", "--sysroot", folder / "sysroot")
    lines = {f"{row['function']}:{row['line']}": row | {"samples": row["self"]} for row in found}
    expected = json.loads((folder / "expected.json").read_text())
    assert set(lines) == set(expected)
    for line, values in expected.items():
        assert {name: lines[line][name] for name in values} == values
