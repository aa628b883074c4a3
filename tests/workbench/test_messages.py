"""Every text that the user interface asks for exists, and none is left over."""

import re

from support.tool import ROOT

BUNDLE = ROOT / "plugin" / "org.pathline.ui"


def keys_of(properties):
    return set(re.findall(r"^([\w.]+) = ", properties.read_text(), re.MULTILINE))


def computed_keys(code):
    """SPE's columns find their texts by the names that the library gives them."""
    listing = (ROOT / "native/query/spe/measures.c").read_text()
    names = re.findall(r'^    \{"(\w+)",', listing, re.MULTILINE)
    counts = re.findall(
        r'(?<![.\w])count\("(\w+)"\)', next(BUNDLE.rglob("MemoryPane.java")).read_text()
    )
    groups = re.findall(r"\(Group\.(\w+)\)", code)
    with_help = [f"spe.{name}" for name in names]
    with_help += [f"memory.{name}" for name in [*counts, "sharing.true", "sharing.false"]]
    return (
        {key + ending for key in with_help for ending in ("", ".help")}
        | {f"spe.{n}_{form}" for n in names if "latency" in n for form in ("mean", "histogram")}
        | {f"spe.group.{group.lower()}" for group in groups}
    )


def test_code_and_messages_agree():
    code = "".join(file.read_text() for file in BUNDLE.rglob("*.java"))
    used = set(re.findall(r'Messages\s*\.get\(\s*"([\w.]*\w)"', code)) | computed_keys(code)
    files = list(BUNDLE.rglob("texts/*.properties"))
    assert used == {key for file in files for key in keys_of(file)}
    assert all(key.startswith(f"{file.stem}.") for file in files for key in keys_of(file))


def test_extensions_and_their_texts_agree():
    declared = (BUNDLE / "plugin.xml").read_text() + (BUNDLE / "META-INF/MANIFEST.MF").read_text()
    assert set(re.findall(r"%([\w.]+)", declared)) == keys_of(BUNDLE / "plugin.properties")


def test_every_icon_is_drawn_at_both_scales():
    constants = re.search(r"enum Icon \{(.*?);", next(BUNDLE.rglob("Icon.java")).read_text(), re.S)
    names = [name.lower() for name in re.findall(r"\w+", constants[1])]
    expected = {f"{name}{scale}.png" for name in names for scale in ("", "@2x")}
    assert expected == {file.name for file in (BUNDLE / "icons").iterdir()}
