"""Reading made-up .apc captures: what no real one at hand has, and damage."""

import os
import platform
import random
import shutil
import struct
import zipfile

import pytest
from support import apc
from support.apc import MS, SECOND, TIMER, ZERO, Event, counted, element, packed
from support.capture import counters, self_counts, summary, warnings
from support.programs import AARCH64, build, code_segment, symbols
from support.streamline_annotations import message
from support.tool import pathline, rows, run, stacks

BASE = 0x5500000000
SCHEDULER = Event(apc.SWITCH_KEY, 2, 300, 1, apc.TID | apc.TIME | apc.RAW)
SWITCH_FORMAT = apc.trace_format(
    "sched_switch",
    300,
    ("char prev_comm[16]", 8, 16),
    ("pid_t prev_pid", 24, 4),
    ("long prev_state", 32, 8),
    ("char next_comm[16]", 40, 16),
    ("pid_t next_pid", 56, 4),
)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "run.apc"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("program") / "plain", "plain.c")


def mapping_of(program):
    code = code_segment(program)
    return apc.maps(100, BASE + code.address, code.size, code.offset, f"/opt/{program.name}")


def readings(capture, counter):
    found = rows(capture, "readings")
    return [(r["time"], r["cpu"], r["tid"], r["value"]) for r in found if r["counter"] == counter]


def switch(time, leaving, state, coming, event=SCHEDULER, name=b"other"):
    raw = struct.pack("<8x16si4xq16si", b"", leaving, state, name, coming)
    return event.sample(time, leaving, raw=raw)


def failure(path):
    return pathline("report", path, status=1).stderr


@pytest.mark.parametrize("protocol", [20, 21, 231, 610, 670, 740, 810, 900, 910, 950])
def test_each_protocol_gives_the_same_profile(folder, protocol):
    samples = [TIMER.sample(n * MS, ip=apc.COPY_PAGE) for n in range(5)]
    frames = [*apc.beginning(protocol=protocol), packed(12), packed(99, 1, 2), b""]
    frames += [apc.data(1, *samples, protocol=protocol)]
    apc.write(folder, frames, captured=apc.captured(protocol=protocol))
    assert stacks(folder) == {("app", "copy_page"): 5}
    info = rows(folder, "info")[0]
    assert (info["host"], info["arch"], info["is_incomplete"]) == ("board", "aarch64", False)
    assert "make no sense" not in warnings(folder)


def test_old_kernels_tell_ids_by_reading_a_group(folder):
    fields = apc.IP | apc.TID | apc.TIME
    timer, faults = (
        Event(key, config=config, fields=fields, identity=apc.ID, read_format=0xC)
        for key, config in [(apc.TIMER_KEY, 0), (6, 2)]
    )
    reading = packed(6, 2, timer.key, faults.key) + apc.words(2, 0, 71, 0, 72)
    described = apc.attributes(timer.attribute(), faults.attribute(), reading, apc.kallsyms())
    samples = [timer.sample(MS, id=71), timer.sample(2 * MS, id=71), faults.sample(3 * MS, id=72)]
    listed = element("counter", key="0x6", type="faults", count=10)
    apc.write(
        folder, [apc.summary(22), described, apc.data(0, *samples)], captured=apc.captured(listed)
    )
    assert {r["source"]: r["samples"] for r in rows(folder, "summary")} == {"timer": 2, "faults": 1}


def test_events_of_late_frames_keep_their_times(folder):
    frames = [*apc.beginning(), *(apc.busy(n * SECOND, 1000) for n in range(40))]
    frames += [apc.polled(5 * MS, 8, 77)]
    apc.write(folder, frames, captured=apc.captured((8, "level")))
    assert (folder / "0000000000").stat().st_size > 1 << 20
    assert readings(folder, "level") == [(0.005, None, None, 77)]


