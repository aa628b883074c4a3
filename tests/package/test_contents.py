"""What holds for every artefact: notices, the oldest C library, and no trace of the builder."""

import re
import zipfile

import pytest
from support.tool import BUILD, ROOT, run
from support.users_machine import DEB, SITE, TAR, WORKBENCH, artefact

NOTICES = "THIRD-PARTY-NOTICES.txt"


@pytest.fixture(
    scope="module", params=[TAR, DEB, SITE, WORKBENCH], ids=["tar", "deb", "site", "workbench"]
)
def unpacked(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("contents")
    archive = artefact(request.param)
    if request.param == DEB:
        run("dpkg-deb", "--extract", archive, folder)
    elif request.param == SITE:
        zipfile.ZipFile(archive).extractall(folder)
        for jar in list(folder.rglob("*.jar")):
            zipfile.ZipFile(jar).extractall(jar.with_suffix(""))
    else:
        run("tar", "-xf", archive, "-C", folder)
    return folder


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]


def elf_files(folder):
    return [path for path in files_in(folder) if path.read_bytes().startswith(b"\x7fELF")]


def notices(folder):
    found = [*folder.rglob(NOTICES), *folder.rglob("copyright")]
    return min(found, key=lambda path: len(path.parts)).read_text()


def link_commands():
    programs = ("pathline", "pathline-agent")
    if (BUILD / "build.ninja").exists():
        return run("ninja", "-C", BUILD, "-t", "commands", *programs).stdout
    return "".join(artefact(f"native/*/*/{p}.dir/link.txt", BUILD).read_text() for p in programs)


def test_the_notices_name_every_library_that_is_shipped(unpacked):
    text = notices(unpacked)
    names = {file.name for file in elf_files(unpacked) if "pathline" not in file.name}
    assert "libcapstone.so.5" in names
    assert [n for n in names if f"    as {n}\n" not in text and "libswt" not in n] == []
    assert set(re.findall(r"^    as (.*)", text.split("\n====")[0], re.MULTILINE)) <= names
    assert ("Debian source swt4-gtk=" in text) == any("libswt" in name for name in names)


def test_the_notices_name_every_archive_that_the_linker_took(unpacked):
    """The build's commands, not the list that the notices are written from, say which those are."""
    text = notices(unpacked)
    archives = set(re.findall(r"/usr/\S+\.a\b", link_commands()))
    assert len(archives) >= 3
    for archive in archives:
        package = run("dpkg-query", "--search", archive).stdout.split(": ")[0]
        source = run("dpkg-query", "-Wf", "${source:Package}=${source:Version}", package).stdout
        assert re.search(
            rf"source {re.escape(source)}\n(    as .*\n)*    linked into", text
        ), archive
    assert re.search(r"source glibc=.*\n    linked into the agent", text)


def test_the_notices_carry_the_licences_that_they_refer_to(unpacked):
    text = notices(unpacked)
    assert "Nguyen Anh Quynh" in text
    assert "LLVM Release License" in text
    if not (unpacked / "usr").exists():
        for title in ("Version 2.1, February 1999", "LESSER GENERAL PUBLIC LICENSE\n +Version 3"):
            assert re.search(title, text)
        assert (next(unpacked.rglob("LICENSE"))).read_text() == (ROOT / "LICENSE").read_text()


def test_nothing_needs_a_newer_c_library_than_the_manual_says(unpacked):
    versions = run("readelf", "--version-info", *elf_files(unpacked)).stdout
    assert max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", versions))) == 34


def test_nothing_leads_back_to_the_machine_that_built_it(unpacked):
    for folder in (ROOT / "native", ROOT / "features", BUILD):
        assert [file for file in files_in(unpacked) if bytes(folder) in file.read_bytes()] == []
    for link in filter(lambda path: path.is_symlink(), unpacked.rglob("*")):
        assert link.resolve(strict=True).is_relative_to(unpacked.resolve())
    paths = re.findall(r"R(?:UN)?PATH.*\[(.*)\]", run("readelf", "-d", *elf_files(unpacked)).stdout)
    assert set(paths) <= {"$ORIGIN", "$ORIGIN/pathline"}
