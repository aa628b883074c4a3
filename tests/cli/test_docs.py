"""The manual's links lead somewhere, and the tests that it names exist."""

import re

from support.tool import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"


def test_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert listed == {page.name for page in PAGES[1:]}


def test_each_claim_names_a_test_that_exists():
    named = re.findall(r"`([\w/]+\.py)::(\w+)`", (ROOT / "docs/support.md").read_text())
    assert len(named) > 50
    for file, function in named:
        assert f"\ndef {function}(" in (ROOT / "tests" / file).read_text(), f"{file}::{function}"


def test_the_recipe_for_a_source_compiles():
    recipe = re.search(r"```c\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)[1]
    flags = ["-D_GNU_SOURCE", "-Wall", "-Werror", f"-I{ROOT}/native", f"-I{ROOT}/native/include"]
    assert "pl_pc_log_open" in recipe
    run("gcc", "-xc", "-fsyntax-only", *flags, "-", input=recipe)
