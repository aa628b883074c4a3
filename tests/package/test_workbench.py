"""The stand-alone workbench, on a machine with Java and GTK but no Eclipse."""

import shutil
import subprocess
import time

import pytest
from support.tool import ROOT
from support.users_machine import WORKBENCH, artefact, unpack


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return unpack(artefact(WORKBENCH), tmp_path_factory.mktemp("workbench"))


def await_window(machine, title, process, *keys):
    deadline = time.monotonic() + 240
    search = ["xdotool", "search", "--onlyvisible", "--name", title]
    while machine.run(*search, status=None).returncode:
        assert process.poll() is None and time.monotonic() < deadline, f"no window {title}"
        if keys:
            machine.run("xdotool", "key", *keys)
        time.sleep(0.5)


def test_from_a_read_only_folder_it_analyses_a_capture_and_shows_its_source(machine, home):
    machine.make_read_only(home)
    shutil.copytree(ROOT / "demo", machine.home / "demo")
    words = [home / "pathline-workbench", "-data", "workspace", "-sources", "demo"]
    with (
        machine.desktop(),
        subprocess.Popen(machine.command(*words, "-open", machine.capture)) as process,
    ):
        try:
            await_window(machine, r"bundled\.plr - Pathline", process)
            await_window(machine, r"denoise\.c - Pathline", process, "F3")
            machine.run("xdotool", "key", "alt+F4")
            assert process.wait(120) == 0
        finally:
            process.kill()
    assert [log.read_text() for log in machine.home.rglob("*.log")] == []


def test_it_has_the_command(machine, home):
    machine.check_profiling(home / "bin" / "pathline")


def test_what_the_machine_lacks_is_named(machine, home):
    def complaint(**variables):
        return machine.run(home / "pathline-workbench", status=1, **variables).stderr

    assert "there is no display" in complaint()
    old_java = machine.home / "java"
    old_java.write_text("#!/bin/sh\necho 'openjdk full version \"11.0.2+9\"' >&2\n")
    old_java.chmod(0o755)
    assert "is not Java 17 or later" in complaint(PATHLINE_JAVA=old_java)
    machine.view += ["--tmpfs", "/usr/lib/jvm"]
    assert "Java 17 or later was not found\n  remedy: install" in complaint()


def test_too_old_a_c_library_is_named(machine, home):
    shutil.copytree(home / "lib", machine.home / "lib")
    for library in machine.home.glob("lib/*.so"):
        machine.outdate_libc_for(library)
    launcher = shutil.copy(home / "pathline-workbench", machine.home)
    assert "C library is too old" in machine.run(launcher, status=1).stderr