def test_counters_are_described_by_the_captures_own_events(folder):
    options = element("option_set", element("option", event_delta="0x100", name="Port 1"), name="p")
    slotted = element("event", event="0x2", option_set="p", title="Bus", name="Reads")
    gpu = element("event", counter="gpu", title="Mali", name="Tiles", multiplier="0.5")
    old = element("event", counter="volts", class_="absolute", modifier="1000", units="V")
    category = element("category", options, slotted, gpu, old, name="c", counter_set="CCN_cnt")
    listed = [
        element("counter", key="0x8", type="CCN_cnt3", event="0x102"),
        (10, "gpu"),
        (12, "volts"),
    ]
    values = apc.polled(MS, 8, 5, 12, 3300, 2, 1, 10, 40, 0, 2 * MS, 10, 60)
    documents = {"captured": apc.captured(*listed), "events": element("events", category)}
    found = counters(apc.write(folder, [*apc.beginning(), values], **documents))
    assert (found["CCN_cnt:0x102"]["title"], found["CCN_cnt:0x102"]["sum"]) == (
        "Bus: Reads, Port 1",
        5,
    )
    assert (found["volts"]["unit"], found["volts"]["maximum"]) == ("V", pytest.approx(3.3))
    assert readings(folder, "gpu") == [(0.001, 1, None, 20), (0.002, 1, None, 30)]


@pytest.mark.parametrize("is_system_wide", [True, False])
def test_totals_are_differenced_for_each_thread_or_scaled_for_each_core(folder, is_system_wide):
    flags = TIMER.flags | (0 if is_system_wide else apc.INHERIT)
    leader = Event(1, fields=TIMER.fields | apc.READ, read_format=0xF, flags=flags)
    member = Event(8, kind=8, config=8, period=0, fields=0, flags=flags)
    totals = [(100, 10, 10, 50), (101, 30, 20, 70), (100, 40, 30, 90)]
    samples = [
        leader.sample(n * MS, tid, read=[2, enabled, running, 0, 1, total, 8])
        for n, (tid, enabled, running, total) in enumerate(totals, 1)
    ]
    frames = [apc.summary(**{"perf.is_system_wide": str(int(is_system_wide))})]
    frames += [apc.attributes(leader.describe(), member.describe()), apc.data(1, *samples)]
    apc.write(folder, frames, captured=apc.captured((8, "work")))
    expected = [50, 40, 20] if is_system_wide else [50, 70, 40]
    assert [r[1:] for r in readings(folder, "work")] == list(
        zip([1] * 3, [100, 101, 100], expected, strict=True)
    )


def test_activity_and_contention_come_from_switches(folder):
    preempted, sleeping = 0x100, 1
    switches = [switch(0, 0, 0, 100), switch(10 * MS, 100, preempted, 7)]
    switches += [switch(30 * MS, 7, sleeping, 100), switch(60 * MS, 100, sleeping, 0)]
    frames = [*apc.beginning(SCHEDULER.describe(), SWITCH_FORMAT), apc.data(0, *switches)]
    found = {r["thread"]: r for r in rows(apc.write(folder, frames), "thread-times")}
    assert (found["app"]["running"], found["app"]["waiting"]) == pytest.approx((0.04, 0.02))
    assert (found["other"]["running"], found["other"]["waiting"]) == pytest.approx((0.02, 0))


def test_frequency_starts_from_its_first_value(folder):
    changes = Event(8, 2, 400, 1, apc.TIME | apc.RAW)
    layout = apc.trace_format("cpu_frequency", 400, ("u32 state", 8, 4), ("u32 cpu_id", 12, 4))
    first = packed(10, 0, 1, 8, 600_000_000, -1)
    frames = apc.beginning(changes.describe(), layout, first)
    frames += [apc.data(0, changes.sample(MS, raw=struct.pack("<8xII", 1_400_000, 1)))]
    described = element("event", counter="${cluster}_freq", per_cpu="yes", class_="absolute")
    apc.write(folder, frames, captured=apc.captured((8, "A53_freq")), events=apc.events(described))
    assert readings(folder, "cpu.frequency") == [(0, 1, None, 6e8), (0.001, 1, None, 1.4e9)]


@pytest.mark.parametrize("by", ["names", "wake-ups"])
def test_the_schedulers_clock_is_related_to_the_captures(folder, by):
    ahead = 77 * SECOND + 123 * MS
    timer = Event(apc.TIMER_KEY, flags=apc.SAMPLE_ID_ALL)
    scheduler = Event(apc.SWITCH_KEY, 2, 300, 1, SCHEDULER.fields, flags=apc.SAMPLE_ID_ALL)
    records = [timer.sample(ahead + 20 * MS, ip=apc.CLEAR_PAGE)]
    for second in range(1, 4):
        time = ahead + second * SECOND
        woken = switch(time, 0, 0, 9, scheduler, b"gatord-sync")
        records += [timer.name(time, 9, f"gds-{second * 10**6:010}-") if by == "names" else woken]
    records += [timer.sample(ahead + 3500 * MS)]
    described = apc.attributes(
        timer.describe(), scheduler.describe(), SWITCH_FORMAT, apc.kallsyms()
    )
    apc.write(folder, [apc.summary(22), described, apc.data(0, *records)])
    assert self_counts(folder, "--from", "0.02", "--to", "0.0201") == {"clear_page": 1}
    assert self_counts(folder, "--from", "3.5", "--to", "3.5001") == {"copy_page": 1}


