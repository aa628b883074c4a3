"""No JUnit class is left out of the workbench's suite."""

import re

from support.tool import ROOT

SOURCES = ROOT / "tests/workbench/org.pathline.tests/src/org/pathline/tests"
# The Python tests run these, each in a workbench that they have prepared.
RUN_APART = {
    name
    for file in (ROOT / "tests/workbench").glob("test_*.py")
    for name in re.findall(r'"(\w+Test)"', file.read_text())
}


def test_the_runner_lists_every_test_class():
    classes = {
        file.stem for file in SOURCES.glob("*Test.java") if "abstract class" not in file.read_text()
    }
    listed = re.findall(r"(\w+Test)\.class", (SOURCES / "Runner.java").read_text())
    assert sorted(listed) == sorted(classes - RUN_APART)
