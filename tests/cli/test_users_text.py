"""Paths, names and sources in any script or encoding give the same results as plain ones."""

import csv
import gzip
import io
import json
import os
import platform
import re
import shutil
from itertools import chain
from xml.etree import ElementTree

import pytest
from support.capture import (
    AGENT,
    ERRAND,
    ERRAND_FLAGS,
    finish,
    line_of,
    recording,
    release,
    running,
)
from support.formats import FORMATS, show_every_view
from support.placed_samples import function_symbols, write_recording
from support.tool import PATHLINE, pathline, rows, run

NAMES = {
    "spaces": " a  b ",
    "scripts": "данные-日本語-ملف-🙂",
    "latin-1": os.fsdecode(b"caf\xe9"),
    "dash": "-o",
    "shell": 'it\'s "$(x)" `y`;*[z]\\ %s%n #=:,',
    "newline": "two\nlines",
}
REPORT, THREAD = FORMATS / "report-1/program.plr", r"caf\xe9"
PAGES = 64
FAULTS = ["--rate", "none", "--no-kernel", "-e", "page-faults@1"]


def as_shown(text):
    return os.fsencode(text).decode(errors="backslashreplace")


def hottest(report, *words, **options):
    words = ["--source", "page-faults", "--filter", "touch_pages", *words]
    top = rows(report, "lines", *words, **options)[0]
    return top["function"], top["self"], top["line"]


@pytest.fixture(scope="module", params=NAMES.values(), ids=NAMES)
def home(request, tmp_path_factory):
    """A folder in which everything has the name: Pathline's own folder, a program, its source."""
    name = request.param
    home = tmp_path_factory.mktemp("home") / name
    (home / "bin").mkdir(parents=True)
    shutil.copy(PATHLINE, home / "bin")
    shutil.copy(AGENT, home / "bin")
    source = shutil.copy(ERRAND, home / f"{name}.c")
    run("gcc", "-o", home / name, *ERRAND_FLAGS[:-1], source)
    return home


def environment(home):
    return os.environ | dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME"), str(home))


def expected():
    return "touch_pages", PAGES, line_of(ERRAND, "] = 1;")


def test_from_the_recording_to_the_source(home):
    name, here = home.name, {"cwd": home, "env": environment(home)}
    words = ["record", "-o", f"{name}.plc", *FAULTS, "--", f"./{name}", "fault", PAGES]
    said = run(home / "bin/pathline", *words, **here).stderr
    pathline("analyze", "--", f"{name}.plc", **here)
    report = home / f"{name}.plr"
    assert hottest(report) == expected()
    source = rows(report, "source", "--file", f"{name}.c")
    assert [row["text"] for row in source] == ERRAND.read_text().splitlines()
    assert source[0]["file"] == as_shown(home / f"{name}.c")
    pathline("export", report, "-o", f"{name}.html", **here)
    assert "touch_pages" in (home / f"{name}.html").read_text()
    pathline("compare", "--", f"{name}.plr", f"{name}.plc", **here)
    if "\\x" not in said:
        hint = re.search(r"see them with `pathline (.*)`$", said, re.M)[1]
        assert "touch_pages" in run("sh", "-c", f'"$0" {hint}', PATHLINE, **here).stdout


@pytest.mark.parametrize("option", ["--sysroot", "--image"])
def test_finding_the_program(home, tmp_path, option):
    name = home.name
    program = shutil.copy(home / name, tmp_path / name)
    words = ["--keep-images", "none", *FAULTS, "--", program, "fault", PAGES]
    pathline("record", "-o", tmp_path / "run.plc", *words)
    moved = tmp_path / "work" / name / program.relative_to("/")
    moved.parent.mkdir(parents=True)
    program.rename(moved)
    assert hottest(tmp_path / "run.plc", option, name, cwd=tmp_path / "work") == expected()


def test_finding_moved_sources(home, tmp_path):
    source = shutil.copy(ERRAND, tmp_path / "moving.c")
    run("gcc", "-o", tmp_path / "program", *ERRAND_FLAGS[:-1], source)
    main = function_symbols(tmp_path / "program")["main"][0]
    data = write_recording(tmp_path / "perf.data", tmp_path / "program", platform.machine(), [main])
    source.rename(home / source.name)
    listing = rows(data, "source", "--source-path", home)
    assert len(listing) == len(ERRAND.read_text().splitlines())