def page(time, *events):
    """A ring buffer's page. Each event is (delta, text written to trace_marker)."""
    body = b""
    for delta, text in events:
        payload = struct.pack("<H2xi8x", 5, 100) + text + b"\n\0"
        payload += bytes(-len(payload) % 4)
        rest = delta - 1  # after a discarded event, which takes a nanosecond
        body += struct.pack("<III", 29 | 1 << 5, 8, 0)
        body += struct.pack("<II", 30 | (rest & (1 << 27) - 1) << 5, rest >> 27)
        body += struct.pack("<II", 0, len(payload) + 4) + payload
    return (struct.pack("<QQ", ZERO + time, len(body)) + body).ljust(4096, b"\0")


@pytest.mark.parametrize("form", ["text", "pages"])
def test_ftrace_gives_counters_and_atrace_gives_annotations(folder, form):
    written = [b"load 1.25", b"B|100|draw", b"C|100|queue|7", b"E|100", b"load x"]
    if form == "pages":
        stream = b"FTRACE 2\n" + page(0, *((SECOND, text) for text in written))
    else:
        line = b"  a [b-100 (  100) [000] d..1 %d.000000: tracing_mark_write: %s\n"
        stream = b"FTRACE 1\n" + b"".join(line % (501 + n, text) for n, text in enumerate(written))
    layout = apc.trace_format("print", 5, ("char buf[]", 16, 0))
    pieces = [apc.external(4, stream[at : at + 7]) for at in range(0, len(stream), 7)]
    regex = r"^tracing_mark_write: load (\d+\.\d+?)$"
    described = [element("event", counter="load", regex=regex, class_="absolute")]
    described += [element("event", counter="bomb", regex="((a{200}){200}){200}")]
    documents = {
        "captured": apc.captured((8, "load"), (10, "bomb")),
        "events": apc.events(*described),
    }
    apc.write(folder, [*apc.beginning(layout), *pieces], **documents)
    assert readings(folder, "load") == [(1, None, None, 1.25)]
    assert [r[3] for r in readings(folder, "queue")] == [7]
    spans = [(r["time"], r["duration"], r["text"], r["thread"]) for r in rows(folder, "log")]
    assert spans == [(2, 2, "draw", "app")]
    assert "pattern of the counter bomb cannot be used" in warnings(folder)


def test_kernel_annotations_are_tracepoints(folder):
    bookmarks = Event(8, 2, 500, 1, apc.TID | apc.TIME | apc.RAW)
    fields = [("int tid", 8, 4), ("int color", 12, 4), ("__data_loc char[] label", 16, 4)]
    raw = struct.pack("<8xi4sHH6s", 100, b"\xff\x80\x00\x1b", 20, 6, b"probe")
    frames = apc.beginning(bookmarks.describe(), apc.trace_format("gator_bookmark", 500, *fields))
    (row,) = rows(apc.write(folder, [*frames, apc.data(0, bookmarks.sample(MS, raw=raw))]), "log")
    assert (row["kind"], row["text"], row["color"], row["tid"]) == (
        "marker",
        "probe",
        "#ff8000",
        100,
    )


