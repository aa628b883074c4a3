"""The limits in docs/limits.md: what is within them works, and a small file that claims or unpacks
to something huge is refused clearly. Every command runs under a cap on memory and CPU time."""

import json
import lzma
import os
import resource
import struct
import zipfile
from pathlib import Path

import pytest
from support import apc, made_report
from support import made_capture as made
from support.capture import record, write_tree
from support.made_capture import MadeCapture, payload, sealed, zstd
from support.perf_file import CHAIN_USER, KERNEL, PerfFile, framed, words
from support.programs import build, symbols
from support.tool import pathline, run

MIB = 1 << 20
# Ten times what the slowest of these takes.
MOST_CPU_SECONDS = 20
MOST_BYTES = 768 * MIB
BIAS = 0x400000


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))


def capped(*words, status=0):
    """Each thread's stack counts against the cap, so their number is fixed."""
    environment = {**os.environ, "PATHLINE_THREADS": "2"}
    return pathline(*words, status=status, preexec_fn=cap, env=environment)


def view(source, name, *words):
    """The rows, and the warnings."""
    done = capped("report", source, "--view", name, "--format", "json", *words)
    return json.loads(done.stdout)["rows"], done.stderr


def samples_and_warnings(source):
    found, warnings = view(source, "summary")
    return sum(row["samples"] for row in found), warnings


def refusal(source, *words, status=1):
    errors = capped("report", source, *words, status=status).stderr
    assert "remedy:" in errors or status == 2
    return errors


@pytest.fixture
def path(tmp_path):
    return tmp_path / "input"


def with_chunks_after_a_sample(path, *chunks):
    capture = MadeCapture()
    capture.sample(BIAS)
    *start, end = (sealed(*chunk) for chunk in capture.chunks())
    return capture.write(path, [*start, *chunks, end])


def packed_records(records):
    return sealed(made.RECORDS, zstd(bytes(8) + records), 1, 8 + len(records))


def test_the_largest_chunk_of_the_largest_records_is_read(path):
    capture = MadeCapture(chains=True)
    capture.sample(BIAS, chain=[CHAIN_USER, *[BIAS] * 8182])
    assert len(capture.records[0]) == 65528
    largest = packed_records(capture.records[0] * (16 * MIB // 65528))
    *start, _, end = (sealed(*chunk) for chunk in capture.chunks())
    assert samples_and_warnings(capture.write(path, [*start, largest, end]))[0] == 256


@pytest.mark.parametrize("claimed", [8, 16 * MIB + 1, 2**32 - 1])
def test_a_chunk_that_unpacks_to_more_is_damage(path, claimed):
    chunk = sealed(made.RECORDS, zstd(bytes(17 * MIB)), 1, claimed)
    samples, warnings = samples_and_warnings(with_chunks_after_a_sample(path, chunk))
    assert samples == 1
    assert "damaged" in warnings


EMPTY_RECORDS = framed(0, b"") * (MIB - 1)
MARKERS = framed(made.ANNOTATION, words([1, 60000, 1, 0, 0, 0], "I") + b"\6\1\0\0\0\1" * 10000)
SPE_PIECES = framed(made.SPE_PIECE, words([0, 60000, 0, 0, 0, 0], "I") + bytes(60000))


@pytest.mark.parametrize("kind", ["records", "annotations", "spe"])
def test_a_capture_that_unpacks_to_countless_events_is_cut_short(path, kind):
    capture = MadeCapture(sources=[("timer", made.ON_TIMER), ("spe", made.ON_OPERATIONS)])
    capture.sample(BIAS)
    capture.annotate(b"ANNOTATE 5\n" + bytes(9))
    filling = {"records": EMPTY_RECORDS, "annotations": MARKERS * 100, "spe": SPE_PIECES * 270}
    *start, end = (sealed(*chunk) for chunk in capture.chunks())
    capture.write(path, [*start, *[packed_records(filling[kind])] * 40, end])
    samples, warnings = samples_and_warnings(path)
    assert samples == 1
    assert "more than 64 events for each of its bytes" in warnings


def test_a_compressed_perf_data_that_does_is_cut_short(path):
    file = PerfFile()
    file.sample(BIAS)
    file.records += [framed(81, zstd(EMPTY_RECORDS))] * 80
    samples, warnings = samples_and_warnings(file.write(path))
    assert samples == 1
    assert "more than 64 events for each of its bytes" in warnings


def test_kernel_symbols_that_unpack_to_too_much_are_left_out(path):
    capture = MadeCapture()
    capture.sample(apc.COPY_PAGE, mode=KERNEL)
    capture.notes.append((made.FILE, payload(2, "/proc/kallsyms", b"", 0, 0, 0, "kallsyms")))
    (capture.write(path) / "files").mkdir()
    (path / "files" / "kallsyms").write_bytes(zstd(b"1 T a\n" * MIB) * 40)
    samples, warnings = samples_and_warnings(path)
    assert samples == 1
    assert "kernel's symbols is missing or damaged" in warnings


def zipped(path, *frames):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=4) as file:
        file.writestr("0000000000", apc.framed([*apc.beginning(), apc.busy(0, 1), *frames]))
    return path


def test_a_zip_that_unpacks_to_too_much_is_refused(path):
    assert "more than 200 times its size" in refusal(zipped(path, bytes(65 * MIB)))


def test_a_frame_that_unpacks_to_too_much_is_refused(path):
    readings = apc.polled(apc.MS) + apc.packed(8, 1) * 8 * MIB
    assert "unpacks to more than 255 MiB" in refusal(zipped(path, readings))


def test_a_zip_that_unpacks_to_countless_events_is_cut_short(path):
    readings = apc.polled(apc.MS) + apc.packed(8, 1) * 100_000
    assert "more than 64 events" in samples_and_warnings(zipped(path, *[readings] * 40))[1]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("program") / "plain", "plain.c")


