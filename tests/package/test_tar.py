"""The relocatable tar.gz."""

import re
import shlex
import shutil

from support.tool import ROOT, run
from support.users_machine import ARCH

MACHINES = {"x86_64": "X86-64", "aarch64": "AArch64", "arm": "ARM"}


def test_the_machine_of_these_tests_lacks_what_it_should(machine, tree):
    machine.run("test", "-e", ROOT / "dev", status=1)
    alone = shutil.copy(tree / "bin" / "pathline", machine.home)
    assert "error while loading shared libraries" in machine.run(alone, status=127).stderr


def test_it_profiles_through_a_link_from_anywhere(machine, tree):
    machine.make_read_only(tree)
    (machine.home / "bin" / "pathline").symlink_to(tree / "bin" / "pathline")
    machine.check_profiling(machine.home / "bin" / "pathline")


def test_it_takes_only_the_commonest_libraries_from_the_system(machine, tree):
    listing = machine.run(tree / "bin" / "pathline", LD_TRACE_LOADED_OBJECTS=1).stdout
    loaded = re.findall(r"(\S+)\.so\S* => (.*) \(", listing)
    outside = {name for name, path in loaded if not path.startswith(str(tree))}
    assert outside == {"libc", "libm", "libz", "libexpat"}


def test_there_is_a_static_agent_for_each_target(tree):
    for arch, name in MACHINES.items():
        agent = tree / "lib/pathline" / ("pathline-agent" + f"-{arch}" * (arch != ARCH))
        headers = run("readelf", "--file-header", "--program-headers", agent).stdout
        assert re.search(rf"Machine: .*{name}$", headers, re.MULTILINE)
        assert "INTERP" not in headers
        assert agent.stat().st_mode & 0o777 == 0o755


def test_a_program_builds_with_pkg_config_and_reads_a_report(machine, tree):
    # pkg-config mangles a path that is not ASCII.
    tree = shutil.copytree(tree, machine.home / "my tools", symlinks=True)
    search = {"PKG_CONFIG_PATH": str(tree / "lib/pkgconfig")}
    flags = shlex.split(
        run("/usr/bin/pkg-config", "--cflags", "--libs", "pathline", env=search).stdout
    )
    top = machine.home / "top"
    run("cc", ROOT / "tests/library/top.c", *flags, f"-Wl,-rpath,{tree}/lib", "-o", top)
    machine.run(tree / "bin" / "pathline", "analyze", machine.capture, "-o", "run.plr")
    assert machine.run(top, "run.plr").stdout.split()[1] == "median"
    for header in (tree / "include").rglob("*.h"):
        run("cc", "-fsyntax-only", "-Wall", "-Werror", f"-I{tree}/include", header)
