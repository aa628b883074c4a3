"""Files of every released format open whole, newer ones are refused, and the pages specify them."""

import json
import re
import shutil
import struct
from collections import Counter

import pytest
from support import annotated, specified
from support.capture import HELLO, RECORDS, STARTED, chunk
from support.formats import FORMATS, RECORDED, every_view, expected_views
from support.library import INCLUDE, build_client
from support.tool import ROOT, pathline, rows, run

REPORTS = sorted(FORMATS.glob("report-*/*.plr"))
CAPTURES = sorted(FORMATS.glob("capture-*/*.plc"))
CONFIGURATIONS = sorted(FORMATS.glob("configuration-*/*.plconf"))

# Advice, drawings and disassembly may improve, and are not stored.
DERIVED_VIEWS = {"findings", "warnings", "snippets"}
DERIVED_COLUMNS = {
    "instructions": {"mnemonic", "operands"},
    "summary": {"skid"},
    "truncations": {"text", "remedy"},
    "images": {"remedy"},
    "call-graph": {"points"},
    "call-graph-boxes": {"x", "y", "width", "height", "layer"},
}


def label(path):
    return f"{path.parent.name}-{path.stem}"


def cells(table, columns):
    return [[row[column] for column in columns] for row in table]


def test_each_format_has_fixtures_of_this_builds_version():
    for kind, file, constant in (
        ("capture", "wire/chunk.h", "PL_CAPTURE_VERSION"),
        ("report", "report/format.h", "PL_REPORT_VERSION"),
        ("configuration", "capture/configuration_file.c", "VERSION"),
    ):
        newest = int(re.search(rf" {constant} = (\d+)", (ROOT / "native" / file).read_text())[1])
        for version in range(1, newest + 1):
            assert any((FORMATS / f"{kind}-{version}").glob("*.pl*")), f"{kind} {version}"


@pytest.mark.parametrize("report", REPORTS, ids=label)
def test_a_released_report_shows_what_it_did(report):
    shown, expected = every_view(report), expected_views(report)
    assert len(expected) > 35
    assert not set(expected) - set(shown)
    assert "damaged" not in {row["kind"] for row in shown["warnings"]}
    for view in sorted(set(expected) - DERIVED_VIEWS):
        columns = sorted(set().union(*expected[view][:1]) - DERIVED_COLUMNS.get(view, set()))
        wanted = cells(expected[view], columns)
        assert cells(shown[view], columns) == [pytest.approx(row) for row in wanted], view


@pytest.mark.parametrize("capture", CAPTURES, ids=label)
def test_a_released_capture_shows_what_was_recorded(capture, tmp_path):
    report = tmp_path / "run.plr"
    pathline("analyze", capture, "-o", report)
    shown = every_view(report, RECORDED)
    assert "recording" not in {row["kind"] for row in rows(report, "warnings")}
    for view, expected in expected_views(capture).items():
        columns = RECORDED[view].split()
        assert sorted(cells(shown[view], columns), key=str) == sorted(
            cells(expected, columns), key=str
        ), view


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return build_client("settings", tmp_path_factory.mktemp("client"))


@pytest.mark.parametrize("file", CONFIGURATIONS, ids=label)
def test_a_released_configuration_means_what_it_did(settings, file):
    expected = json.loads(file.with_name("expected.json").read_text())[file.stem]
    listed = run(settings, file, env={}).stdout.replace(str(file.parent), "FOLDER")
    assert listed.splitlines() == expected


def test_a_newer_report_is_refused_by_name(tmp_path):
    newer = tmp_path / "newer.plr"
    data = REPORTS[-1].read_bytes()
    newer.write_bytes(data[:8] + struct.pack("<I", 77) + data[12:])
    said = pathline("report", newer, status=1).stderr
    assert re.search(r"newer.plr has report format 77, and this Pathline reads up to \d", said)
    assert "upgrade Pathline" in said


