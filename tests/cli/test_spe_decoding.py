"""Reading SPE from perf.data. All records are synthetic, but for the few that others published."""

import json
import random
import re

import pytest
from support import spe
from support.perf_file import ANYONE
from support.spe import LOAD, Operation, SpeFile, doubts, dumped, encode, packet
from support.tool import outside_data, pathline, rows, run

START = 2 * 10**9
KERNEL_TEXT, MODULE_TEXT = 0xFFFF_8000_1000_0000, 0xFFFF_8000_0900_0000
PROGRAM, LIBRARY = 0x40_0000, 0xFFFF_9000_0000
# No file is found, so an address in an image is an offset in its mapping; the kernel's is itself.
BASES = {"app": PROGRAM, "libwork.so": LIBRARY, "[kernel]": 0, "[motor]": MODULE_TEXT}


def machine(**options):
    file = SpeFile(**options)
    file.map("[kernel.kallsyms]_text", KERNEL_TEXT, 1 << 24, KERNEL_TEXT, ANYONE, time=0)
    file.map("[motor]", MODULE_TEXT, 1 << 16, 0, ANYONE, time=0)
    for pid in 100, 200:
        file.name(pid, f"app{pid}")
        file.map("/opt/app", PROGRAM, 1 << 16, pid=pid)
        file.map("/opt/libwork.so", LIBRARY, 1 << 16, pid=pid)
        for tid in pid + 1, pid + 2:
            file.thread(pid, tid, f"worker{tid}")
    return file


def analysed(file, folder, is_piped=False):
    data, report = folder / "perf.data", folder / "spe.plr"
    data.write_bytes(file.piped() if is_piped else file.seekable())
    report.unlink(missing_ok=True)
    pathline("analyze", data, "-o", report)
    return report


def any_operation(chance, time):
    base = chance.choice([PROGRAM, LIBRARY, KERNEL_TEXT, MODULE_TEXT])
    operation = Operation(base + 4 * chance.randrange(1 << 14), time)
    operation.kind = chance.choice([spe.OTHER, LOAD, spe.STORE, spe.BRANCH])
    operation.events = chance.randrange(1 << 12)
    operation.latency = chance.randrange(4096)
    if operation.kind in (LOAD, spe.STORE):
        operation.data = chance.choice([0, 0xFFFF << 48]) | chance.randrange(1, 1 << 48)
        operation.translation, operation.source = chance.randrange(64), chance.randrange(16)
    return operation


def busy_machine(seed, has_contexts):
    """Four cores change threads every hundred operations or so."""
    chance = random.Random(seed)
    file = machine()
    for cpu in range(4):
        time, running = START, (0, 0)
        for _ in range(8):
            pid = chance.choice([100, 200])
            before, running = running, (pid, pid + chance.randrange(3))
            time += 40
            file.switch(cpu, time, before, running)
            operations = []
            for _ in range(chance.randrange(50, 150)):
                time += 40 * chance.randrange(1, 500)
                operations.append(any_operation(chance, time))
                operations[-1].tid = running[1] if has_contexts else None
            file.piece(cpu, encode(operations, seed), time=time)
    return file