def test_a_program_that_already_runs(home, tmp_path):
    with running(home / home.name, "gated", "30") as program:
        assert program.stdout.readline() == "ready\n"
        words = ["-p", program.pid, "--no-kernel", "--call-graph", "fp"]
        with recording(tmp_path / "run.plc", *words) as recorder:
            release(program)
            finish(recorder)
    top = rows(tmp_path / "run.plc", "functions", "--filter", "hot")[0]
    assert (top["function"], top["image"]) == ("hot", as_shown(home.name))


def test_on_a_board(home, tmp_path):
    """The stand-in for ssh hands its command to a shell, as sshd does."""
    (tmp_path / "ssh").write_text('#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n')
    (tmp_path / "ssh").chmod(0o755)
    env = environment(home) | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    words = ["-t", "ssh://board", "--keep-images", "own", "--cwd", home, *FAULTS]
    for number, agent in enumerate(([], ["--agent", home / "bin/pathline-agent"])):
        capture = tmp_path / f"{number}.plc"
        command = [f"./{home.name}", "fault", PAGES]
        run(home / "bin/pathline", "record", "-o", capture, *words, *agent, *command, env=env)
        assert hottest(capture) == expected()
    assert list((home / "pathline/fetched").iterdir())


def test_a_configuration_in_such_a_folder(home):
    (home / "own.ini").write_text("[my.level]\nfile = /proc/loadavg\n")
    file = home / f"{home.name}.plconf"
    file.write_text("counter-file = own.ini\n")
    assert "my.level" in pathline("counters", "--config", file.name, "my.", cwd=home).stdout


@pytest.mark.parametrize("path", [".", "./", "../run.plc/.", "files/.."])
def test_a_capture_analysed_from_inside(tmp_path, path):
    capture = shutil.copytree(FORMATS / "capture-1/debugged.plc", tmp_path / "run.plc")
    pathline("analyze", path, cwd=capture)
    assert list(tmp_path.rglob("*.plr")) == [tmp_path / "run.plr"]


@pytest.mark.parametrize("form", ["json", "csv", "table"])
def test_views_of_a_thread_that_is_not_utf8(form):
    shown = show_every_view(REPORT, form, ["threads", "call-paths", "waits", "log"])
    assert len(shown) == 4
    for view in shown:
        words = ["report", REPORT, "--view", view, "--format", form]
        text = pathline(*words, errors="strict").stdout
        if form == "json":
            found = [cell for row in json.loads(text)["rows"] for cell in row.values()]
        else:
            found = chain(*csv.reader(io.StringIO(text))) if form == "csv" else text.split()
        assert THREAD in found, view


@pytest.mark.parametrize("form", ["folded", "html", "svg", "pprof", "perfetto"])
def test_exports_of_a_thread_that_is_not_utf8(form):
    data = pathline("export", REPORT, "--format", form, text=False).stdout
    data = gzip.decompress(data) if form == "pprof" else data
    assert THREAD.encode() in data
    assert b"caf\xe9" not in data
    if form == "svg":
        ElementTree.fromstring(data)
    elif form in ("folded", "html"):
        data.decode()


SOURCE = "/* Größe in µs */\nint sink;\nint main(void)\n{\n    return sink * 3; /* é */\n}\n"


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("latin-1", "\r\n"), ("latin-1", "\r")],
)
def test_sources_as_editors_save_them(tmp_path, encoding, newline):
    source, program = tmp_path / "main.c", tmp_path / "program"
    source.write_text(SOURCE, encoding=encoding, newline=newline)
    run("gcc", "-g", "-O1", source, "-o", program)
    main = function_symbols(program)["main"][0]
    data = write_recording(tmp_path / "perf.data", program, platform.machine(), [main] * 3)
    for words in [], ["--no-sources"]:
        listing = rows(data, "source", "--function", "main", *words)
        assert [row["text"] for row in listing] == SOURCE.splitlines()
        assert [row["line"] for row in listing if row["self"]] == [5]