def test_spans_that_arrive_after_their_thread_has_ended_keep_their_lengths(folder):
    def greeting(tid):
        return b"ANNOTATE 5\n" + struct.pack("<IIB", tid, 100, 0)

    def text(time_ms, words):
        return message(1, ZERO + time_ms * MS, 0, words)

    def end(time_ms, tid):
        body = struct.pack("<IIIIQ", 100, 100, tid, 100, ZERO + time_ms * MS)
        return TIMER.side_band(4, time_ms * MS, tid, body, pid=100)

    frames = [*apc.beginning(apc.thread(100, 101, "one"), apc.thread(100, 102, "two"))]
    frames += [apc.external(1, greeting(101) + text(10, "ends late"))]
    frames += [apc.data(1, end(50, 101), end(70, 102))]
    frames += [apc.busy(second * SECOND, 1000) for second in range(30)]
    frames += [apc.external(1, text(30, "")), apc.external(2, greeting(102) + text(20, "open"))]
    found = rows(apc.write(folder, frames), "log")
    assert [(r["text"], r["thread"], r["duration"], r["is_unfinished"]) for r in found] == [
        ("ends late", "one", 0.02, False),
        ("open", "two", 0.05, True),
    ]


def test_modules_are_placed_by_the_kernels_symbols(folder):
    module = apc.KERNEL - 0x100000
    listed = apc.kallsyms(f"{module:x} t spin\t[fan]\n{module + 0x40:x} t stop\t[fan]\n")
    frames = [*apc.beginning(listed), apc.data(0, TIMER.sample(MS, ip=module + 0x10))]
    (row,) = rows(apc.write(folder, frames), "functions")
    assert (row["function"], row["image"]) == ("spin", "[fan]")


def test_advice_on_short_stacks_is_for_gatord(folder, program):
    main = BASE + symbols(program)["main"][0]
    timer = Event(2, fields=TIMER.fields | apc.CHAIN)
    samples = [timer.sample(n * MS, ip=main, chain=[apc.USER_MARK, main, 0x1234]) for n in range(9)]
    apc.write(
        folder, [*apc.beginning(timer.describe(), mapping_of(program)), apc.data(0, *samples)]
    )
    pathline("analyze", ".", "--image", program, cwd=folder)
    for view in "truncations", "warnings":
        advice = " ".join(row["remedy"] for row in rows(folder.with_suffix(".plr"), view))
        assert "gatord needs frame pointers" in advice
        assert "dwarf" not in advice


def test_link_register_gives_the_caller_of_a_leaf(folder, tmp_path):
    source = tmp_path / "leaf.s"
    source.write_text(
        ".type leaf, @function\nleaf: .cfi_startproc\nnop\nret\n.cfi_endproc\n.size leaf, 8\n"
        ".global main\n.type main, @function\nmain: bl leaf\nret\n.size main, 8\n"
    )
    folder.mkdir()
    run(AARCH64, source, "-o", folder / "leaf")
    leaf, main = (BASE + symbols(folder / "leaf")[name][0] for name in ["leaf", "main"])
    timer = Event(2, fields=TIMER.fields | apc.CHAIN | apc.REGISTERS, registers=2**33 - 1)
    registers = [0] * 30 + [main + 4, 0x7000, leaf]
    sample = timer.sample(MS, ip=leaf, chain=[apc.USER_MARK, leaf], registers=registers)
    frames = [*apc.beginning(timer.describe(), mapping_of(folder / "leaf")), apc.data(0, sample)]
    assert [stack[-2:] for stack in stacks(apc.write(folder, frames))] == [("main", "leaf")]


