"""Runs what `./dev package` made as a user's machine would: with no checkout and few libraries.

The machine is this one, seen through bubblewrap; or the root that PATHLINE_USERS_ROOT names.
"""

import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.tool import BUILD, ROOT, run

DIST = BUILD / "dist"
ARCH = os.uname().machine
TAR = f"pathline-[0-9]*-{ARCH}.tar.gz"
DEB = "pathline_*.deb"
SITE = "pathline-*-update-site.zip"
WORKBENCH = "pathline-workbench-*.tar.gz"
FRESH_ROOT = os.environ.get("PATHLINE_USERS_ROOT")
JAVA = os.environ.get("PATHLINE_JAVA", "java")
HIDDEN_FOLDERS = [
    ROOT,
    BUILD,
    "/usr/include",
    "/usr/lib/eclipse",
    "/usr/lib/jni",
    "/usr/share/java",
]
RARE_LIBRARIES = ("capstone", "debuginfod", "deflate", "dw", "elf", "unwind")


def artefact(pattern, folder=DIST):
    (found,) = folder.glob(pattern)
    return found


def unpack(archive, folder):
    """Returns the folder that the archive holds, under a name that is awkward for scripts."""
    folder.mkdir(parents=True, exist_ok=True)
    run("tar", "-xf", archive, "-C", folder)
    return (folder / archive.name.removesuffix(".tar.gz")).rename(folder / "my tools é")


def without(libraries):
    """Bubblewrap's options for this machine, less the checkout and these libraries."""
    words = ["--dev-bind", "/", "/"]
    for folder in filter(os.path.isdir, HIDDEN_FOLDERS):
        words += ["--tmpfs", os.path.realpath(folder)]
    if os.path.isabs(JAVA):
        words += ["--ro-bind", *[Path(JAVA).parents[1]] * 2]
    for name in libraries:
        files = Path("/usr/lib").glob(f"{ARCH}-linux-gnu/lib{name}[.-]*")
        for file in {file.resolve() for file in files}:
            words += ["--ro-bind", "/dev/null", file]
    return words


class Machine:
    """Its user's home is a folder with the demo, and a capture of it, in it."""

    def __init__(self, home, lacks=RARE_LIBRARIES):
        if run("bwrap", "--dev-bind", "/", "/", "true", status=None).returncode:
            pytest.skip("this user may not make a mount namespace")
        self.home = home
        self.demo = home / "bin" / "pathline-demo"
        self.demo.parent.mkdir(parents=True)
        shutil.copy(BUILD / "bin" / "pathline-demo", self.demo)
        self.capture = shutil.copytree(ROOT / "demo" / "bundled.plc", home / "bundled.plc")
        self.environment = {"HOME": home, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.environment["JAVA_TOOL_OPTIONS"] = f"-Duser.home={home} -XX:TieredStopAtLevel=1"
        self.view = without(lacks)
        if FRESH_ROOT:
            self.view = ["--bind", FRESH_ROOT, "/", "--dev", "/dev", "--proc", "/proc"]
            self.view += [
                "--ro-bind",
                "/sys",
                "/sys",
                "--bind",
                "/tmp",
                "/tmp",
                "--bind",
                home,
                home,
            ]

    def make_read_only(self, folder):
        self.view += ["--ro-bind", folder, folder]

    def outdate_libc_for(self, library):
        """Makes a library ask for a glibc of the future, unless this one is too old already."""
        if self.run("getconf", "GNU_LIBC_VERSION").stdout.split()[1] >= "2.34":
            library.write_bytes(library.read_bytes().replace(b"GLIBC_2.34\0", b"GLIBC_2.99\0"))

    def command(self, *words, **variables):
        settings = [f"{name}={value}" for name, value in (self.environment | variables).items()]
        sandbox = ["bwrap", "--die-with-parent", *self.view, "--chdir", self.home]
        return [str(word) for word in (*sandbox, "env", "-i", *settings, *words)]

    def run(self, *words, status=0, **variables):
        return run(*self.command(*words, **variables), status=status, timeout=600)

    def rows(self, pathline, source, view, *words):
        done = self.run(pathline, "report", source, "--view", view, "--format", "json", *words)
        return json.loads(done.stdout)["rows"]

    def check_profiling(self, pathline):
        """Records, unwinds by DWARF, and disassembles: all that needs a library or an agent."""
        self.run(pathline, "record", "--no-kernel", "-o", "own.plc", "--", self.demo, "60")
        self.run(pathline, "analyze", "own.plc", "-o", "own.plr")
        functions = {row["function"]: row for row in self.rows(pathline, "own.plr", "functions")}
        assert 0 < functions["median"]["self"] < 2 * functions["denoise"]["total"]
        code = self.rows(pathline, "own.plr", "instructions", "--function", "median")
        assert any(row["mnemonic"].startswith("cmp") for row in code)

    @contextlib.contextmanager
    def desktop(self):
        words = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1440x900x24"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
            display = {"DISPLAY": ":" + server.stdout.readline().strip()}
            self.environment |= display | {"NO_AT_BRIDGE": 1, "GSETTINGS_BACKEND": "memory"}
            quiet = {"env": os.environ | display, "stdout": subprocess.DEVNULL}
            with subprocess.Popen(["openbox"], **quiet) as manager:
                try:
                    yield
                finally:
                    manager.kill()
                    server.terminate()
