"""Makes the fixtures of this build's formats. Run it as root, after ./dev build native.

It records in namespaces of its own, against disguised copies of the C library that are gone before
the analysis. So the files hold the project's workloads, and nothing of the recording machine.
"""

import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

from support import spe
from support.capture import RECORDS, chunk, chunks, finish, recording, running, write_tree
from support.formats import FORMATS, RECORDED, every_view, save_views
from support.specified import (
    EVENT,
    FILE,
    SAMPLE,
    TARGET,
    fields,
    read_capture,
    records,
    whole_chunk,
)
from support.streamline_annotations import RED, counter, message, now
from support.tool import PATHLINE, ROOT, WORKLOADS, pathline, rows, run

WORK = Path("/mnt")
LIBRARIES = Path("/usr/libexec")  # the agent keeps no copy of what lies in /usr
GIF = b"GIF89a\1\0\1\0\0\0\0;"
QUEUE = "[jobs]\nfile = /mnt/queue\nunit = jobs\nscale = 0.5\nevery = 20\n"
KERNEL_HALF, MADE_UP_KERNEL = 0xFFFF000000000000, 0xFFFFFFFF81000000
CONTEXT_MARKS = 2**64 - 4095
SYMBOLS = {"_text": 0, "_stext": 0, "made_up_scheduler": 0x100, "_etext": 0x1000}
KALLSYMS = "\n".join(f"{MADE_UP_KERNEL + at:x} T {name}" for name, at in SYMBOLS.items())
SYSTEM = {"proc/kallsyms": KALLSYMS, "proc/modules": "", **spe.made_up_tree(0)}


def disguise(library):
    """A copy with another build-id, so that no analysis takes this machine's file for it."""
    build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", run("readelf", "-n", library).stdout)[1])
    other = library.name.encode().ljust(len(build_id), b"\0")[: len(build_id)]
    copy = LIBRARIES / library.name
    copy.write_bytes(library.read_bytes().replace(build_id, other))
    copy.chmod(0o755)
    return copy


def build_workloads():
    for name in "fixture/every_kind.c", "spe/made_up_pmu.c", "debug/tracer.c", "stacks/jit.c":
        shutil.copy(WORKLOADS / name, WORK)
    shutil.copy(WORKLOADS / "stacks/burn.h", WORK)
    shutil.copy(ROOT / "native/include/pathline_annotate.h", WORK)
    needed = re.findall(r"/\S+", run("ldd", "/bin/true").stdout)
    run("mount", "-t", "tmpfs", "-o", "mode=755", "none", LIBRARIES)
    copies = [disguise(Path(path)) for path in needed]
    loader = next(copy for copy in copies if copy.name.startswith("ld-"))
    linking = f"-Wl,-rpath,{LIBRARIES},--dynamic-linker,{loader}"
    for source in sorted(WORK.glob("*.c")):
        flags = ["-O1", "-g", "-gz", "-D_GNU_SOURCE", "-no-pie", "-fno-omit-frame-pointer"]
        run("gcc", *flags, "-pthread", linking, source.name, "-o", source.stem)


def streamline_stream():
    start = now()
    return (
        b"ANNOTATE 5\n"
        + struct.pack("<IIB", 0, 0, 0)
        + b"".join(
            [
                message(4, start, 2, "input"),
                message(3, start, 7, 2, "disk"),
                message(2, start + 1000, 7, RED, "load"),
                message(1, start + 6000, 7, ""),
                message(1, start + 7000, 8, "never ended"),
                message(5, start + 8000, "pixel\0", GIF),
                counter(1, "Board", "Heat", 2, divisor=1000, unit="C"),
                message(9, start, 0, 1, 1500),
                counter(3, "DSP", "Engine", 3, activities=["copy", "filter"]),
                message(10, start + 10000, 1, 3, 2, 0),
                message(10, start + 12000, 1, 3, 0, 0),
                message(13, 1, "pipeline"),
                message(11, 1, 1, -1, "stages"),
                message(11, 1, 2, 1, "decode"),
                message(12, 1, 5, 2, start + 13000, 4000, RED, -1, 0, "first"),
                message(12, 1, 6, 2, start + 17000, 4000, RED, 5, 1, 5, "second"),
            ]
        )
    )


def record_program():
    """Frame pointers, switches, waits, counters, both kinds of annotation, a fork and JIT code."""
    Path("queue").write_text("7\n")
    Path("own.ini").write_text(QUEUE)
    words = ["--no-kernel", "--off-cpu", "--call-graph", "fp", "--rate", "503"]
    words += ["--counter-file", "own.ini", "-e", "task-clock", "-e", "page-faults@8"]
    command = [PATHLINE, "record", "-o", "program.plc", *words, "./every_kind", "./jit"]
    with running(*command) as recorder:
        assert recorder.stdout.readline() == "ready\n", recorder.stderr.read()
        recorder.stdin.buffer.write(streamline_stream())
        assert "warning" not in finish(recorder)
    hide_kernel(Path("program.plc"))


def disguised_sample(record):
    words = struct.unpack(f"<{len(record) // 8}Q", record)
    scheduler = MADE_UP_KERNEL + SYMBOLS["made_up_scheduler"] + 4
    moved = (scheduler if KERNEL_HALF <= word < CONTEXT_MARKS else word for word in words)
    return struct.pack(f"<{len(words)}Q", *moved)