@pytest.mark.parametrize("protocol", [20, 22])
def test_frames_of_the_kernel_driver(folder, tmp_path, program, protocol):
    found, code = symbols(program), code_segment(program)
    listing = run("objdump", "-d", "--disassemble=outer", program).stdout.splitlines()
    after_call = next(listing[n + 1] for n, line in enumerate(listing) if "<hot" in line)
    hot, outer = (
        a - code.address + code.offset for a in (found["hot"][0], int(after_call.split(":")[0], 16))
    )
    text = tmp_path / "vmlinux.s"
    text.write_text(
        ".global _stext\n_stext: nop\n.type work, @function\nwork: .fill 64\n.size work, 64\n"
    )
    kernel = 0xFFFFFFFF81000000
    run(
        "gcc",
        "-nostdlib",
        "-static",
        f"-Wl,-Ttext={kernel:#x},-e_stext",
        text,
        "-o",
        tmp_path / "vmlinux",
    )
    link = packed(0, 5, 100, 101)
    frames = [
        apc.summary(protocol, platform.machine(), "3.10.0"),
        packed(2, 0, 2 * MS, 5, 100, 101, 5, hot, 5, outer, 1)
        + packed(3 * MS, 5, 100, 101, 6, 0x20, 0, kernel + 8, 5, hot, 1)
        + packed(4 * MS, 0, 0, 0, 0, kernel + 8, 1),
        packed(3, 0, 1, 5) + counted("plain") + packed(1, 6) + counted("mali")
        + packed(2, 0, 101) + counted("worker"),
        packed(3, 0, 4) + link if protocol == 20 else packed(13, 1) + link,
        packed(7, 0, 1, MS, 101, 0, 1, 4 * MS, 0, 1, 1, 6 * MS, 101, 0, 1, 7 * MS, 0, 0),
        packed(4, MS, 1, 8, 900),
        packed(9, 1, 4 * MS, 0, -1, 6 * MS, 0),
        packed(13, 2, MS, 0, 10, 1, 101, 0, 2, 5 * MS, 0, 10, 0, 0, 0),
        packed(6, 0, 101, 5 * MS) + counted(b"\x1c\x05\x02\x00hi"),
    ]  # fmt: skip
    described = apc.events(element("event", counter="fragment", class_="activity"))
    listed = apc.captured((8, "bytes"), (10, "fragment"), protocol=protocol)
    apc.write(folder, frames, captured=listed, events=described)
    shutil.copy(program, folder)
    shutil.copy(tmp_path / "vmlinux", folder)
    folded = stacks(folder, "--no-inline")
    ends = {(stack[0], *(n for n in stack[1:] if "truncated" not in n)) for stack in folded}
    assert ends == {
        ("worker", "outer", "hot"),
        ("worker", "hot", "work", "[mali]"),
        ("swapper", "work"),
    }
    (times,) = rows(folder, "thread-times")
    assert (times["process"], times["pid"], times["tid"]) == ("plain", 100, 101)
    assert (times["running"], times["waiting"]) == pytest.approx((0.004, 0.002))
    assert readings(folder, "bytes") == [(0.001, 1, None, 900)]
    assert [(r[0], r[3]) for r in readings(folder, "fragment")] == [(0.001, 100), (0.005, 0)]
    assert [r[3] for r in readings(folder, "cpu.idle-state")] == [2, 0]
    assert [(r["text"], r["time"]) for r in rows(folder, "log")] == [("hi", 0.005)]


def test_a_killed_capture_opens_as_far_as_it_goes(folder):
    frames = [*apc.beginning(), apc.busy(0, 8), apc.polled(MS, 8, 5), apc.busy(8 * MS, 8)]
    apc.write(folder, frames, captured=None)
    os.truncate(folder / "0000000000", len(apc.framed(frames)) - 10)
    assert self_counts(folder) == {"copy_page": 6, "clear_page": 2}
    assert list(counters(folder)) == ["key 0x8"] and "without captured.xml" in warnings(folder)
    assert rows(folder, "info")[0]["is_incomplete"]


def test_what_cannot_be_opened_is_explained(folder, tmp_path):
    (tmp_path / "run.apd").mkdir()
    assert "format is closed" in failure(f"{tmp_path}/run.apd/") and "the .apc" in failure(
        tmp_path / "run.apd"
    )
    folder.mkdir()
    assert "lacks its data" in failure(folder)
    assert "is empty" in failure(apc.write(folder, []))
    assert "older than gatord 5.20" in failure(
        apc.write(folder, [], captured=apc.captured(protocol=17))
    )
    (apc.write(folder, []) / "0000000000").write_bytes(
        apc.framed([apc.summary()]).replace(b"\r\n", b"\n") + b"\0"
    )
    assert "binary mode" in failure(folder)


def test_a_file_inside_a_capture_leads_to_its_folder(folder):
    apc.write(folder, apc.beginning())
    assert f"open its folder, {folder}" in failure(folder / "captured.xml")


@pytest.mark.parametrize(
    "text, reason",
    [
        ('<!DOCTYPE e [<!ENTITY x SYSTEM "secret">]><events>&x;</events>', "DOCTYPE"),
        ('<!DOCTYPE e [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><events a="&b;"/>', "DOCTYPE"),
        ("<events>" * 100 + "</events>" * 100, "nested too deeply"),
        (element("events", **{f"a{n}": n for n in range(257)}), "too many attributes"),
        ("<events>\n<category>\n</events>", "line 3: mismatched tag"),
    ],
    ids=["outside", "expanding", "deep", "wide", "broken"],
)
def test_bad_xml_costs_only_what_it_would_have_said(folder, text, reason):
    apc.write(folder, [*apc.beginning(), apc.busy(0, 4)], events=text)
    assert reason in warnings(folder) and summary(folder)["samples"] == 4


