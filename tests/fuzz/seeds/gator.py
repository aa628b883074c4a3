"""What gatord stores and says."""

import io
import struct
import zipfile

from support import apc, gatord, spe
from support.apc import MS, TIMER, Event, counted, element, packed

from seeds import images, streams
from seeds.parts import joined

SCHEDULER = Event(apc.SWITCH_KEY, 2, 300, 1, apc.TID | apc.TIME | apc.RAW)
SWITCH_FIELDS = [("pid_t prev_pid", 8, 4), ("long prev_state", 16, 8), ("pid_t next_pid", 12, 4)]
SWITCH_FORMAT = apc.trace_format(
    "sched_switch", 300, *SWITCH_FIELDS, ("char next_comm[16]", 24, 16)
)


def with_counters():
    options = element("option_set", element("option", event_delta="0x100", name="Port"), name="p")
    slotted = element("event", event="0x2", option_set="p", title="Bus", name="Reads")
    level = element("event", counter="volts", class_="absolute", modifier="1000", units="V")
    category = element("category", options, slotted, level, name="c", counter_set="CCN_cnt")
    listed = apc.captured(
        element("counter", key="0x8", type="CCN_cnt3", event="0x102"), (12, "volts")
    )
    leader = Event(1, fields=TIMER.fields | apc.READ | apc.CHAIN, read_format=0xF)
    member = Event(8, kind=8, config=8, period=0, fields=0)
    chain = [apc.KERNEL_MARK, apc.COPY_PAGE, apc.USER_MARK, 0x400010]
    samples = [leader.sample(n * MS, read=[2, n, n, 0, 1, 9 * n, 8], chain=chain) for n in (1, 2)]
    mapping = apc.maps(100, 0x400000, 0x1000, 0, "/opt/sample")
    frames = apc.beginning(leader.describe(), member.describe(), mapping, cores=[0x41D03] * 2)
    frames += [apc.data(1, *samples), apc.polled(MS, 12, 3300, 2, 1, 0, 2 * MS, 12, 60)]
    return listed, element("events", category), frames


def with_tracepoints():
    changes = Event(8, 2, 400, 1, apc.TIME | apc.RAW)
    bookmarks = Event(10, 2, 500, 1, apc.TID | apc.TIME | apc.RAW)
    marked = [("int tid", 8, 4), ("int color", 12, 4), ("__data_loc char[] label", 16, 4)]
    frames = apc.beginning(
        *(event.describe() for event in (SCHEDULER, changes, bookmarks)),
        SWITCH_FORMAT,
        apc.trace_format("cpu_frequency", 400, ("u32 state", 8, 4), ("u32 cpu_id", 12, 4)),
        apc.trace_format("gator_bookmark", 500, *marked),
        packed(10, 0, 1, 8, 600_000_000, -1),
    )
    records = [
        SCHEDULER.sample(MS, raw=struct.pack("<8xiiq16s", 0, 100, 0, b"app")),
        changes.sample(MS, raw=struct.pack("<8xII", 1_400_000, 1)),
        bookmarks.sample(MS, raw=struct.pack("<8xi4sHH6s", 100, b"\xff\0\0\x1b", 20, 6, b"probe")),
    ]
    described = element("event", counter="${cluster}_freq", per_cpu="yes", class_="absolute")
    return apc.captured((8, "A53_freq")), apc.events(described), [*frames, apc.data(0, *records)]


def on_the_schedulers_clock():
    timer = Event(apc.TIMER_KEY, flags=apc.SAMPLE_ID_ALL, identity=apc.ID, read_format=0xC)
    reading = packed(6, 1, timer.key) + apc.words(1, 0, timer.key)
    names = [timer.name(n * apc.SECOND, 9, f"gds-{n * 10**6:010}-") for n in (1, 2)]
    frames = [apc.summary(22), apc.attributes(timer.attribute(), reading)]
    return apc.captured(protocol=22), "", [*frames, apc.data(0, timer.sample(MS), *names)]


