"""The exports, as pprof, Perfetto's schema and parsers of HTML and XML read them."""

import base64
import csv
import io
import itertools
import json
import re
import shutil
from collections import Counter, defaultdict
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from support import annotated
from support.made_runs import HOSTILE, USUAL, Build, hostile_report
from support.terminal import on_terminal
from support.tool import BUILD, ROOT, WORKLOADS, pathline, rows, run, stacks

VENV = BUILD / "venv"
SELECTIONS = [(), ("--from", 0.5, "--to", 1.5, "--cpu", 1, "--no-inline")]
needs_pprof = pytest.mark.skipif(not shutil.which("go"), reason="Go, which has pprof, is missing")
needs_perfetto = pytest.mark.skipif(
    not list(VENV.glob("installed-perfetto*")), reason="./dev test installs Perfetto's schema"
)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    report = tmp_path_factory.mktemp("demo") / "demo.plr"
    pathline("analyze", ROOT / "demo" / "bundled.plc", "-o", report)
    return report


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    return hostile_report(tmp_path_factory.mktemp("hostile"))


def pprof(profile, *words):
    """Debian's Go has it built; a later one on PATH would compile it first."""
    go = shutil.which("go", path="/usr/bin") or "go"
    done = run("env", "-u", "GOROOT", go, "tool", "pprof", "-nodefraction=0", *words, profile)
    assert not done.stderr
    return done.stdout


def top(profile, *words):
    """Maps each row's name to its flat and cumulative cost."""
    found = re.findall(
        r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*?)(?: \((?:partial-)?inline\))?$",
        pprof(profile, "-top", "-nodecount=0", *words),
        re.M,
    )
    return {name: (int(flat), int(total)) for flat, total, name in found}


def summed(table, name, *columns):
    sums = defaultdict(lambda: [0] * len(columns))
    for row in table:
        sums[name(row)] = [
            so_far + row[c] for so_far, c in zip(sums[name(row)], columns, strict=True)
        ]
    return {key: tuple(values) for key, values in sums.items()}


@needs_pprof
@pytest.mark.parametrize("selection", SELECTIONS)
def test_pprof_gives_the_same_totals(demo, tmp_path, selection):
    profile = tmp_path / "demo.pb.gz"
    pathline("export", demo, "-o", profile, *selection)
    functions = rows(demo, "functions", *selection)
    assert len(functions) > 10
    by_name = lambda row: row["function"]  # noqa: E731
    assert top(profile, "-sample_index=samples") == summed(functions, by_name, "self", "total")
    assert top(profile, "-unit=ns") == summed(functions, by_name, "self_weight", "total_weight")
    lines = top(profile, "-sample_index=samples", "-lines")
    for row in rows(demo, "lines", *selection)[:15]:
        assert lines[f"{row['function']} {row['file']}:{row['line']}"][0] == row["self"]
    assert ("(inline)" in pprof(profile, "-top")) == ("--no-inline" not in selection)
    encoder = top(profile, "-sample_index=samples", "-tagfocus=thread=encoder")
    threads = {row["thread"]: row["samples"] for row in rows(demo, "threads", *selection)}
    assert sum(flat for flat, _ in encoder.values()) == threads["encoder"]


@needs_pprof
def test_pprof_prints_hostile_names_as_text(hostile, tmp_path):
    pathline("export", hostile, "--format", "pprof", "-o", tmp_path / "profile")
    printed = pprof(tmp_path / "profile", "-traces")
    assert HOSTILE["parse"] in printed
    assert "\x1b" not in printed


