"""What is cross-built for AArch64 hosts, under QEMU. `./dev endure arm-host` runs this."""

import json
import shutil
import zipfile

from support.guest import Guest, cross_compile
from support.tool import BUILD, ROOT, pathline, rows, run
from support.users_machine import DEB, DIST, SITE, artefact

LIBRARIES = BUILD / "hosts" / "arm64" / "libraries"
JAVA = BUILD / "hosts" / "arm64" / "java"
BUNDLED = ROOT / "demo" / "bundled.plc"


def demo_lines(lines):
    """Not those of the C library, whose debug files only this machine may have."""
    return [(row["file"], row["line"], row["self"]) for row in lines if "demo/" in row["file"]]


def test_the_tar_and_the_deb_profile_on_an_arm_kernel(tmp_path):
    expat = {"/lib/libexpat.so.1": (LIBRARIES / "lib/aarch64-linux-gnu/libexpat.so.1").resolve()}
    with Guest("arm64", tmp_path, files=expat) as guest:
        archive = artefact("*.tar.gz", DIST / "aarch64")
        run("tar", "-xf", archive, "--strip-components=1", "-C", guest.share)
        run("dpkg-deb", "--extract", artefact(DEB, DIST / "aarch64"), guest.share)
        shutil.copytree(LIBRARIES, guest.share / "debian", symlinks=True)
        shutil.copytree(BUNDLED, guest.share / "bundled.plc")
        cross_compile("arm64", guest.share / "demo", "-O2", "-g", *ROOT.glob("demo/*.c"))

        def guest_rows(command):
            guest.run(f"{command} --format json >rows.json")
            return json.loads((guest.share / "rows.json").read_text())["rows"]

        guest.run("bin/pathline record --no-kernel -o /tmp/run.plc -- ./demo 20")
        guest.run("bin/pathline analyze /tmp/run.plc -o /tmp/run.plr")
        functions = {row["function"]: row for row in guest_rows("bin/pathline report /tmp/run.plr")}
        assert 0 < functions["median"]["self"] < 2 * functions["denoise"]["total"]
        code = guest_rows("bin/pathline report /tmp/run.plr --view instructions --function median")
        assert {"ldrb", "cmp"} <= {row["mnemonic"] for row in code}

        # A capture of x86-64 gives the same numbers there as here.
        folders = ("lib/aarch64-linux-gnu", "usr/lib/aarch64-linux-gnu")
        debians = "LD_LIBRARY_PATH=" + ":".join(f"/share/debian/{each}" for each in folders)
        here = demo_lines(rows(BUNDLED, "lines"))
        assert len(here) > 30
        for command in ("bin/pathline", f"{debians} usr/bin/pathline"):
            assert demo_lines(guest_rows(f"{command} report bundled.plc --view lines")) == here


def test_the_fragments_library_answers_an_arm_jvm(tmp_path):
    zipfile.ZipFile(artefact(SITE)).extractall(tmp_path)
    zipfile.ZipFile(artefact("plugins/*.aarch64_*", tmp_path)).extractall(tmp_path / "fragment")
    jars = [artefact("plugins/org.pathline.core_*", tmp_path)]
    jars += [
        *BUILD.glob("workbench/plugins/org.eclipse.osgi_*"),
        *BUILD.glob("workbench/plugins/*.common_*"),
    ]
    class_path = ["-cp", ":".join(map(str, [tmp_path, *jars]))]
    run("javac", *class_path, "-d", tmp_path, ROOT / "tests/package/ReadReport.java")
    report = tmp_path / "run.plr"
    pathline("analyze", BUNDLED, "-o", report)
    java = [
        "qemu-aarch64",
        "-L",
        JAVA,
        artefact("usr/lib/jvm/java-17*/bin/java", JAVA),
        "-Xint",
        "-Xcheck:jni",
    ]
    printed = run(*java, *class_path, "ReadReport", tmp_path / "fragment", report).stdout
    assert printed.splitlines() == [
        f"{row['function']} {row['self']}" for row in rows(report, "functions")
    ]