def hide_kernel(capture):
    """Waits are sampled in the kernel. Their addresses go, as do wake-ups of other programs."""
    found = list(read_capture(capture))
    sources = [fields(payload)[2] for kind, payload in found if kind == EVENT]
    wakeups = struct.pack("<Q", sources.index(b"wakeups\0") + 1)
    stream = bytearray()
    for kind, payload in found:
        parts = [payload[:8] if kind == RECORDS else payload]
        for record_type, record in records(payload) if kind == RECORDS else ():
            if record_type != SAMPLE:
                parts.append(record)
            elif record[8:16] != wakeups or b"every_kind\0" in record or b"caf\xe9\0" in record:
                parts.append(disguised_sample(record))
        stream += whole_chunk(kind, b"".join(parts))
    (capture / "stream").write_bytes(stream)


def record_debugged():
    """Stack copies, a process that already ran, and a stop in a debugger."""
    with running("./tracer") as debugger:
        pid = debugger.stdout.readline().split()[0]
        words = ["-p", pid, "--no-kernel", "--stack-bytes", "512", "--rate", "low"]
        with recording(Path("debugged.plc"), *words) as recorder:
            for order in "stop", "go":
                time.sleep(0.2)
                print(order, file=debugger.stdin, flush=True)
                debugger.stdout.readline()
            time.sleep(0.2)
            recorder.send_signal(signal.SIGINT)
            finish(recorder)


def record_spe():
    """From a made-up device. An ordinary user's limit on locked memory keeps its ring small."""
    shutil.copy(PATHLINE, WORK)
    shutil.copy(PATHLINE.with_name("pathline-agent"), WORK)
    user = ["prlimit", "--memlock=65536", "setpriv", "--reuid=65534", "--regid=65534"]
    words = ["--rate", "none", "--no-kernel", "-e", "spe@2048", "./made_up_pmu"]
    device = ["./made_up_pmu", spe.TYPE, 0]
    run(*user, "--clear-groups", *device, "./pathline", "record", "-o", "spe.plc", *words)


def hide_machine(capture):
    """Drops the vdso, the kernel's build-id and the kinds of core, and renames host and kernel."""
    stream, kept = (capture / "stream").read_bytes(), bytearray()
    for kind, offset, size in chunks(capture):
        whole = stream[offset : offset + size]
        if kind == TARGET:
            target = fields(whole[20:]) | {2: b"fixture\0", 3: b"6.1\0", 4: b"", 7: b""}
            kept += chunk(TARGET, *(target[tag] for tag in range(1, max(target) + 1)))
        elif kind != FILE or fields(whole[20:])[7] != b"vdso\0":
            kept += whole
    (capture / "stream").write_bytes(kept)
    (capture / "files/vdso").unlink(missing_ok=True)
    unpacked = b"".join(payload for _, payload in read_capture(capture))
    assert os.uname().release.encode() not in unpacked
    assert bytes(ROOT) not in unpacked


def keep(name):
    capture, report = WORK / f"{name}.plc", WORK / f"{name}.plr"
    hide_machine(capture)
    pathline("analyze", capture, "-o", report)
    found = [row["file"] for row in rows(report, "images") if row["file"]]
    assert all(file.startswith(str(capture)) for file in found), found
    assert all(
        file.stat().st_size < 1000 for file in capture.rglob("kallsyms*")
    ), "a real kallsyms?"
    capture_version = (capture / "stream").read_bytes()[22]
    report_version = struct.unpack_from("<I", report.read_bytes(), 8)[0]
    kept_capture = FORMATS / f"capture-{capture_version}" / capture.name
    kept_report = FORMATS / f"report-{report_version}" / report.name
    shutil.rmtree(kept_capture, ignore_errors=True)
    shutil.copytree(capture, kept_capture, copy_function=shutil.copyfile)
    kept_report.parent.mkdir(exist_ok=True)
    shutil.copyfile(report, kept_report)
    return kept_capture, kept_report


def make():
    os.umask(0o022)
    os.chdir("/")
    run("mount", "-t", "tmpfs", "none", WORK)
    os.chdir(WORK)
    write_tree(WORK / "system", SYSTEM)
    os.environ.clear()
    os.environ.update(PATH="/usr/bin:/usr/sbin", HOME="/mnt", PATHLINE_SYSTEM_ROOT="/mnt/system")
    build_workloads()
    record_program()
    record_debugged()
    record_spe()
    run("umount", LIBRARIES)
    kept = [keep(name) for name in ("program", "debugged", "spe")]
    os.chdir("/")
    run("umount", "--lazy", WORK)  # the sources, which later builds will not have either
    for capture, report in kept:
        views = every_view(report)
        save_views(report, views)
        save_views(capture, {view: views[view] for view in RECORDED if view in views})
        print(f"made {capture} and {report}")


if __name__ == "__main__":
    mounts = os.readlink("/proc/self/ns/mnt")
    if mounts != os.environ.setdefault("OUTER_MOUNTS", mounts):
        make()
    else:
        apart = ["unshare", "--mount", "--net"]
        sys.exit(subprocess.call([*apart, sys.executable, __file__]))