def with_streams():
    written = [b"load 1.25", b"B|100|draw", b"C|100|queue|7", b"E|100"]
    line = b"  a-100 (  100) [000] d..1 500.00%d000: tracing_mark_write: %s\n"
    text = b"FTRACE 1\n" + b"".join(line % pair for pair in enumerate(written))
    event = struct.pack("<H2xi8x", 5, 100) + b"B|100|draw\n\0"
    body = struct.pack("<III", 30, 0, len(event) // 4) + event
    page = b"FTRACE 2\n" + struct.pack("<QQ", apc.ZERO, len(body)) + body
    spans = streams.GREETING + b"".join(streams.streamline_messages(apc.ZERO + MS))
    regex = element("event", counter="load", regex=r"^tracing_mark_write: load (\d+\.\d+?)$")
    for stream in (text, page.ljust(4096 + 9, b"\0"), spans):
        frames = apc.beginning(apc.trace_format("print", 5, ("char buf[]", 16, 0)))
        yield apc.captured((8, "load")), apc.events(regex), [*frames, apc.external(4, stream)]


def with_operations():
    device = {"perf.devices.arm_spe_0.type": "8"}
    frames = apc.beginning(Event(6, kind=8, period=1000).describe(), cores=[0x41D0C], **device)
    frames += [packed(15, 0, 1, 1, 25_000_000, apc.ZERO, 0)]
    return "", "", [*frames, packed(14, 0, 0) + counted(spe.encode(streams.operations()))]


def from_the_driver():
    frames = [
        apc.summary(22, "armv7l", "3.10.0"),
        packed(2, 0, 2 * MS, 5, 100, 101, 5, 0x400, 6, 0x20, 0, apc.KERNEL, 1),
        packed(3, 0, 1, 5) + counted("sample") + packed(1, 6) + counted("mali"),
        packed(3, 0, 2, 0, 101) + counted("worker"),
        packed(13, 1, 0, 5, 100, 101, 2, MS, 0, 10, 1, 101, 0),
        packed(7, 0, 1, MS, 101, 0, 1, 4 * MS, 0, 1, 2, 5 * MS, 101),
        packed(4, MS, 1, 8, 900),
        packed(9, 1, 4 * MS, 0, -1, 6 * MS, 0),
        packed(6, 0, 101, 5 * MS) + counted(streams.DRIVER_STREAM),
    ]
    described = apc.events(element("event", counter="fragment", class_="activity"))
    return apc.captured((8, "bytes"), (10, "fragment"), protocol=22), described, frames


def zipped(method, frames, image):
    file = io.BytesIO()
    members = {"0000000000": apc.framed(frames), "captured.xml": apc.captured(), "sample": image}
    with zipfile.ZipFile(file, "w") as archive:
        for name, contents in members.items():
            archive.writestr(zipfile.ZipInfo(f"run.apc/{name}"), contents, method)
    return file.getvalue()


def for_apc(folder):
    image = images.build(folder, *images.ARM)
    stories = [with_counters(), with_tracepoints(), on_the_schedulers_clock(), *with_streams()]
    for captured, events, frames in [*stories, with_operations(), from_the_driver()]:
        yield joined(captured, events, b"", *frames)
    captured, events, frames = from_the_driver()
    yield joined(captured, events, image, *frames)
    frames = [*apc.beginning(), apc.busy(0, 2)]
    yield zipped(zipfile.ZIP_STORED, frames, b"\x7fELF")
    limit, zipfile.ZIP64_LIMIT = zipfile.ZIP64_LIMIT, 10
    try:
        yield zipped(zipfile.ZIP_DEFLATED, frames, b"\x7fELF")
    finally:
        zipfile.ZIP64_LIMIT = limit


def for_gatord(_):
    def reply(kind, body=b""):
        return bytes([kind]) + (body.encode() if isinstance(body, str) else body)

    names = [f"{gatord.CLUSTERS[0]}_{slot}" for slot in ("ccnt", "cnt0", "cnt1")] + [gatord.MEMORY]
    listed = [element("counter", name=name) for name in names] + [element("spe", id="arm_spe")]
    listed += [element("setup_warnings", "Profiling Source\nperf|Other\nthing|")]
    counters = reply(gatord.XML, element("counters", *listed))
    events = reply(gatord.XML, element("events", gatord.core_category(gatord.CLUSTERS[0])))
    mode = reply(
        gatord.MODE, element("current_config", element("state", is_system_wide="no"), uid=0)
    )
    session = [reply(gatord.ACK), counters, reply(gatord.XML, gatord.FIRST_CONFIGURATION)]
    session += [reply(gatord.XML, apc.captured((8, gatord.MEMORY)))]
    session += [reply(gatord.DATA, frame) for frame in [*with_counters()[2], b""]]
    for operation, replies in enumerate(
        [
            [counters, events, mode, *session],
            [counters, events, mode],
            [counters, mode],
            [reply(gatord.ERROR, "A session is\n already in progress.")],
        ]
    ):
        yield struct.pack("<BH", operation, 950) + joined(*replies)
