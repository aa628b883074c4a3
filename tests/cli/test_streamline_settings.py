"""Importing and exporting session.xml and configuration.xml."""

from xml.etree import ElementTree

import pytest
from support.capture import counters, record
from support.gatord import Gatord
from support.tool import pathline, rows

SESSION = """<?xml version="1.0" encoding="UTF-8"?>
<session version="1" target_address="board" sample_rate="low" buffer_mode="small" duration="7"
    call_stack_unwinding="yes" exclude_kernel_events="yes" high_resolution="no"
    capture_command="echo &quot;café&quot; &gt; out" capture_user="me" stop_gator="yes">
  <image path="/work/app"/>
  <energy_capture type="energy probe"/>
</session>
"""
CONFIGURATION = """<?xml version="1.0" encoding="UTF-8"?>
<configurations revision="3">
  <configuration counter="ARMv7_Cortex_A9_cnt0" event="0x68"/>
  <configuration counter="ARMv8_Cortex_A53_cnt1" event="0x19" count="1000"/>
  <configuration counter="Linux_meminfo_memused2"/>
  <configuration counter="ARM_Mali-T86x_GPU_ACTIVE"/>
  <spe id="armv8.2_spe" event-filter="8" load-filter="true" store-filter="true" min-latency="9"/>
</configurations>
"""


def reordered(text):
    root = ElementTree.fromstring(text)
    for element in root.iter():
        element.attrib = dict(reversed(element.attrib.items()))
    return ElementTree.tostring(root, "unicode").encode()


AS_SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
    "utf-16-declared-as-8": lambda text: text.encode("utf-16"),
    "utf-16-be-unmarked": lambda text: text.encode("utf-16-be"),
    "utf-8-declared-as-16": lambda text: text.replace("UTF-8", "utf-16").encode(),
    "latin-1": lambda text: text.encode("latin-1"),
    "blank-first-line": lambda text: b"\n  " + text.encode(),
    "comments": lambda text: text.replace("\n  <", '\n<!-- <image path="no"/> --><').encode(),
    "reordered": reordered,
    "capitals": lambda text: text.replace('"yes"', '"True"').replace('"low"', '"Low"').encode(),
}


def round_trip(folder, kind, contents, *words, **options):
    """Imports and exports again. Gives what was written, and what was said."""
    (folder / "in.xml").write_bytes(contents)
    words = [f"--{kind}", "in.xml", f"--export-{kind}", "out.xml", "--force", *words]
    said = pathline("record", *words, cwd=folder, **options).stderr
    written = folder / "out.xml"
    return written.read_text() if written.exists() else None, said


def test_session_comes_back(tmp_path):
    written, said = round_trip(tmp_path, "session", SESSION.encode())
    given = ElementTree.fromstring(SESSION).attrib
    del given["high_resolution"]
    assert given.items() <= ElementTree.fromstring(written).attrib.items()
    assert "--image /work/app" in said and "energy capture is left out" in said
    assert 'the command for board: echo "café" > out' in said


def test_the_command_line_beats_the_session(tmp_path):
    written, _ = round_trip(tmp_path, "session", SESSION.encode(), "--rate", "high", "--", "mine")
    found = ElementTree.fromstring(written).attrib
    assert (found["sample_rate"], found["capture_command"], found["duration"]) == (
        "high",
        "mine",
        "7",
    )
    assert "capture_user" not in found


@pytest.mark.parametrize("form", AS_SAVED)
@pytest.mark.parametrize("kind", ["session", "configuration"])
def test_files_as_people_save_them(tmp_path, kind, form):
    text = SESSION if kind == "session" else CONFIGURATION
    clean = round_trip(tmp_path, kind, text.encode())
    assert round_trip(tmp_path, kind, AS_SAVED[form](text)) == clean


def test_configuration_is_fitted_to_a_gatord(tmp_path):
    (tmp_path / "in.xml").write_text(CONFIGURATION)
    with Gatord(has_spe=True) as daemon:
        daemon.rounds = 1
        said = record(
            tmp_path / "a.apc", "-t", daemon.address, "--configuration", tmp_path / "in.xml"
        )
    sampled, memory, spe = daemon.delivered("configurations")[0]
    assert sampled.attrib == {"counter": "ARMv8_Cortex_A53_cnt0", "event": "0x19", "count": "1000"}
    assert memory.attrib == {"counter": "Linux_meminfo_memused2"}
    filters = [spe.get(name) for name in ["event-filter", "store-filter", "min-latency"]]
    assert filters == ["0x8", "true", "9"]
    assert "the target lacks ARMv7_Cortex_A9_cnt:0x68, ARM_Mali-T86x_GPU_ACTIVE" in said


def test_both_files_drive_the_agent(tmp_path):
    (tmp_path / "session.xml").write_text(
        '<session sample_rate="high" capture_command="sleep 0.3; echo ran" stop_gator="yes"/>'
    )
    (tmp_path / "counters.xml").write_text(
        '<configurations><configuration counter="PERF_COUNT_SW_PAGE_FAULTS" count="1"/>'
        '<configuration counter="Linux_meminfo_memfree"/><configuration counter="ftrace_kmem"/>'
        "</configurations>"
    )
    files = ["--session", "session.xml", "--configuration", "counters.xml"]
    done = pathline("record", *files, cwd=tmp_path)
    capture = tmp_path / "capture-1.plc"
    assert done.stdout == "ran\n" and "ftrace_kmem is left out" in done.stderr
    assert "the command for this machine: sleep 0.3; echo ran" in done.stderr
    assert "memory.free" in counters(capture)
    assert {row["source"] for row in rows(capture, "summary")} == {"timer", "page-faults"}


def test_export_translates_names_and_tells_what_it_cannot(tmp_path):
    events = ["page-faults@10", "cycles", "sched:sched_switch", "A53_cnt:0x8", "A53_cnt:0x3"]
    words = ["--export-configuration", tmp_path / "out.xml", *(f"--event={e}" for e in events)]
    said = pathline("record", *words).stderr
    assert [
        tuple(c.attrib.values()) for c in ElementTree.parse(tmp_path / "out.xml").getroot()
    ] == [
        ("PERF_COUNT_SW_PAGE_FAULTS", "10"),
        ("A53_cnt0", "0x8"),
        ("A53_cnt1", "0x3"),
    ]
    assert "cycles is left out" in said and "sched:sched_switch is left out" in said
    assert [path.name for path in tmp_path.iterdir()] == ["out.xml"]


@pytest.mark.parametrize(
    "kind, text, reason",
    [
        ("session", SESSION.replace('"low"', '"fast"'), 'line 2: sample_rate cannot be "fast"'),
        ("session", SESSION.replace('"7"', '"-1"'), "whole seconds"),
        ("session", SESSION[:-12], "in.xml, line 6"),
        ("session", CONFIGURATION, "give it with --configuration"),
        ("session", "", "no element found"),
        ("session", '<!DOCTYPE s SYSTEM "secret.dtd"><session/>', "DOCTYPE"),
        ("configuration", "<events/>", "not Streamline's settings"),
        ("configuration", CONFIGURATION.replace("0x19", "bus"), 'line 4: event cannot be "bus"'),
        ("configuration", CONFIGURATION.replace("1000", "1,000"), 'count cannot be "1,000"'),
    ],
)
def test_mistakes_are_named(tmp_path, kind, text, reason):
    written, said = round_trip(tmp_path, kind, text.encode(), status=1)
    assert reason in said and written is None
