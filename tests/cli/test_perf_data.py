"""perf.data in all its forms, and the history of the processes in it."""

import random
import struct

import pytest
from support import programs
from support.perf_file import PerfFile, framed, words
from support.programs import assert_plain_profile, build, perf_record, self_counts
from support.tool import pathline, rows, run, stacks

BIAS = 0x5500000000


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("plain") / "plain", "plain.c")


@pytest.fixture(scope="module")
def hot(plain):
    return BIAS + programs.symbols(plain)["hot"][0]


def counts(recording, **options):
    return {row["source"]: row["samples"] for row in rows(recording, "summary", **options)}


def simple(plain, hot, samples=5, **options):
    file = PerfFile(**options)
    file.load(plain, BIAS, path=plain)
    for _ in range(samples):
        file.sample(hot)
    return file


def test_compressed_by_perf(tmp_path, plain):
    assert_plain_profile(perf_record(tmp_path, plain, options=("--call-graph", "dwarf", "-z"))[0])


def test_piped_from_perf_and_read_from_standard_input(tmp_path, plain):
    data = run(
        *programs.PERF_RECORD,
        "-e",
        "cpu-clock",
        "--call-graph",
        "dwarf",
        "-F",
        "1009",
        "-o",
        "-",
        plain,
        text=False,
    ).stdout
    (tmp_path / "piped.data").write_bytes(data)
    assert_plain_profile(tmp_path / "piped.data")
    pathline("analyze", "-", "-o", tmp_path / "stdin.plr", input=data, text=False)
    assert stacks(tmp_path / "stdin.plr") == stacks(tmp_path / "piped.data")


def test_each_event_is_a_data_source(tmp_path, plain):
    options = ("-g", "-e", "{task-clock,page-faults/period=1/}")
    recording, _ = perf_record(tmp_path, plain, options=options)
    events = [
        line.strip().removesuffix(":")
        for line in run("perf", "script", "-i", recording, "-G", "-F", "event").stdout.splitlines()
    ]
    assert counts(recording) == {name: events.count(name) for name in set(events)}
    assert len(set(events)) == 3


def test_group_that_reads_its_members(tmp_path, plain):
    run(
        *programs.PERF_RECORD,
        "-e",
        "{cpu-clock,page-faults}:S",
        "-F",
        "1009",
        "--call-graph",
        "dwarf",
        "-o",
        tmp_path / "perf.data",
        plain,
    )
    assert_plain_profile(tmp_path / "perf.data")


def test_one_pmu_for_each_kind_of_core(tmp_path, plain, hot):
    file = simple(plain, hot, events=((0, 8 << 32), (0, 9 << 32)))
    file.sample(hot, event=1)
    assert counts(file.write(tmp_path / "perf.data")) == {"cycles": 5, "cycles#2": 1}


@pytest.mark.parametrize("kind", [81, 83])
def test_compressed_records_split_anywhere(tmp_path, plain, hot, kind):
    file = simple(plain, hot, samples=3000)
    packed = run("zstd", "-c", input=b"".join(file.records), text=False).stdout
    pieces = [packed[at : at + 1001] for at in range(0, len(packed), 1001)]
    assert len(pieces) > 2
    bodies = pieces if kind == 81 else [words([len(p)]) + p + bytes(-len(p) % 8) for p in pieces]
    file.records = [framed(kind, body) for body in bodies]
    assert self_counts(file.write(tmp_path / "perf.data"), "--no-inline") == {"hot": 3000}


@pytest.mark.parametrize("size", [64, 72, 96, 136, 200])
@pytest.mark.parametrize("form", [PerfFile.seekable, PerfFile.piped])
def test_attributes_of_any_size(tmp_path, plain, hot, size, form):
    (tmp_path / "perf.data").write_bytes(form(simple(plain, hot, attr_size=size)))
    assert self_counts(tmp_path / "perf.data", "--no-inline") == {"hot": 5}


def test_unknown_records_and_features_pass_in_silence(tmp_path, plain, hot):
    file = simple(plain, hot, samples=2000)
    file.records[3:3] = [framed(kind, bytes(24)) for kind in (45, 63, 120, 5000)]
    file.features |= {47: b"future", 100: bytes(999)}
    done = pathline("analyze", file.write(tmp_path / "perf.data"))
    assert "warning" not in done.stderr
    assert counts(tmp_path / "perf.plr") == {"cpu-clock": 2000}


