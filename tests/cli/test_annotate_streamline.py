"""Programs that speak Streamline's annotation protocol to Pathline's agent."""

import json
from collections import Counter
from operator import itemgetter

import pytest
from support import annotated
from support.annotated import QUIET, SPEAKER, stop, tell, texts
from support.capture import counters, needs_root, warnings
from support.tool import outside_data, pathline, rows

GIF = b"GIF89a\1\0\1\0\x80\0\0\xff\0\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
HOSTILE = '=cmd|"/c calc"!A1\x1b[2J\n<script>\u202e'
# Every kind of message, at whole microseconds from t.
EVERYTHING = [
    "message(6, t, 'start')",
    "message(1, t + 1000, 7, 'load')",
    "message(2, t + 3000, 7, RED, 'caf\u00e9')",
    "message(1, t + 6000, 7, '')",
    "message(3, t, 7, 2, 'disk')",
    "message(4, t, 2, 'input')",
    "message(1, t + 7000, 8, 'never ended')",
    f"message(5, t + 8000, 'pixel\\0', {GIF!r})",
    f"message(7, t + 9000, RED, {HOSTILE!r}, b'\\xff')",
    "message(99, 'from a later version')",
    "message(9, t, 0, 1, 1500)",
    "counter(1, 'Board', 'Heat', 2, divisor=1000, unit='C')",
    "counter(2, 'Net', 'Sent', 1)",
    "message(9, t + 1000, 0, 2, 1 << 40)",
    "message(9, t + 2000, 0, 2, -5)",
    "counter(3, 'DSP', 'Engine', 3, activities=['copy', 'filter'])",
    "message(10, t + 10000, 1, 3, 2, 0)",
    "message(10, t + 12000, 1, 3, 0, 0)",
    "message(13, 1, 'pipeline')",
    "message(11, 1, 1, -1, 'stages')",
    "message(11, 1, 2, 1, 'decode')",
    "message(12, 1, 5, 2, t + 13000, 4000, RED, -1, 0, 'whole')",
    "message(14, 1, 6, 2, t + 14000, AUTOMATIC, 'in parts')",
    "message(15, 1, 6, t + 14000, 5, 2, 4, 5)",
    "message(16, 1, 6, t + 19000)",
]


@pytest.fixture
def island():
    with annotated.island() as made:
        yield made


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    capture = tmp_path_factory.mktemp("streamline") / "run.plc"
    with annotated.island() as island:
        island.speak(capture, "(t := now())", f"stream({', '.join(EVERYTHING)})")
    pathline("analyze", capture, "-o", capture.with_suffix(".plr"))
    return capture.with_suffix(".plr")


def microseconds(seconds):
    return None if seconds is None else round(seconds * 1e6)


def test_every_kind_reaches_the_log(everything):
    log = rows(everything, "log")
    start = log[0]["time"]
    described = itemgetter("kind", "text", "group", "channel", "color")
    assert 0 < start < rows(everything, "info")[0]["duration"]
    found = [
        (microseconds(r["time"] - start), microseconds(r["duration"]), *described(r))
        for r in log
        if not r["is_unfinished"] and not r["text"].startswith("=")
    ]
    assert found == [
        (0, None, "marker", "start", "", "", ""),
        (1, 2, "span", "load", "input", "disk", ""),
        (3, 3, "span", "caf\u00e9", "input", "disk", "#ff0000"),
        (8, None, "image", "pixel", "", "", ""),
        (10, 2, "activity", "filter", "DSP: Engine", "Core 1", "#ff0000"),
        (13, 4, "job", "whole", "pipeline", "decode", "#ff0000"),
        (14, 5, "job", "in parts", "pipeline", "decode", ""),
    ]
    assert (log[-1]["number"], log[-1]["after"]) == (6, "5 4")
    assert [(r["text"], r["channel"]) for r in log if r["is_unfinished"]] == [
        ("never ended", "Channel 8")
    ]
    assert "annotations" not in warnings(everything)


def test_counters_are_scaled_and_may_be_defined_late(everything):
    found = counters(everything)
    assert (found["Board: Heat"]["maximum"], found["Board: Heat"]["unit"]) == (1.5, "C")
    assert found["Net: Sent"]["sum"] == (1 << 40) - 5


def test_maps_keep_their_nesting_and_jobs_get_lanes(everything):
    tracks = [r for r in rows(everything, "tracks") if r["kind"] == "job"]
    assert [(r["channel"], r["depth"], r["count"]) for r in tracks] == [
        ("stages", 0, 0),
        ("decode", 1, 2),
    ]
    start = rows(everything, "log")[0]["time"]
    view = ("--from", f"{start:.9f}", "--to", f"{start + 20e-6:.9f}")
    jobs = [r for r in rows(everything, "track-items", *view) if r["kind"] == "job"]
    assert [(r["text"], r["depth"]) for r in jobs] == [("whole", 0), ("in parts", 1)]


def test_an_image_comes_back_unchanged(everything):
    [image] = rows(everything, "log", "--filter", "kind:image")
    [picture] = rows(everything, "picture", "--node", image["number"])
    assert (picture["format"], bytes.fromhex(picture["data"])) == ("gif", GIF)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("DISK", ["load", "caf\u00e9"]),
        ("group:pipe -whole", ["in parts"]),
        ('channel:"core 1"', ["filter"]),
        ("kind:span >2.5us <4us", ["caf\u00e9"]),
        ('"in parts" thread:python', ["in parts"]),
        ("text:disk", []),
    ],
)
def test_filters(everything, terms, expected):
    assert texts(everything, "--filter", terms) == expected


