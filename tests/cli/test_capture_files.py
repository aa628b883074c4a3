"""What a .plc keeps, and what it still gives when it is damaged."""

import os
import shutil

import pytest
from support.capture import (
    HELLO,
    RECORDS,
    build_errand,
    chunk,
    chunks,
    finish,
    needs_root,
    record,
    recording,
    release,
    running,
    self_counts,
    summary,
    warnings,
)
from support.tool import pathline, run, stacks


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    record(folder / "run.plc", "--no-kernel", build_errand(folder / "errand"), "burn", "900")
    return folder / "run.plc"


def with_stream(whole, folder, data):
    copy = shutil.copytree(whole, folder / "copy.plc", dirs_exist_ok=True)
    (copy / "stream").write_bytes(data)
    return copy


@pytest.mark.parametrize("build_id", ["sha1", "none", "0x" + "ab" * 32])
def test_old_capture_shows_the_old_code_after_a_rebuild(tmp_path, build_id):
    program = build_errand(tmp_path / "errand", f"-Wl,--build-id={build_id}")
    record(tmp_path / "run.plc", program, "burn", "100")
    build_errand(program, "-DHOT=rebuilt", "-O0")
    assert self_counts(tmp_path / "run.plc").most_common(1)[0][0] == "hot"


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_program_that_was_replaced_while_it_ran(tmp_path, build_id):
    program = build_errand(tmp_path / "errand", f"-Wl,--build-id={build_id}")
    with running(program, "gated", "100") as process:
        process.stdout.readline()
        build_errand(tmp_path / "new", "-DHOT=rebuilt").replace(program)
        with recording(tmp_path / "run.plc", "-p", process.pid) as recorder:
            release(process)
            finish(recorder)
    assert self_counts(tmp_path / "run.plc").most_common(1)[0][0] == "hot"


def test_two_builds_without_a_build_id_on_one_inode(tmp_path):
    build_errand(tmp_path / "first", "-Wl,--build-id=none")
    build_errand(tmp_path / "second", "-Wl,--build-id=none", "-DHOT=rebuilt")
    script = "cp first app; ./app burn 600; cp second app; ./app burn 600"
    errors = record("my run.plc", "--no-kernel", "sh", "-c", script, cwd=tmp_path)
    assert "pathline report 'my run.plc'" in errors
    counts = self_counts(tmp_path / "my run.plc")
    assert min(counts["hot"], counts["rebuilt"]) > 300
    times = [path.stat().st_mtime_ns for path in (tmp_path / "my run.plc/files").iterdir()]
    assert (tmp_path / "app").stat().st_mtime_ns in times


@needs_root
def test_program_in_a_chroot_with_a_namesake_outside(tmp_path):
    inside = tmp_path / "root" / tmp_path.relative_to("/")
    inside.mkdir(parents=True)
    build_errand(inside / "errand", "-static", "-Wl,--build-id=none")
    build_errand(tmp_path / "errand", "-static", "-Wl,--build-id=none", "-DHOT=outside")
    record(tmp_path / "run.plc", "chroot", tmp_path / "root", tmp_path / "errand", "burn", "300")
    assert self_counts(tmp_path / "run.plc").most_common(1)[0][0] == "hot"


@needs_root
def test_program_that_exists_only_in_a_container(tmp_path):
    (tmp_path / "mount").mkdir()
    build_errand(tmp_path / "packed")
    script = "mount -t tmpfs none mount && mv packed mount/errand && mount/errand burn 300"
    record("run.plc", "unshare", "--mount", "--pid", "--fork", "sh", "-c", script, cwd=tmp_path)
    assert not (tmp_path / "mount/errand").exists()
    assert self_counts(tmp_path / "run.plc").most_common(1)[0][0] == "hot"