def test_simpleperf_brings_its_own_symbols(tmp_path):
    file = PerfFile("aarch64")
    file.map("/system/lib64/libold.so", 0x7000001000, 0x1000, 0x1000)
    file.map("/system/lib64/libnew.so", 0x7100001000, 0x1000, 0x1000)
    file.records.append(struct.pack("<IHH", 32999, 1, 8) + bytes(1 << 16))
    file.sample(0x7000001010)
    file.sample(0x7100001010)
    old = (
        b"/system/lib64/libold.so\0"
        + struct.pack("<IQIQI", 2, 0x5000, 1, 0x5000, 32)
        + b"_ZN3old4drawEv\0"
        + words([0x1000])
    )
    new = b"\x0a\x17/system/lib64/libnew.so\x10\x02\x18\x80\x40"
    new += b"\x22\x0b\x08\x80\x40\x10\x20\x1a\x04tick\x32\x03\x08\x80\x20"
    file.features |= {128: words([len(old)], "I") + old, 132: words([len(new)], "I") + new}
    assert self_counts(file.write(tmp_path / "perf.data")) == {"old::draw()": 1, "tick": 1}


def test_killed_recorder(tmp_path, plain):
    recording, _ = perf_record(tmp_path, plain)
    data = bytearray(recording.read_bytes())
    start, size = struct.unpack_from("<QQ", data, 40)
    data[48:56] = bytes(8)
    recording.write_bytes(data[: start + size - 20000])
    assert_plain_profile(recording)
    assert rows(recording, "info")[0]["is_incomplete"]
    assert "cut short" in programs.warnings(recording)["recording"]


def test_events_are_put_in_order_across_rounds(tmp_path, plain, hot):
    file = PerfFile()
    file.sample(hot, time=30)
    file.end_round()
    file.load(plain, BIAS, path=plain, time=20)
    file.sample(hot, time=10)
    file.end_round()
    assert self_counts(file.write(tmp_path / "perf.data"), "--no-inline") == {
        "[unknown]": 1,
        "hot": 1,
    }


def test_only_a_real_fork_inherits_mappings(tmp_path, plain, hot):
    file = simple(plain, hot, samples=0)
    file.name(1, "parent")
    file.fork(2, 1)
    file.fork(3, 1, is_synthetic=True)
    file.name(3, "older")
    file.sample(hot, pid=2)
    file.sample(hot, pid=3)
    assert stacks(file.write(tmp_path / "perf.data"), "--no-inline") == {
        ("parent", "hot"): 1,
        ("older", "[unknown]"): 1,
    }


def test_exec_and_a_reused_pid_start_afresh(tmp_path, plain, hot):
    file = simple(plain, hot, samples=1)
    file.name(1, "before")
    file.name(1, "after", is_exec=True)
    file.sample(hot)
    file.load(plain, BIAS, path=plain)
    file.exit(1)
    file.sample(hot)
    file.name(7, "stranger")
    file.fork(1, 7)
    file.sample(hot)
    expected = [
        ("before", "hot"),
        ("after", "[unknown]"),
        ("after", "hot"),
        ("stranger", "[unknown]"),
    ]
    assert stacks(file.write(tmp_path / "perf.data"), "--no-inline") == dict.fromkeys(expected, 1)


def test_loss_is_counted_and_casts_doubt_on_names(tmp_path, plain, hot):
    file = simple(plain, hot, samples=90)
    file.lose(10)
    recording = file.write(tmp_path / "perf.data")
    summary = rows(recording, "summary")[0]
    assert (summary["lost"], summary["lost_percent"]) == (10, 10)
    assert "names may be wrong" in programs.warnings(recording)["lost-mappings"]


def test_damage_never_crashes(tmp_path, plain):
    recording, _ = perf_record(tmp_path, plain, options=("--call-graph", "dwarf,512"))
    whole = recording.read_bytes()
    chance = random.Random(2)
    for attempt in range(60):
        data = bytearray(whole[: chance.randrange(len(whole))] if attempt % 4 == 0 else whole)
        for _ in range(40):
            data[chance.randrange(min(len(data), 3000 if attempt % 2 else len(data)))] = (
                chance.randrange(256)
            )
        recording.write_bytes(data)
        done = pathline("report", recording, status=None)
        assert (
            done.returncode in (0, 1)
            and "signal" not in done.stderr
            and "crashed" not in done.stderr
        )