class Trace:
    def __init__(self, source, folder, *selection):
        pathline("export", source, "-o", folder / "run.pftrace", *selection)
        reader = ROOT / "tests" / "support" / "read_perfetto.py"
        self.packets = json.loads(
            run(VENV / "bin" / "python", "-I", reader, folder / "run.pftrace").stdout
        )
        self.tracks = {track["uuid"]: track for track in self.all("track_descriptor")}
        assert len(self.tracks) == len(self.all("track_descriptor"))
        assert {
            t["parent_uuid"] for t in self.tracks.values() if "parent_uuid" in t
        } <= self.tracks.keys()

    def all(self, field):
        return [packet[field] for packet in self.packets if field in packet]

    def events(self, *kinds):
        """Each with its time and its track, sorted stably, as Perfetto does."""
        found = [
            (int(p["timestamp"]), p["track_event"]) for p in self.packets if "track_event" in p
        ]
        return [
            (time, self.tracks[event["track_uuid"]], event)
            for time, event in sorted(found, key=lambda pair: pair[0])
            if event["type"] in kinds
        ]

    def stacks(self):
        """Fails if a packet uses what no earlier one has defined."""
        known, counts = defaultdict(dict), Counter()
        for packet in self.packets:
            for kind, items in packet.get("interned_data", {}).items():
                known[kind] |= {item["iid"]: item for item in items}
            if sample := packet.get("perf_sample"):
                frames = [
                    known["frames"][id]
                    for id in known["callstacks"][sample["callstack_iid"]]["frame_ids"]
                ]
                assert all(frame["mapping_id"] in known["mappings"] for frame in frames)
                names = (
                    known["function_names"][frame["function_name_id"]]["str"] for frame in frames
                )
                counts[tuple(base64.b64decode(name).decode() for name in names)] += 1
        return counts

    def running(self):
        """Each thread's seconds on the cores. Every switch must take off what the last put on."""
        seconds, current = Counter(), {}
        for bundle in self.all("ftrace_events"):
            for event in bundle["event"]:
                if switch := event.get("sched_switch"):
                    tid, since = current.get(bundle["cpu"], (0, 0))
                    assert switch["prev_pid"] == tid and since <= int(event["timestamp"])
                    seconds[tid] += (int(event["timestamp"]) - since) / 1e9
                    current[bundle["cpu"]] = switch["next_pid"], int(event["timestamp"])
        assert not any(tid for tid, _ in current.values())
        del seconds[0]
        return seconds


@needs_perfetto
@pytest.mark.parametrize("selection", SELECTIONS)
def test_perfetto_has_the_threads_and_their_samples(demo, tmp_path, selection):
    trace = Trace(demo, tmp_path, *selection)
    threads = {
        int(t["thread"]["tid"]): t["thread"]["thread_name"]
        for t in trace.tracks.values()
        if "thread" in t
    }
    assert threads == {row["tid"]: row["thread"] for row in rows(demo, "threads")}
    assert trace.stacks() == stacks(demo, "--merge-threads", *selection)
    times = {
        row["tid"]: row["running"]
        for row in rows(demo, "thread-times", *selection)
        if row["running"]
    }
    assert trace.running() == pytest.approx(times, abs=0.003)


@needs_perfetto
def test_perfetto_has_the_counters(tmp_path):
    program, capture = tmp_path / "habits", tmp_path / "run.plc"
    run(
        "gcc", "-O2", "-D_GNU_SOURCE", "-pthread", WORKLOADS / "compare" / "habits.c", "-o", program
    )
    pathline("record", "-o", capture, "-e", "page-faults", "--", program, "burst")
    readings = Trace(capture, tmp_path).events("TYPE_COUNTER")
    assert {(t["name"], t["counter"]["unit_name"]) for _, t, _ in readings} == {
        ("page-faults", "events/s")
    }
    steps = itertools.pairwise(readings)
    area = sum(
        (end - start) / 1e9 * event["double_counter_value"]
        for (start, _, event), (end, _, _) in steps
    )
    assert area == pytest.approx(rows(capture, "counters")[0]["sum"], rel=0.05)


