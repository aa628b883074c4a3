"""The folders of native/ include each other in one direction only."""

import graphlib
import re

from support.tool import ROOT

NATIVE = ROOT / "native"


def uses():
    found = {}
    for path in NATIVE.rglob("*.[ch]"):
        folder = path.relative_to(NATIVE).parts[0]
        included = set(re.findall(r'^#include "(\w+)/', path.read_text(), re.M))
        found.setdefault(folder, set()).update(included - {folder, "pathline"})
    return found


def test_there_is_no_cycle():
    order = list(graphlib.TopologicalSorter(uses()).static_order())
    assert order.index("base") < order.index("analysis") < order.index("cli")


def test_what_runs_on_a_board_or_in_the_ide_stays_small():
    found = uses()
    assert found["include"] == found["base"] == set()
    assert found["agent"] == {"base", "wire"}
    assert not (found["query"] | found["report"] | found["task"]) & {"image", "unwind", "analysis"}


def test_jni_reaches_the_backend_only_through_the_public_header():
    for path in (ROOT / "jni").glob("*.[ch]"):
        assert set(re.findall(r'^#include "(\w+)/', path.read_text(), re.M)) <= {"base"}, path
