"""An image that crashes the analysis, or stalls it, costs only its own names."""

import os
import platform
import shutil

import pytest
from support import programs
from support.annotated import INCLUDE
from support.perf_file import PerfFile
from support.survival import leaving_no_process
from support.tool import BUILD, PATHLINE, ROOT, pathline, rows, run

BIAS = 0x10000000
VERBS = {"crash": "crashed", "hang": "stalled"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A recording with 3 samples in a program and 2 in a library, and a caller of the API."""
    folder = tmp_path_factory.mktemp("images")
    program = programs.build(folder / "plain", "plain.c")
    library = programs.build(folder / "work.so", "library.c", "-shared", "-fPIC")
    file = PerfFile(platform.machine())
    file.load(program, BIAS, path=program)
    file.load(library, 2 * BIAS, path=library)
    hot = BIAS + programs.symbols(program)["hot"][0] + 12
    work = 2 * BIAS + programs.symbols(library)["library_work"][0]
    for address in hot, work, hot, work, hot:
        file.sample(address)
    file.write(folder / "perf.data")
    linking = [f"-L{BUILD / 'lib'}", "-lpathline", f"-Wl,-rpath,{BUILD / 'lib'}"]
    run("gcc", INCLUDE, ROOT / "tests/library/analyse.c", *linking, "-o", folder / "analyse")
    return folder


def with_fault(fault, path):
    return os.environ | {
        "LD_PRELOAD": str(BUILD / "tests/tools/libmapping_fault.so"),
        "FAULT": fault,
        "FAULT_PATH": str(path),
        "PATHLINE_STALL_SECONDS": "3" if fault == "hang" else "0",
    }


@pytest.mark.parametrize("fault", VERBS)
@pytest.mark.parametrize("caller", ["command", "library"])
def test_it_costs_only_its_own_names(folder, tmp_path, fault, caller):
    library, recording, report = folder / "work.so", folder / "perf.data", tmp_path / "run.plr"
    with leaving_no_process():
        if caller == "command":
            words = [PATHLINE, "analyze", recording, "-o", report]
        else:
            words = [folder / "analyse", PATHLINE, recording, report]
        done = run(*words, env=with_fault(fault, library))
    assert f"reading {library} {VERBS[fault]} the analysis, which" in done.stdout + done.stderr
    assert any(str(library) in row["text"] for row in rows(report, "warnings"))
    images = {row["image"]: (row["status"], row["samples"]) for row in rows(report, "images")}
    assert (images["plain"], images["work.so"]) == (("found", 3), ("crashed", 2))
    whole = [row for row in rows(recording, "lines") if row["image"] == "plain"]
    kept = [row for row in rows(report, "lines") if row["image"] == "plain"]
    assert [(r["line"], r["self"]) for r in kept] == [(r["line"], r["self"]) for r in whole] != []
    assert os.listdir(tmp_path) == ["run.plr"]


def test_a_bystander_in_a_folder_of_images_costs_nothing(folder, tmp_path):
    bystander = shutil.copy("/bin/true", tmp_path / "bystander")
    shutil.copy(folder / "work.so", tmp_path)
    words = ["report", folder / "perf.data", "--format", "csv", "--image", tmp_path]
    done = pathline(*words, env=with_fault("crash", bystander))
    assert f"reading {bystander} crashed the analysis" in done.stderr
    assert "library_work" in done.stdout and "hot" in done.stdout
