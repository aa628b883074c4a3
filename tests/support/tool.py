"""Runs the pathline command as a user would."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build"))
PATHLINE = BUILD / "bin" / "pathline"
WORKLOADS = ROOT / "tests" / "workloads"
FIXTURES = ROOT / "tests" / "fixtures"


def run(*words, status=0, text=True, timeout=300, **options):
    """Runs any program, and checks its exit status unless that is None."""
    if text:
        options.setdefault("errors", "backslashreplace")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    words = [str(word) for word in words]
    done = subprocess.run(words, capture_output=True, text=text, timeout=timeout, **options)
    assert status in (None, done.returncode), f"{words} gave {done.returncode}:\n{done.stderr}"
    return done


def pathline(*words, **options):
    return run(PATHLINE, *words, **options)


def rows(source, view, *words, **options):
    done = pathline("report", source, "--view", view, "--format", "json", *words, **options)
    return json.loads(done.stdout)["rows"]


def stacks(source, *words, **options):
    """Maps (thread, root, ..., leaf) to its samples."""
    text = pathline("export", source, "--format", "folded", *words, **options).stdout
    lines = (line.rsplit(" ", 1) for line in text.splitlines())
    return {tuple(path.split(";")): int(count) for path, count in lines}


def outside_data(name):
    """A folder of recordings that other tools made; skips the test when they are not at hand."""
    if "PATHLINE_TEST_DATA" not in os.environ:
        pytest.skip("PATHLINE_TEST_DATA is not set")
    return Path(os.environ["PATHLINE_TEST_DATA"]) / name