def zipped(path, folder, extras=(), prefix="run.apc/", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for file in sorted(folder.iterdir()):
            archive.writestr(prefix + file.name, file.read_bytes())
        for name, contents in extras:
            archive.writestr(name, contents)
    return path


@pytest.mark.parametrize("prefix", ["", "run.apc/", "out\\run.apc\\"])
@pytest.mark.parametrize("form", ["stored", "deflated", "zip64"])
def test_a_zip_opens_with_the_images_in_it(folder, tmp_path, program, monkeypatch, prefix, form):
    sample = TIMER.sample(MS, ip=BASE + symbols(program)["outer"][0])
    apc.write(
        folder,
        [*apc.beginning(mapping_of(program), machine=platform.machine()), apc.data(0, sample)],
    )
    shutil.copy(program, folder)
    if form == "zip64":
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    method = zipfile.ZIP_STORED if form == "stored" else zipfile.ZIP_DEFLATED
    archive = zipped(tmp_path / "run.apc.zip", folder, prefix=prefix, method=method)
    pathline("analyze", archive, "--no-sources")
    assert self_counts(tmp_path / "run.plr") == {"outer": 1}


def test_a_zip_writes_nothing_outside_and_leaves_nothing(folder, tmp_path, program):
    scratch = tmp_path / "deep" / "scratch"
    abandoned = scratch / "pathline-killed"
    abandoned.mkdir(parents=True)
    (abandoned / "images-of-a-zip.lock").touch()
    os.utime(abandoned, (0, 0))
    names = ["run.apc/../../escaped", f"{tmp_path}/absolute", "run.apc/..\\..\\back", "run.apc/.."]
    apc.write(folder, [*apc.beginning(), apc.busy(0, 4)])
    archive = zipped(tmp_path / "run.zip", folder, [(n, program.read_bytes()) for n in names])
    before = {path for path in tmp_path.rglob("*") if abandoned not in [path, *path.parents]}
    assert len(rows(archive, "functions", env={**os.environ, "TMPDIR": str(scratch)})) == 2
    assert set(tmp_path.rglob("*")) == before


def test_bad_zips_are_refused(folder, tmp_path):
    archive = tmp_path / "run.apc.zip"
    apc.write(folder, [*apc.beginning(), apc.busy(0, 4)])
    assert "several captures" in failure(zipped(archive, folder, [("b.apc/0000000000", b"")]))
    whole = zipped(archive, folder, method=zipfile.ZIP_STORED).read_bytes()
    archive.write_bytes(whole.replace(b"copy_page", b"copy_rage"))
    assert "checksum" in failure(archive)
    archive.write_bytes(whole[:-30])
    assert "list of files is missing" in failure(archive)
    (folder / "0000000000").write_bytes(bytes(70 << 20))
    assert "more than 200 times its size" in failure(zipped(archive, folder))


def test_a_zip_cannot_have_the_same_bytes_unpacked_over_and_over(folder, tmp_path):
    archive = tmp_path / "run.apc.zip"
    apc.write(folder, [*apc.beginning(), apc.busy(0, 4)])
    with zipfile.ZipFile(zipped(archive, folder), "a") as appending:
        appending.writestr("run.apc/filling", bytes(10_000))
        appending.filelist += [appending.getinfo("run.apc/filling")] * 9
    assert "its files overlap" in failure(archive)


def test_damage_never_crashes(folder):
    chance = random.Random(1)
    frames = [*apc.beginning(SCHEDULER.describe(), SWITCH_FORMAT), apc.busy(0, 6)]
    frames += [apc.data(0, switch(MS, 100, 0, 7)), apc.polled(MS, 8, 1)]
    frames += [packed(2, 0, MS, 5, 100, 101, 5, 64, 1), packed(7, 0, 1, MS, 101, 0)]
    for _ in range(40):
        damaged = [bytearray(frame) for frame in frames]
        for frame in chance.choices(damaged, k=4):
            frame[chance.randrange(len(frame))] = chance.randrange(256)
        done = pathline("report", apc.write(folder, damaged), status=None)
        assert done.returncode == 0 or "in binary mode" in done.stderr
