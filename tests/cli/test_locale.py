"""Turkish has a decimal comma, and an I whose lower case is not i. Neither changes a result."""

import os

import pytest
from support.capture import AGENT, counters
from support.formats import FORMATS
from support.library import build_client
from support.tool import PATHLINE, pathline, run

REPORT = FORMATS / "report-1/program.plr"
PLAIN = {"PATH": str(PATHLINE.parent), "LC_ALL": "C.UTF-8"}


@pytest.fixture(scope="module")
def turkish(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    run("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", folder / "tr_TR")
    return PLAIN | {"LOCPATH": str(folder), "LC_ALL": "tr_TR"}


def test_the_library_inside_a_program_that_set_the_locale(turkish, tmp_path):
    program = build_client("everything", tmp_path)
    plain, local = (
        run(program, REPORT, env=env, cwd=tmp_path, text=False).stdout for env in (PLAIN, turkish)
    )
    assert (local[:4], local[-4:]) == (b"1,5\n", b"1,5\n")
    assert plain.startswith(b"1.5\n")
    assert local[4:-4] == plain[4:-4]
    for sign in b"<svg", b"<html", b"mix,", b"0.875":
        assert sign in plain


def test_a_configuration_inside_such_a_program(turkish, tmp_path):
    file = tmp_path / "loud.plconf"
    file.write_text("RATE = HIGH\nDURATION = 2.5\nSSH-OPTION = IDENTITYFILE=key\n")
    listed = run(build_client("settings", tmp_path), file, env=turkish).stdout
    assert listed == "rate=HIGH\nduration=2.5\nssh-option=IDENTITYFILE=key\n"


@pytest.mark.parametrize(
    "words",
    [
        ["report", REPORT, "--from", "0.01", "--min-percent", "0.5", "--view", "call-paths"],
        ["report", REPORT, "--view", "timeline", "--series", "$jobs * 0.25", "--format", "csv"],
        ["compare", REPORT, REPORT, "--fail-above", "2.5"],
        ["export", REPORT, "--format", "html"],
    ],
    ids=lambda words: words[0],
)
def test_the_command(turkish, words):
    assert pathline(*words, env=turkish).stdout == pathline(*words, env=PLAIN).stdout


@pytest.mark.parametrize("recorder", [PATHLINE, AGENT], ids=lambda path: path.name)
def test_recording(turkish, tmp_path, recorder):
    (tmp_path / "level").write_text("2.5\n")
    (tmp_path / "own.ini").write_text(f"[level]\nFILE = {tmp_path}/level\nscale = 0.5\nevery =\n")
    words = ["--rate", "none", "--keep-images", "none", "--counter-file", "own.ini", "-d", "0.1"]
    run(recorder, "record", *words, "-p", os.getpid(), env=turkish, cwd=tmp_path)
    assert counters(tmp_path / "capture-1.plc")["level"]["maximum"] == 1.25


@pytest.mark.parametrize(
    "words",
    [
        ["report", REPORT, "--from", "0,5"],
        ["report", REPORT, "--view", "call-paths", "--min-percent", "0,5"],
        ["compare", REPORT, REPORT, "--fail-above", "0,5"],
        ["record", "-p", "1", "--duration", "0,5"],
    ],
    ids=lambda words: words[-2],
)
def test_a_typed_comma_is_refused_and_quoted(turkish, tmp_path, words):
    assert '"0,5"' in pathline(*words, env=turkish, cwd=tmp_path, status=2).stderr