@needs_perfetto
def test_perfetto_has_the_annotations(tmp_path):
    messages = [
        "message(6, t, 'start')",
        "message(3, t, 7, 2, 'disk')",
        "message(4, t, 2, 'input')",
        "message(1, t + 1000, 7, 'load')",
        "message(1, t + 3000, 7, 'parse')",
        "message(1, t + 6000, 7, '')",
        "message(13, 1, 'pipeline')",
        "message(11, 1, 2, -1, 'decode')",
        "message(12, 1, 5, 2, t + 13000, 4000, RED, -1, 0, 'first')",
        "message(12, 1, 6, 2, t + 15000, 4000, RED, -1, 0, 'overlapping')",
    ]
    with annotated.island() as island:
        island.speak(tmp_path / "run.plc", "(t := now())", f"stream({', '.join(messages)})")
    trace = Trace(tmp_path / "run.plc", tmp_path)
    [(start, _, marker)] = trace.events("TYPE_INSTANT")
    slices, open_slices = [], defaultdict(list)
    for time, track, event in trace.events("TYPE_SLICE_BEGIN", "TYPE_SLICE_END"):
        if event["type"] == "TYPE_SLICE_BEGIN":
            open_slices[track["uuid"]].append((event["name"], time - start))
        else:
            slices.append((track["name"], *open_slices[track["uuid"]].pop(), time - start))
    assert marker["name"] == "start"
    assert slices == [
        ("input: disk", "load", 1000, 3000),
        ("input: disk", "parse", 3000, 6000),
        ("pipeline: decode", "first", 13000, 17000),
        ("pipeline: decode", "overlapping", 15000, 19000),
    ]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.markup, self.texts = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.markup |= {tag, *(f"{tag} {name}" for name, _ in attributes)}

    def handle_data(self, data):
        self.texts.append(data)


def test_hostile_names_add_no_markup_to_the_page(hostile, tmp_path):
    plain = Build(tmp_path).report(tmp_path / "plain.plr", USUAL, waits_ms=300)
    text = pathline("export", hostile, "--format", "html").stdout
    page = Page(text)
    assert page.markup == Page(pathline("export", plain, "--format", "html").stdout).markup
    assert not [each for each in page.markup if re.search("script|src|href|link|img", each)]
    assert {HOSTILE["parse"], HOSTILE["layout"], HOSTILE["measure"], "50.0%"} <= set(page.texts)
    assert not {"\x1b", "\x9b", "\u202e"} & set(text)


@pytest.mark.parametrize(
    ("view", "name"),
    [("flame-graph", "</title>"), ("call-graph", "</title>"), ("timeline", "<hr>")],
)
def test_pictures_are_well_formed_whatever_the_names(hostile, view, name):
    picture = ElementTree.fromstring(
        pathline("export", hostile, "--format", "svg", "--view", view).stdout
    )
    assert {each.tag.split("}")[1] for each in picture.iter()} <= {
        "svg",
        "g",
        "title",
        "rect",
        "text",
        "path",
    }
    assert any(text.startswith(name) for text in picture.itertext())


def test_pictures_and_the_page_honour_the_selection(demo):
    [encoder] = (row["tid"] for row in rows(demo, "threads") if row["thread"] == "encoder")
    for words in ["html"], ["svg"], ["svg", "--view", "call-graph"]:
        text = pathline("export", demo, "--tid", encoder, "--format", *words).stdout
        assert "encode_block" in text and "median" not in text
    words = (
        "--format",
        "svg",
        "--view",
        "timeline",
        "--series",
        "2 * $activity",
        "--from",
        1,
        "--to",
        2,
    )
    texts = set(ElementTree.fromstring(pathline("export", demo, *words).stdout).itertext())
    assert {"2 * $activity", "1.5 s"} <= texts and "0.5 s" not in texts


def test_hostile_names_stay_one_cell_and_one_frame(hostile):
    table = pathline("report", hostile, "--format", "csv").stdout
    assert f"'{HOSTILE['layout']}" in [
        row["function"] for row in csv.DictReader(io.StringIO(table))
    ]
    assert sorted(map(len, stacks(hostile))) == [3, 3, 3, 4]
    assert "\x1b" not in "".join(on_terminal("report", hostile, "--view", "findings", columns=80))


def test_a_failed_export_leaves_the_old_file(demo, tmp_path):
    picture = tmp_path / "chart.svg"
    picture.write_text("old")
    done = pathline(
        "export",
        demo,
        "--force",
        "-o",
        picture,
        "--view",
        "timeline",
        "--series",
        "$no",
        status=None,
    )
    assert done.returncode and "no" in done.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("chart.svg", "old")]
    pathline("export", demo, "-o", tmp_path / "missing" / "page.html", status=1)
    pathline("export", demo, "-o", tmp_path / "table.csv", status=2)
    pathline("export", demo, "--format", "pprof", "--view", "timeline", status=2)
    assert on_terminal("export", demo, "--format", "pprof", columns=80, status=2) == []
