"""Every text that the user interface asks for exists, and none is left over."""

import re

from support.tool import ROOT

BUNDLE = ROOT / "plugin" / "org.pathline.ui"


def keys_of(properties):
    return set(re.findall(r"^([\w.]+) = ", properties.read_text(), re.MULTILINE))


def test_code_and_messages_agree():
    code = "".join(file.read_text() for file in BUNDLE.rglob("*.java"))
    used = set(re.findall(r'Messages\s*\.get\(\s*"([\w.]+)"', code))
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