def test_a_newer_capture_is_refused_by_name(tmp_path):
    newer = shutil.copytree(CAPTURES[-1], tmp_path / "newer.plc")
    (newer / "stream").write_bytes(chunk(HELLO, bytes([77]), b"pathline 9\0"))
    said = pathline("report", newer, status=1).stderr
    assert re.search(r"newer.plc has capture format 77, from pathline 9.* up to \d", said)
    assert "install a newer Pathline" in said


def test_newer_annotations_are_refused_by_name(tmp_path):
    header = (INCLUDE / "pathline_annotate.h").read_text()
    newer = re.sub(r"PATHLINE_VERSION_ = \d+", "PATHLINE_VERSION_ = 77", header)
    (tmp_path / "pathline_annotate.h").write_text(newer)
    run("gcc", f"-I{tmp_path}", *annotated.ANNOTATED_FLAGS, "-o", tmp_path / "program")
    with annotated.island() as island, island.program(tmp_path / "program", "obey") as program:
        words = [*annotated.QUIET, "-p", program.pid, "-d", "0.1"]
        said = island.record(tmp_path / "run.plc", *words).stderr
    assert re.search(r"annotation format 77, and this Pathline reads up to \d", said)
    assert "upgrade Pathline" in said


def test_a_newer_configuration_is_refused_before_its_keys(tmp_path):
    newer = tmp_path / "newer.plconf"
    newer.write_text("hologram = yes\nversion = 77\n")
    said = pathline("counters", "--config", newer, status=1).stderr
    assert re.search(r"newer.plconf, line 2: this Pathline reads version \d, not 77", said)
    assert "upgrade Pathline" in said


@pytest.fixture(scope="module", params=["program", "debugged", "spe"])
def analysed(request, tmp_path_factory):
    """A capture, and this build's report of it."""
    capture = FORMATS / f"capture-1/{request.param}.plc"
    report = tmp_path_factory.mktemp("report") / "run.plr"
    pathline("analyze", capture, "-o", report)
    return capture, report


@pytest.mark.parametrize("analysed", ["program", "debugged"], indirect=True)
def test_the_page_on_captures_suffices_for_a_reader(analysed):
    capture, report = analysed
    found = list(specified.read_capture(capture))
    events = [specified.fields(payload) for kind, payload in found if kind == specified.EVENT]
    [started] = [specified.fields(payload)[1] for kind, payload in found if kind == STARTED]
    start, end = int.from_bytes(started, "little"), rows(report, "info")[0]["duration"]
    samples = Counter()
    for kind, payload in found:
        for record_type, record in specified.records(payload) if kind == RECORDS else ():
            if record_type == specified.SAMPLE:
                identifier, _, _, tid, time = struct.unpack_from("<QQIIQ", record, 8)
                assert 0 <= (time - start) / 1e9 <= end
                samples[tid] += events[identifier - 1][2] == b"timer\0"
    expected = Counter()
    for row in rows(report, "threads"):
        expected[row["tid"]] += row["samples"]
    assert samples
    assert samples == expected


def test_the_page_on_reports_suffices_for_a_reader(analysed):
    report = analysed[1]
    read = specified.Report(report)
    tables = read.tables
    costs = Counter()
    for sample in read.streams[0, 0]:
        frame = tables["frames"][tables["stacks"][sample[4]]["frame"]]
        if frame["location"] is not None:
            place = tables["locations"][frame["location"]]
            if place["file"] is not None:
                costs[tables["files"][place["file"]]["path"], place["line"]] += 1
    expected = Counter()
    for row in rows(report, "lines"):
        expected[row["file"], row["line"]] += row["self"] if row["file"] else 0
    assert costs
    assert costs == expected
    for symbol, function in enumerate(tables["functions"]):
        if code := specified.Cursor(read.attachments.get((1, symbol), b"")):
            version, _, _, address, size = (code.leb() for _ in range(5))
            assert (version, address, size) == (1, function["address"], function["size"])
