"""The right file is found wherever it is kept, and a wrong one is never used."""

import functools
import http.server
import os
import shutil
import subprocess
import threading
import time

import pytest
from support import programs
from support.perf_file import USER, PerfFile
from support.programs import AARCH64, assert_plain_profile, build, image_row, record, self_counts
from support.tool import BUILD, PATHLINE, pathline, rows, run

BIAS = 0x5500000000


def split_off(program, debug_file, link=False):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", program, debug_file)
    run("strip", program)
    if link:
        run("objcopy", f"--add-gnu-debuglink={debug_file}", program)


def from_board(folder, program, arch="x86_64", **loading):
    """A recording from another machine, with three samples in `hot`."""
    file = PerfFile(arch)
    file.load(program, BIAS, **loading)
    for _ in range(3):
        file.sample(BIAS + programs.symbols(program)["hot"][0] + 12, mode=USER)
    return file.write(folder / "board.data")


def test_stripped_program_resolves_once_its_debug_file_is_added(tmp_path):
    program = build(tmp_path / "plain", "plain.c")
    split_off(program, tmp_path / "yocto/deep/down/any-name")
    capture = record(tmp_path, program)
    row = image_row(capture, "plain")
    assert self_counts(capture)["[plain]"] == row["samples"] == row["unresolved"] > 50
    assert not row["has_symbols"] and "--image" in row["remedy"]
    assert_plain_profile(capture, "--image", tmp_path / "yocto")


def test_build_id_tree_in_a_sysroot(tmp_path):
    program = build(tmp_path / "plain", "plain.c")
    identity = programs.build_id(program)
    split_off(
        program, tmp_path / f"root/usr/lib/debug/.build-id/{identity[:2]}/{identity[2:]}.debug"
    )
    assert_plain_profile(record(tmp_path, program), "--sysroot", tmp_path / "root")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_debuglink_passes_over_a_stripped_namesake(tmp_path, build_id):
    program = build(tmp_path / "plain", "plain.c", f"-Wl,--build-id={build_id}")
    split_off(program, tmp_path / ".debug/plain", link=True)
    (tmp_path / "stripped").mkdir()
    shutil.copy(program, tmp_path / "stripped")
    assert_plain_profile(record(tmp_path, program), "--image", tmp_path / "stripped")


def test_debuglink_with_a_wrong_checksum_is_not_followed(tmp_path):
    program = build(tmp_path / "plain", "plain.c", "-Wl,--build-id=none")
    split_off(program, tmp_path / "plain.dbg", link=True)
    build(tmp_path / "plain.dbg", "twins.c", "-Wl,--build-id=none")
    row = image_row(record(tmp_path, program), "plain")
    assert not row["has_symbols"] and "plain.dbg: another build" in row["searched"]


def test_dangling_debuglink_does_not_hide_the_programs_own_information(tmp_path):
    program = build(tmp_path / "plain", "plain.c")
    (tmp_path / "gone").write_text("x")
    run("objcopy", f"--add-gnu-debuglink={tmp_path}/gone", program)
    (tmp_path / "gone").unlink()
    assert_plain_profile(record(tmp_path, program))


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_debug_file_alone_gives_names(tmp_path, linker):
    program = build(tmp_path / "plain", "plain.c", f"-fuse-ld={linker}")
    recording = from_board(tmp_path, program)
    split_off(program, tmp_path / "plain.debug")
    assert self_counts(recording, "--image", tmp_path / "plain.debug") == {"inner": 3}


def test_rebuilt_program_is_not_used(tmp_path):
    recording, _ = programs.perf_record(tmp_path, build(tmp_path / "plain", "plain.c"))
    build(tmp_path / "plain", "plain.c", "-O1")
    row = image_row(recording, "plain", "--image", tmp_path)
    assert (row["status"], row["unresolved"]) == ("mismatched", row["samples"])
    assert f"{tmp_path}/plain: another build" in row["searched"]


def test_rebuilt_program_without_a_build_id_is_not_used(tmp_path):
    program = build(tmp_path / "plain", "plain.c", "-Wl,--build-id=none")
    recording, _ = programs.perf_record(tmp_path, program)
    assert_plain_profile(recording)
    build(program, "plain.c", "-O1", "-Wl,--build-id=none")
    assert "changed since the recording" in image_row(recording, "plain")["searched"]
    assert "inner" not in self_counts(recording)

    # A copy of the recording is newer than the program, and an inode's number may be reused.
    time.sleep(1)
    program.touch()
    copy = shutil.copy(recording, tmp_path / "copy.data")
    assert "inner" not in self_counts(copy) or "unverified" in programs.warnings(copy)


def test_name_matches_only_without_a_build_id_and_with_a_warning(tmp_path):
    program = build(tmp_path / "tree/opt/plain", "plain.c")
    build(tmp_path / "tree/other/plain", "twins.c")
    recording = from_board(tmp_path, program, has_id=False)
    assert self_counts(recording, "--image", tmp_path / "tree") == {"inner": 3}
    assert "unverified" in programs.warnings(recording, "--image", tmp_path / "tree")