def test_keeps_callers_images_but_not_unused_or_the_distributions(tmp_path):
    """No sample falls in the program itself, yet its frames are needed."""
    library = build_errand(tmp_path / "liberrand.so", "-shared", "-fPIC", "-Dmain=run_errand")
    (tmp_path / "idle.c").write_text("int idle;\n")
    run("gcc", "-shared", "-nostartfiles", "-o", tmp_path / "libidle.so", tmp_path / "idle.c")
    (tmp_path / "caller.c").write_text(
        "int run_errand(int, char **);\n"
        "int main(int count, char **words) { return run_errand(count, words) != 0; }\n"
    )
    caller = tmp_path / "caller"
    libraries = ["-Wl,--no-as-needed", library, tmp_path / "libidle.so"]
    run("gcc", "-O2", "-o", caller, tmp_path / "caller.c", *libraries)
    record(tmp_path / "run.plc", "--no-kernel", caller, "burn", "100")
    kept = {path.read_bytes() for path in (tmp_path / "run.plc/files").iterdir()}
    assert len(kept) == 3  # with the vdso
    assert {caller.read_bytes(), library.read_bytes()} < kept
    caller.unlink()
    library.unlink()
    paths = stacks(tmp_path / "run.plc")
    assert max(paths, key=paths.get)[-4:] == ("main", "run_errand", "burn", "hot")


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the generated code is x86-64")
def test_keeps_the_perf_map_of_generated_code(tmp_path):
    script = """
import ctypes, mmap, os
code = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, prot=7)
code.write(bytes.fromhex("b900000020 ffc9 75fc c3"))  # counts down from 2 to the 29th
address = ctypes.addressof(ctypes.c_char.from_buffer(code))
ctypes.CFUNCTYPE(None)(address)()
print(f"{address:x} a generated_loop", file=open(f"/tmp/perf-{os.getpid()}.map", "w"), flush=True)
print(os.getpid())
"""
    done = pathline("record", "-o", tmp_path / "run.plc", "/usr/bin/python3", "-c", script)
    os.remove(f"/tmp/perf-{int(done.stdout)}.map")
    assert self_counts(tmp_path / "run.plc")["generated_loop"] > 20


def test_stack_copies_leave_out_the_environment(tmp_path):
    secret = os.urandom(24).hex()
    environment = {**os.environ, "SECRET": secret}
    program = build_errand(tmp_path / "errand")
    record(tmp_path / "run.plc", program, "burn", "300", env=environment)
    stream = (tmp_path / "run.plc/stream").read_bytes()
    packed = [
        stream[at + 20 : at + size]
        for kind, at, size in chunks(tmp_path / "run.plc")
        if kind == RECORDS
    ]
    # The last frame is never closed, so zstd gives all that there is and then complains.
    records = run("zstd", "-dc", input=b"".join(packed), text=False, status=None).stdout
    assert len(records) > 100 * 200
    assert secret.encode() not in records


def test_cut_capture_gives_its_whole_chunks(whole, tmp_path):
    data = (whole / "stream").read_bytes()
    totals = []
    for kind, offset, size in chunks(whole):
        if kind == RECORDS:
            copy = with_stream(whole, tmp_path, data[: offset + size + 7])
            totals.append(summary(copy)["samples"])
            assert "incomplete" in warnings(copy)
    assert totals == sorted(totals)
    assert totals[0] < totals[-1] == summary(whole)["samples"]


@pytest.mark.parametrize("place", [0, 9, 17, 40])
def test_flipped_byte_is_named_and_the_rest_before_it_kept(whole, tmp_path, place):
    data = bytearray((whole / "stream").read_bytes())
    offset = [offset for kind, offset, _ in chunks(whole) if kind == RECORDS][2]
    before = summary(with_stream(whole, tmp_path, data[:offset]))["samples"]
    data[offset + place] ^= 1
    copy = with_stream(whole, tmp_path, data)
    assert summary(copy)["samples"] == before > 0
    assert f"damaged at byte {offset}" in warnings(copy) or "incomplete" in warnings(copy)


def test_unknown_chunks_and_fields_are_skipped_and_a_newer_version_refused(whole, tmp_path):
    rest = (whole / "stream").read_bytes()[chunks(whole)[0][2] :]
    extended = chunk(HELLO, b"\x01", b"pathline 9\0", b"new field") + chunk(99, b"new kind") + rest
    assert summary(with_stream(whole, tmp_path, extended)) == summary(whole)
    newer = with_stream(whole, tmp_path, chunk(HELLO, b"\x02", b"pathline 9\0") + rest)
    assert "capture format 2, from pathline 9" in pathline("report", newer, status=1).stderr