def test_text_stays_text(everything):
    words = ("report", everything, "--view", "log", "--filter", "script", "--format")
    [row] = json.loads(pathline(*words, "json").stdout)["rows"]
    assert row["text"] == HOSTILE.replace("\u202e", r"\xe2\x80\xae") + r"\xff"
    assert "\"'=cmd" in pathline(*words, "csv").stdout
    table = pathline(*words, "table").stdout
    assert len(table.splitlines()) == 2
    assert not {"\x1b", "\u202e"} & set(table)


def test_bad_streams_cost_only_themselves(island, tmp_path):
    capture = tmp_path / "run.plc"
    island.speak(
        capture,
        "stream(message(6, now(), 'newer'), version=9)",
        "stream(message(2, now()), message(6, now(), 'x' * 200000), message(6, now(), 'kept'))",
        "stream(message(6, 1, 'ancient'), message(6, 1 << 62, 'future'))",
        "stream(b'\\5\\xff\\xff\\xff\\xff', bytes(100000))",
        "stream(message(11, 1, 1, 2, 'a'), message(11, 1, 2, 1, 'b'))",
        "stream(message(12, 1, 1, 1, now(), 1 << 62, RED, -1, 0, 'endless'), pid=1)",
    )
    kept, endless = rows(capture, "log")
    assert (kept["text"], endless["is_unfinished"], endless["pid"]) == ("kept", True, kept["pid"])
    assert (
        endless["time"] + endless["duration"] <= rows(capture, "info")[0]["duration"] + 1e-9 < 999
    )
    assert len(rows(capture, "tracks")) >= 2
    for words in (
        "unknown format",
        "ANNOTATE 9, and this Pathline reads 3 to 5",
        "make no sense",
        "2 annotations are too large",
        "2 annotations have times",
    ):
        assert words in warnings(capture)


def test_captures_share_the_sockets_and_outlive_each_other(island, tmp_path):
    a, b, c = (tmp_path / f"{name}.plc" for name in "abc")
    with (
        island.program(*SPEAKER) as one,
        island.program(*SPEAKER) as two,
        island.program(*SPEAKER) as bystander,
        island.recording(a, "-p", one.pid) as first,
        island.recording(b, "-p", two.pid) as second,
    ):
        for _ in range(10):
            for program, text in (one, "one"), (two, "two"), (bystander, "bystander"):
                tell(program, f"say('{text}')")
        island.speak(c, "stream(message(6, now(), 'brief'))")
        stop(first)
        tell(two, "say('alone')")
        stop(second)
    assert (texts(a), texts(b), texts(c)) == (["one"] * 10, ["two"] * 10 + ["alone"], ["brief"])
    assert "annotations" not in warnings(a) + warnings(b) + warnings(c)


def test_a_waiting_program_is_cued_when_another_capture_starts(island, tmp_path):
    with (
        island.program(*SPEAKER) as one,
        island.program(*SPEAKER) as waiting,
        island.recording(tmp_path / "a.plc", "-p", one.pid) as first,
    ):
        tell(waiting, "(parent := connect('streamline-annotate-parent'))")
        tell(waiting, "say('refused'), say('and so the parent has been accepted')")
        with island.recording(tmp_path / "b.plc", "-p", waiting.pid) as second:
            assert tell(waiting, "parent.settimeout(100) or parent.recv(1)") == "b''"
            stop(second)
        stop(first)


@needs_root
def test_a_system_wide_capture_takes_what_no_other_wants(island, tmp_path):
    with island.recording(tmp_path / "all.plc", "-a") as recorder:
        with island.program(*SPEAKER) as anyone:
            tell(anyone, "say('anyone')")
        stop(recorder)
    assert texts(tmp_path / "all.plc") == ["anyone"]


def test_a_socket_that_is_taken_is_explained(island, tmp_path):
    with island.program(*SPEAKER) as daemon:
        tell(daemon, "(held := socket.socket(socket.AF_UNIX)).bind('\\0streamline-annotate')")
        assert "stop gatord" in island.record(tmp_path / "run.plc", *QUIET, "--", "true").stderr


def test_gators_own_capture_has_the_expected_annotations():
    folder = outside_data("gator") / "9.7.2-annotate"
    expected = json.loads((folder / "expected.json").read_text())
    log = rows(folder / "capture.apc", "log")
    kinds = {"text": "span", "marker": "marker", "visual": "image"}
    kinds |= {"cam_job": "job", "cam_job_start": "job"}
    begun = [each for each in expected["annotations"] if each["kind"] in kinds and each["text"]]
    assert Counter(
        (r["kind"], r["text"], r["tid"], round(r["time"] * 1e9))
        for r in log
        if r["kind"] != "activity"
    ) == Counter((kinds[e["kind"]], e["text"], e["tid"], e["time"]) for e in begun)
    ends = [e["time"] for e in expected["annotations"] if e["kind"] == "text" and not e["text"]]
    spans = [row for row in log if row["kind"] == "span"]
    assert sorted(round((r["time"] + r["duration"]) * 1e9) for r in spans) == sorted(ends)
    assert {(r["group"], r["channel"]) for r in spans} == {
        ("phases", "main channel"),
        ("phases", "worker channel"),
    }
    assert [r["text"] for r in log if r["kind"] == "activity"] == ["store", "load"] * 5
    found = counters(folder / "capture.apc")
    assert (found["Custom: Items"]["sum"], found["Custom: Depth"]["mean"]) == (55, 550)