@pytest.mark.parametrize("has_contexts", [True, False])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_operation_agrees_with_perf(tmp_path, seed, has_contexts):
    report = analysed(busy_machine(seed, has_contexts), tmp_path)
    fields = ["--itrace=i1i", "--ns", "-F", "tid,cpu,time,addr,weight,ip"]
    text = run("perf", "script", "-f", "-i", tmp_path / "perf.data", *fields).stdout
    found = re.findall(r"^ *(\d+) +\[(\d+)\] +(\d+)\.(\d{9}): +(\w+) +(\d+) +(\w+)", text, re.M)
    theirs = [
        (int(seconds + ns), int(cpu), int(tid), int(pc, 16), int(data, 16), int(latency))
        for tid, cpu, seconds, ns, data, latency, pc in found
    ]
    ours = [
        (time, cpu, tid, BASES[image] + address, data, latency)
        for time, cpu, tid, image, address, data, latency in dumped(report)
    ]
    assert len(theirs) > 2000
    assert sorted(ours) == sorted(theirs)
    assert {row[3] for row in dumped(report)} == set(BASES)
    assert {(row["pid"], row["tid"] // 100 * 100) for row in rows(report, "threads")} >= {
        (100, 100),
        (200, 200),
    }


@pytest.mark.parametrize("is_piped", [False, True])
def test_pieces_may_be_cut_anywhere(tmp_path, is_piped):
    chance = random.Random(4)
    operations = [any_operation(chance, START + 40 * step) for step in range(300)]
    data = encode(operations)
    whole, cut = machine(), machine()
    for file in whole, cut:
        file.switch(0, START - 1, (0, 0), (100, 101))
    whole.piece(0, data)
    while data:
        size = chance.randrange(1, 30)
        cut.piece(0, data[:size])
        data = data[size:]
    expected = dumped(analysed(whole, tmp_path))
    assert [row[6] for row in expected] == [operation.latency for operation in operations]
    assert dumped(analysed(cut, tmp_path, is_piped)) == expected


def test_data_that_is_written_late_still_meets_the_mappings_of_its_time(tmp_path):
    file = machine()
    file.switch(0, START, (0, 0), (100, 100))
    file.map("/opt/plugin.so", LIBRARY, 1 << 16, pid=100, time=START + 1000)
    for turn in range(1, 5):
        file.switch(0, START + 2000 * turn, (100, 100), (200, 200))
        file.end_round()
        file.records.append(file.records[-2] * 30000)  # more than is read at once
    file.piece(0, encode(Operation(LIBRARY, START + 40 * step) for step in (1, 30, 60)))
    found = [(row[2], row[3]) for row in dumped(analysed(file, tmp_path))]
    assert found == [(100, "libwork.so"), (100, "plugin.so"), (200, "libwork.so")]


def test_each_core_has_the_data_sources_of_its_design(tmp_path):
    ampere_one, unknown = 0xC00FAC40, 0x481FD010
    file = machine(midrs=[spe.NEOVERSE_N1, ampere_one, unknown], first_midr=None)
    for cpu in range(3):
        load = Operation(PROGRAM, START, LOAD, source=8, tid=100)
        store = Operation(PROGRAM, START, spe.STORE, source=8, tid=100)
        file.piece(cpu, encode([load, store, Operation(PROGRAM, START, LOAD, tid=100)]))
    report = analysed(file, tmp_path)
    origins = [
        {name: count for name, count in row.items() if name.startswith("from_") and count}
        for cpu in range(3)
        for row in rows(report, "functions", "--cpu", cpu)
    ]
    assert origins == [{"from_l2": 1}, {"from_l1d": 1}, {}]
    assert doubts(report)["spe-origins"] == 1


def test_unknown_packets_are_skipped_by_their_size(tmp_path):
    chance = random.Random(5)
    # Their payloads would pass for ends of records and for timestamps.
    unknown = [packet(0x7F, 0x7101_0101_0101_0171), packet(0xDC, 0x0171), b"\x05", b"\x24\x4c\x01"]
    unused = [packet(0xB1, 2**63), packet(0xB4, 1), packet(0x9C, 1), b"\x21" + packet(0x98, 99)]
    file = machine()
    operations = [Operation(PROGRAM, START + 40 * n, latency=n, tid=100) for n in range(50)]
    file.piece(0, b"".join(each.encode(chance, unknown + unused) for each in operations))
    report = analysed(file, tmp_path)
    assert [row[6] for row in dumped(report)] == list(range(50))
    assert doubts(report)["spe-unknown"] == 200


def test_truncation_and_collisions_are_counted_and_spoil_no_record(tmp_path):
    def some(first):
        return encode(
            Operation(PROGRAM, START + 40 * n, latency=n, tid=100) for n in range(first, first + 5)
        )

    file = machine()
    file.piece(0, some(0)[:-3], spe.TRUNCATED | spe.PARTIAL)
    file.piece(0, some(5), spe.COLLISION)
    file.piece(0, some(10)[:-3], spe.COLLISION)
    file.offsets[0, ANYONE] += 4096
    file.piece(0, some(15)[:-3])
    report = analysed(file, tmp_path)
    assert [row[6] for row in dumped(report)] == [n for n in range(19) if n not in (4, 14)]
    assert doubts(report) == {
        "spe-truncated": 1,
        "spe-collisions": 2,
        "spe-gaps": 1,
        "spe-broken": 3,
    }


def test_a_recording_by_thread_without_timestamps(tmp_path):
    file = machine(has_clock=False)
    for tid in 101, 202:
        file.piece(-1, encode([Operation(PROGRAM)] * tid), tid=tid)
    report = analysed(file, tmp_path)
    threads = {(row["pid"], row["tid"]): row["samples"] for row in rows(report, "threads")}
    assert threads == {(100, 101): 101, (200, 202): 202}
    assert doubts(report)["spe-untimed"] == 303


def test_before_its_first_switch_a_core_runs_the_thread_that_it_started_with(tmp_path):
    file = machine()
    file.on_core(12, spe.words([200, 201], "I"), 0, START)
    file.piece(0, encode([Operation(PROGRAM, START + 40)]), tid=100)
    file.piece(1, encode([Operation(PROGRAM, START + 80)] * 2), tid=102)
    threads = {(row["pid"], row["tid"]) for row in rows(analysed(file, tmp_path), "threads")}
    assert threads == {(200, 201), (100, 102)}


def test_a_file_that_is_cut_short_or_holds_noise_gives_what_it_can(tmp_path):
    file = machine()
    file.piece(0, encode(Operation(PROGRAM, START + 40 * n, tid=100) for n in range(100)))
    data = tmp_path / "cut.data"
    data.write_bytes(file.piped()[:-500])
    assert 80 < rows(data, "summary")[0]["samples"] < 100
    noisy = machine()
    noisy.piece(0, random.Random(6).randbytes(200_000))
    report = analysed(noisy, tmp_path)
    assert {"spe-unknown", "spe-broken"} <= set(doubts(report))
    for view in "lines", "call-paths", "memory", "memory-accesses":
        assert rows(report, view)


def test_the_outside_recording_gives_its_expected_values_by_line():
    folder = outside_data("spe") / "synthetic"
    found = rows(folder / "perf.data", "lines", "--source", "spe", "--sysroot", folder / "sysroot")
    lines = {f"{row['function']}:{row['line']}": row | {"samples": row["self"]} for row in found}
    expected = json.loads((folder / "expected.json").read_text())
    assert set(lines) == set(expected)
    for line, values in expected.items():
        assert {name: lines[line][name] for name in values} == values


def test_records_that_others_published(tmp_path):
    folder = outside_data("spe")
    file = SpeFile()
    file.piece(0, b"".join((folder / f"spe-b1-ts{n}.rebuilt.bin").read_bytes() for n in (0, 1)))
    report = analysed(file, tmp_path)
    assert [row[4:] for row in dumped(report)] == [(0x7FFDBF2143E0, 0, n) for n in (40, 42)]
    row = rows(report, "functions")[0]
    assert (row["branches"], row["issue_latency"]) == (2, 39 + 41)

    wrapped = folder / "published-records.synthetic-wrapper.data"
    text = run("perf", "script", "-f", "-i", wrapped, "--itrace=i1i", "-F", "ip,addr,weight").stdout
    found = re.findall(r"^ *(\w+) +(\d+) +(\w+)", text, re.M)
    pathline("analyze", wrapped, "-o", tmp_path / "published.plr")
    ours = sorted(row[4:] for row in dumped(tmp_path / "published.plr"))
    assert len(ours) == 4
    assert ours == sorted((int(pc, 16), int(data, 16), int(cost)) for data, cost, pc in found)