def test_hosts_file_is_not_taken_for_another_machines(tmp_path):
    program = build(tmp_path / "plain", "plain.c")
    assert self_counts(from_board(tmp_path, program, path=program, has_id=False)) == {"[plain]": 3}
    assert self_counts(from_board(tmp_path, program, path=program)) == {"inner": 3}


def test_another_architecture_is_never_used(tmp_path):
    arm = build(tmp_path / "arm/plain", "plain.c", compiler=AARCH64)
    recording = from_board(
        tmp_path,
        build(tmp_path / "plain", "plain.c"),
        "riscv64" if os.uname().machine == "aarch64" else "x86_64",
        has_id=False,
    )
    assert "for another architecture" in image_row(recording, "plain", "--image", arm)["searched"]
    assert self_counts(recording, "--image", arm) == {"[plain]": 3}


def test_program_deleted_while_it_runs(tmp_path):
    capture = record(tmp_path, build(tmp_path / "plain", "plain.c"), "vanish")
    assert not (tmp_path / "plain").exists()
    assert_plain_profile(capture)


def test_deleted_file_is_found_by_its_real_name(tmp_path):
    program = build(tmp_path / "plain", "plain.c")
    recording = from_board(tmp_path, program, path="/opt/plain (deleted)", has_id=False)
    assert self_counts(recording, "--image", program) == {"inner": 3}


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
def test_program_in_another_root(tmp_path):
    build(tmp_path / "root/usr/bin/env", "plain.c", "-static")
    assert_plain_profile(record(tmp_path, "/usr/sbin/chroot", tmp_path / "root", "/usr/bin/env"))


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting needs root")
def test_program_in_another_mount_namespace(tmp_path):
    build(tmp_path / "inside/program", "plain.c")
    build(tmp_path / "outside/program", "twins.c")
    script = "mount --bind inside outside && exec outside/program"
    assert_plain_profile(record(tmp_path, "unshare", "--mount", "sh", "-c", script))


def test_debuginfod_is_asked_only_when_configured(tmp_path):
    program = build(tmp_path / "plain", "plain.c")
    split_off(program, tmp_path / f"server/buildid/{programs.build_id(program)}/debuginfo")
    capture = record(tmp_path, program)
    assert "debuginfod: " not in image_row(capture, "plain")["searched"]

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "server")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        settings = {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
            "no_proxy": "*",
            "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache"),
        }
        try:
            pathline("analyze", capture, env=os.environ | settings)
        finally:
            server.shutdown()
    assert_plain_profile(tmp_path / "run.plr")


def analyse_with_fault(recording, program, fault):
    settings = {
        "LD_PRELOAD": str(BUILD / "tests/tools/libmapping_fault.so"),
        "FAULT_PATH": str(program),
        "FAULT": fault,
    }
    return pathline(
        "analyze", recording, "-o", recording.parent / "run.plr", env=os.environ | settings
    )


@pytest.mark.parametrize("fault", ["truncate", "overwrite"])
def test_program_rewritten_during_the_analysis_harms_nothing(tmp_path, fault):
    program = build(tmp_path / "plain", "plain.c")
    analyse_with_fault(programs.perf_record(tmp_path, program)[0], program, fault)
    assert image_row(tmp_path / "run.plr", "plain")["status"] != "found"
    assert image_row(tmp_path / "run.plr", "plain")["unresolved"] > 50


def test_file_that_crashes_the_analysis_costs_only_its_own_names(tmp_path):
    program = build(tmp_path / "plain", "plain.c")
    library = build(tmp_path / "work.so", "library.c", "-shared", "-fPIC")
    file = PerfFile()
    file.load(program, BIAS, path=program)
    file.load(library, 2 * BIAS, path=library)
    file.sample(BIAS + programs.symbols(program)["hot"][0] + 12)
    file.sample(2 * BIAS + programs.symbols(library)["library_work"][0])
    done = analyse_with_fault(file.write(tmp_path / "perf.data"), library, "crash")
    assert f"reading {library} crashed" in done.stderr
    assert image_row(tmp_path / "run.plr", "work.so")["status"] == "crashed"
    assert self_counts(tmp_path / "run.plr") == {"inner": 1, "[work.so]": 1}


def test_interrupted_analysis_leaves_nothing_behind(tmp_path):
    program = build(tmp_path / "plain", "plain.c")
    recording = from_board(tmp_path, program, path=program)
    settings = {
        "LD_PRELOAD": str(BUILD / "tests/tools/libmapping_fault.so"),
        "FAULT_PATH": str(program),
        "FAULT": "hang",
    }
    for signal_number, status in [(2, 1), (9, -9)]:
        with subprocess.Popen(
            [PATHLINE, "analyze", recording],
            env=os.environ | settings,
            stderr=subprocess.PIPE,
            text=True,
        ) as analysis:
            assert analysis.stderr.readline() == "hanging\n"
            assert (tmp_path / "board.plr").exists()
            analysis.send_signal(signal_number)
            # The worker shares the pipe, so its end shows that the worker is gone too.
            analysis.stderr.read()
            assert analysis.wait() == status
        assert not (tmp_path / "board.plr").exists()
    assert rows(recording, "summary")[0]["samples"] == 3
