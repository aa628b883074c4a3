"""The update site, in an Eclipse that has never seen Pathline."""

import shutil
import zipfile

import pytest
from support.p2 import BUNDLES_INFO, FEATURE, Platform, p2_command, run_junit
from support.users_machine import ARCH, SITE, artefact

FRAGMENT = f"org.pathline.core.linux.{ARCH}"
JAVA_BUNDLES = {"org.pathline.core", "org.pathline.debug", "org.pathline.ui"}


@pytest.fixture(scope="module")
def platform(tmp_path_factory):
    return Platform(tmp_path_factory.mktemp("platform"))


@pytest.fixture(scope="module")
def untouched(platform):
    platform.install(platform.folder / "eclipse", "linux", ARCH)
    return platform.folder / "eclipse"


@pytest.fixture
def eclipse(untouched, machine):
    return shutil.copytree(untouched, machine.home / "my eclipse")


def direct(machine, eclipse, *words):
    """Runs that Eclipse's own p2, as Install New Software does."""
    return machine.run(*p2_command(eclipse, "director"), *words).stdout


def install(machine, eclipse):
    site = shutil.copy(artefact(SITE), machine.home)
    direct(machine, eclipse, "-repository", f"jar:file:{site}!/", "-installIU", FEATURE)


def bundles(eclipse):
    lines = (eclipse / "configuration" / BUNDLES_INFO).read_text().splitlines()
    return {line.split(",")[0] for line in lines if not line.startswith("#")}


def contents(eclipse):
    return {path.name for part in ("features", "plugins") for path in eclipse.glob(f"{part}/*")}


def test_it_installs_profiles_and_uninstalls(machine, eclipse):
    bundles_before, contents_before = bundles(eclipse), contents(eclipse)
    assert "pathline" not in str([bundles_before, contents_before])

    install(machine, eclipse)
    assert bundles(eclipse) - bundles_before == JAVA_BUNDLES | {FRAGMENT}
    programs = artefact(f"plugins/{FRAGMENT}_*", eclipse) / "bin"
    modes = [file.stat().st_mode & 0o777 for file in programs.glob("pathline*")]
    assert modes == [0o755] * 4
    assert artefact("features/org.pathline_*/THIRD-PARTY-NOTICES.txt", eclipse)

    # As when an administrator installed it, so that nothing can be mended at first use.
    writable = list(machine.view)
    machine.make_read_only(eclipse)
    run_junit(machine, eclipse, "profilesAProgram")
    machine.check_profiling(programs / "pathline")

    machine.view = writable
    direct(machine, eclipse, "-uninstallIU", FEATURE)
    assert bundles(eclipse) == bundles_before
    machine.run(*p2_command(eclipse, "garbagecollector.application"), "-profile", "IDE")
    assert contents(eclipse) == contents_before


def test_too_old_a_c_library_gets_a_plain_message(machine, eclipse):
    install(machine, eclipse)
    machine.outdate_libc_for(artefact(f"plugins/{FRAGMENT}_*/lib/*.so", eclipse))
    run_junit(machine, eclipse, "refusesAnOldCLibrary")


def test_other_hosts_install_it_and_get_a_plain_message(machine, platform):
    eclipse = machine.home / "eclipse"
    site = ["-repository", f"jar:file:{artefact(SITE)}!/", "-installIU", FEATURE]
    platform.install(eclipse, "win32", "x86_64", *site)
    assert {name for name in bundles(eclipse) if "pathline" in name} == JAVA_BUNDLES
    run_junit(machine, eclipse, "refusesOtherHosts", "-os", "win32")


def test_the_wizard_has_a_category_and_a_licence_to_show():
    with zipfile.ZipFile(artefact(SITE)) as site, zipfile.ZipFile(site.open("content.jar")) as jar:
        units = jar.read("content.xml").decode().split("<unit ")
    (category,) = (unit for unit in units if "p2.type.category' value='true'" in unit)
    (feature,) = (unit for unit in units if unit.startswith(f"id='{FEATURE}'"))
    assert f"name='{FEATURE}'" in category
    assert "Apache License" in feature
    assert "must run on Linux" in feature