def recording_of(program, path):
    file = PerfFile()
    file.load(program, BIAS)
    file.sample(BIAS + symbols(program)["outer"][0])
    return file.write(path)


def endless_zstd():
    """One frame of 4 GiB of zeros, in blocks of 128 KiB that each repeat one byte."""
    return b"\x28\xb5\x2f\xfd\0\x38" + b"\2\0\x10\0" * 32768


@pytest.mark.parametrize("method", ["zstd", "xz"])
def test_a_compressed_image_that_unpacks_to_too_much_is_passed_over(path, program, method):
    image = path.parent / "root" / "opt" / program.name
    image.parent.mkdir(parents=True)
    image.write_bytes(
        endless_zstd() if method == "zstd" else lzma.compress(bytes(30 * MIB), preset=0)
    )
    found, _ = view(recording_of(program, path), "images", "--sysroot", path.parent / "root")
    assert [row["status"] for row in found if row["samples"]] == ["missing"]
    assert "unpacks to too much" in found[0]["searched"]


@pytest.mark.parametrize("claimed", [100, 4 << 30, 2**64 - 1])
def test_a_debug_section_that_unpacks_to_too_much_costs_only_lines(path, program, claimed):
    section, image = path.with_name("section"), path.with_name(program.name)
    header = struct.pack("<IIQQ", 2, 0, claimed, 1)
    section.write_bytes(header + endless_zstd())
    run("objcopy", f"--update-section=.debug_info={section}", program, image)
    contents = bytearray(image.read_bytes())
    place = words([contents.index(section.read_bytes()), section.stat().st_size])
    struct.pack_into("<Q", contents, contents.index(place) - 16, 0x800)  # SHF_COMPRESSED
    image.write_bytes(contents)
    found, warnings = view(recording_of(program, path), "functions", "--image", image)
    assert [row["function"] for row in found if row["self"]] == ["outer"]
    assert ".debug_info is damaged or unpacks to too much" in warnings


def test_the_deepest_stack_that_a_record_holds_is_kept_whole(path):
    file = PerfFile(chains=True)
    file.map("/opt/app", BIAS, MIB)
    file.sample(BIAS, chain=[CHAIN_USER, *range(BIAS, BIAS + 8182 * 16, 16)])
    (line,) = capped("export", file.write(path), "--format", "folded").stdout.splitlines()
    assert line.count("[app]") == 8182


def test_a_deeper_stack_is_truncated(path, tmp_path):
    source, image = tmp_path / "down.s", tmp_path / "down"
    source.write_text(
        ".cfi_sections .debug_frame\n.global _start\n.type _start, %function\n"
        "_start: .cfi_startproc\n.cfi_def_cfa sp, 4\n.cfi_offset lr, -4\n"
        "bl _start\nnop\n.cfi_endproc\n.size _start, 8\n"
    )
    run("arm-linux-gnueabihf-gcc", "-nostdlib", "-static", "-Wl,--build-id", source, "-o", image)
    after_call = symbols(image)["_start"][0] + 4
    file = PerfFile("armv7l", registers=0xFFFF)
    file.load(image, 0)
    registers = [0] * 13 + [0x70000, 0, after_call]
    file.sample(after_call, state=(4, registers, words([after_call] * 16000, "I")))
    done = capped("export", file.write(path), "--format", "folded", "--image", image)
    frames = done.stdout.rsplit(" ", 1)[0].split(";")[1:]
    assert frames == ["[truncated]", *["_start"] * 8191]


def test_cores_beyond_the_most_lose_only_their_number(path):
    capture = MadeCapture(cores=2**32)
    for number in range(100):
        capture.describe_counter(f"level{number}", is_level=True)
        capture.reading(number, 5, 8191)
    for cpu in (8191, 8192, 2**32 - 2):
        capture.sample(BIAS)
        capture.records[-1] = capture.records[-1][:-16] + words([cpu, 1000])
    capture.now += 100 * 10**9
    samples, warnings = samples_and_warnings(capture.write(path))
    assert samples == 3
    assert "more than 8192 cores" in warnings
    assert view(path, "summary", "--cpu", 8191)[0][0]["samples"] == 1
    capped("export", path, "--format", "perfetto", "-o", path.with_name("trace"))
    assert path.with_name("trace").read_bytes().count(b"(core 8191)") == 100
    wide = ("--view", "timeline", "--series", "level0", "--by-core", "--bins", 100_000)
    assert "over 4194304 rows" in refusal(path, *wide, status=2)


