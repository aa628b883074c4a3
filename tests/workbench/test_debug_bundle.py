"""The debug bundle's texts, icons and help are all there, and it is not compiled against CDT."""

import re

from support.tool import ROOT

BUNDLE = ROOT / "plugin" / "org.pathline.debug"
CODE = "".join(file.read_text() for file in BUNDLE.rglob("*.java"))
DECLARED = (BUNDLE / "plugin.xml").read_text() + (BUNDLE / "META-INF/MANIFEST.MF").read_text()


def keys_of(name):
    return set(re.findall(r"^([\w.]+) = ", next(BUNDLE.rglob(name)).read_text(), re.MULTILINE))


def test_texts_agree_with_their_uses():
    assert set(re.findall(r'Messages\s*\.get\(\s*"([\w.]+)"', CODE)) == keys_of(
        "messages.properties"
    )
    assert set(re.findall(r"%([\w.]+)", DECLARED)) == keys_of("plugin.properties")


def test_every_icon_is_drawn_at_both_scales():
    names = re.findall(r'"icons/(\w+)\.png"', DECLARED)
    expected = {f"{name}{scale}.png" for name in names for scale in ("", "@2x")}
    assert expected == {file.name for file in (BUNDLE / "icons").iterdir()}


def test_every_help_topic_has_a_text():
    written = re.findall(r'<context id="(\w+)"', (BUNDLE / "help/contexts.xml").read_text())
    assert set(re.findall(r'setHelp\(\w+, "(\w+)"\)', CODE)) == set(written)


def test_no_bundle_requires_cdt():
    for manifest in (ROOT / "plugin").glob("*/META-INF/MANIFEST.MF"):
        assert "cdt" not in manifest.read_text()