def test_an_apc_has_so_many_cores(path):
    frames = [apc.data(cpu, apc.TIMER.sample(apc.MS)) for cpu in (4095, 4096)]
    samples, warnings = samples_and_warnings(apc.write(path, [*apc.beginning(), *frames]))
    assert samples == 1
    assert "frames" in warnings


def test_the_agent_says_which_cores_it_cannot_record(path):
    online = Path("/sys/devices/system/cpu/online").read_text().strip()
    environment = write_tree(path, {"sys/devices/system/cpu/online": f"{online},1024-4095"})
    said = record(path.with_suffix(".plc"), "true", env=environment)
    assert "cores from number 1024 up are not recorded" in said


def test_a_hundred_thousand_processes_are_told_apart(path):
    file = PerfFile()
    for pid in range(1, 100_001):
        file.sample(BIAS, pid)
    lines = capped("export", file.write(path), "--format", "folded").stdout.splitlines()
    assert len(lines) == 100_000


def test_forks_cannot_copy_mappings_without_end(path):
    file = PerfFile()
    for number in range(8000):
        file.map("/opt/app", BIAS + 0x2000 * number, 0x1000)
    for pid in range(2, 20000):
        file.fork(pid, 1)
    assert "more than 8000000 mappings" in refusal(file.write(path))


def test_processes_that_have_ended_do_not_count_towards_that(path):
    file = PerfFile()
    for number in range(1000):
        file.map("/opt/app", BIAS + 0x2000 * number, 0x1000)
    for pid in range(2, 10000):
        file.fork(pid, 1)
        file.exit(pid)
    file.sample(BIAS)
    assert samples_and_warnings(file.write(path))[0] == 1


@pytest.mark.parametrize("things, most", [("counters", 8192), ("data sources", 4096)])
def test_a_capture_has_so_many_counters_and_data_sources(tmp_path, things, most):
    def write(count):
        sources = range(count if things == "data sources" else 1)
        capture = MadeCapture(sources=[(f"event{n}", made.ON_EVENT) for n in sources])
        for number in range(count if things == "counters" else 0):
            capture.describe_counter(f"counter{number}")
        capture.sample(BIAS)
        return capture.write(tmp_path / f"{count}.plc")

    assert samples_and_warnings(write(most))[0] == 1
    assert f"more than {most} {things}" in refusal(write(most + 1))


def test_a_perf_data_has_so_many_events(path):
    assert "more than 4096 events" in refusal(PerfFile(events=[(1, 0)] * 4097).write(path))


@pytest.mark.parametrize(
    "within, beyond, reason",
    [
        ("(" * 32 + "1" + ")" * 32, "(" * 33 + "1" + ")" * 33, "nested too deeply"),
        ("-" * 32 + "1", "-" * 1999 + "1", "nested too deeply"),
        ("1" + "*1" * 999, "1" + "*1" * 50_000, "too long"),
    ],
    ids=["brackets", "signs", "length"],
)
def test_an_expression_is_so_deep_and_so_long(path, within, beyond, reason):
    made_report.write(path)
    (row,), _ = view(path, "timeline", f"--series={within}", "--bins", 1)
    assert row["value"] == 1
    assert reason in refusal(path, "--view", "timeline", f"--series={beyond}", status=2)


def test_a_report_with_a_very_deep_stack_needs_no_deep_recursion(path):
    (row,), _ = view(made_report.write(path, depth=200_000), "functions")
    assert (row["self"], row["total"]) == (1, 1)


def test_a_report_cannot_claim_countless_inlined_calls(path):
    assert view(made_report.write(path, depth=100, inlined=1024), "functions")[0][0]["total"] == 1
    made_report.write(path, depth=8000, inlined=8000)
    assert "more than 64 inlined calls" in refusal(path)


def test_a_report_cannot_claim_countless_events(path):
    made_report.write(path, made_report.same_samples(made_report.SEGMENT_ROWS) * 5000)
    assert "more than 16 events for each of its bytes" in refusal(path)


def test_a_report_cannot_claim_countless_counters(path):
    made_report.write(path, made_report.table(made_report.COUNTERS, [("",)] * 100_000))
    assert "more than 16384 data sources and counters" in refusal(path, "--view", "timeline")


def test_a_part_of_a_report_cannot_unpack_to_too_much(path):
    made_report.write(path, made_report.attachment(0, 0, 1 << 30, endless_zstd()))
    errors = refusal(path, "--view", "source", "--file", "/src/app.c")
    assert "more than 200 bytes packed into each byte" in errors
