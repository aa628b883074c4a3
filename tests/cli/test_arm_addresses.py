"""Arm programs, kernels and modules, at known addresses in synthetic recordings."""

import re

import pytest
from support import programs
from support.perf_file import ANYONE, CHAIN_KERNEL, CHAIN_USER, KERNEL, PerfFile, words
from support.programs import AARCH64, ARMHF, SOURCES, build, marked_line, self_counts, symbols
from support.tool import pathline, rows, run, stacks

KERNEL_TEXT = 0xFFFF800008000000
MODULE_BASE = 0xFFFF800001000000


def multiplications(program, triplet="aarch64-linux-gnu"):
    """For each function, the offset of an instruction inside its loop."""
    listing = run(f"{triplet}-objdump", "-d", program).stdout
    found = re.findall(
        r"^0*([0-9a-f]+) <(\w+)>:\n(?:.+\n)*? *([0-9a-f]+):.*\t(?:madd|mla)\t", listing, re.M
    )
    return {name: int(address, 16) - int(start or "0", 16) for start, name, address in found}


def return_address(program, caller, callee, triplet):
    listing = run(f"{triplet}-objdump", f"--disassemble={caller}", program).stdout
    return int(re.search(rf"\tbl\t.*<{callee}>\n +([0-9a-f]+):", listing)[1], 16)


def hottest_lines(recording, *options):
    return {
        (row["function"], row["line"]): row["self"] for row in rows(recording, "lines", *options)
    }


@pytest.mark.parametrize("page", [4096, 65536])
@pytest.mark.parametrize(
    "linker, kind",
    [("bfd", "-pie"), ("bfd", "-no-pie"), ("gold", "-pie"), ("lld", "-pie"), ("lld", "-no-pie")],
)
def test_aarch64_layouts(tmp_path, linker, kind, page):
    target = ["--target=aarch64-linux-gnu", f"-fuse-ld={linker}", kind]
    program = build(tmp_path / "plain", "plain.c", *target, compiler="clang")
    bias = 0xAAAA00000000 if kind == "-pie" else 0
    file = PerfFile("aarch64")
    file.load(program, bias, page=page)
    file.sample(bias + symbols(program)["hot"][0] + multiplications(program)["hot"])
    assert hottest_lines(file.write(tmp_path / "perf.data"), "--image", program) == {
        ("inner", marked_line("plain.c", "inner")): 1
    }


def test_thumb_bit_is_not_part_of_an_address(tmp_path):
    triplet = "arm-linux-gnueabihf"
    program = build(tmp_path / "plain", "plain.c", "-mthumb", "-no-pie", compiler=ARMHF)
    start = symbols(program)["hot"][0]
    link = return_address(program, "outer", "hot", triplet) | 1
    file = PerfFile("armv7l", registers=1 << 13 | 1 << 14 | 1 << 15)
    file.load(program, 0)
    file.sample(start, state=(4, [0x7000, link, start], b""))
    recording = file.write(tmp_path / "perf.data")
    (stack,) = stacks(recording, "--image", program, "--no-inline")
    assert stack[1:] == ("[truncated]", "outer", "hot")
    lines = rows(recording, "file-lines", "--file", SOURCES / "plain.c", "--image", program)
    (call,) = (row["line"] for row in lines if row["function"] == "outer")
    assert (SOURCES / "plain.c").read_text().splitlines()[call - 1].strip() == "hot();"


def test_signed_return_addresses_in_a_chain(tmp_path):
    triplet = "aarch64-linux-gnu"
    program = build(tmp_path / "plain", "plain.c", "-mbranch-protection=pac-ret", compiler=AARCH64)
    bias, signature = 0xAAAA00000000, 0x5A << 48
    leaf = bias + symbols(program)["hot"][0]
    callers = [
        bias + return_address(program, *call, triplet) | signature
        for call in [("outer", "hot"), ("main", "outer")]
    ]
    file = PerfFile("aarch64", chains=True)
    file.load(program, bias)
    file.sample(leaf, chain=[CHAIN_USER, leaf, *callers])
    (stack,) = stacks(file.write(tmp_path / "perf.data"), "--image", program, "--no-inline")
    assert stack[1:] == ("main", "outer", "hot")


def test_return_address_after_no_call_is_not_believed(tmp_path):
    program = build(tmp_path / "plain", "plain.c", compiler=AARCH64)
    bias = 0xAAAA00000000
    leaf = bias + symbols(program)["hot"][0]
    file = PerfFile("aarch64", chains=True)
    file.load(program, bias)
    file.sample(leaf, chain=[CHAIN_USER, leaf, bias + symbols(program)["main"][0] + 4])
    (stack,) = stacks(file.write(tmp_path / "perf.data"), "--image", program, "--no-inline")
    assert stack[1:] == ("[truncated]", "hot")


def test_signal_frame_without_the_vdso(tmp_path):
    program = build(tmp_path / "plain", "plain.c", compiler=AARCH64)
    bias, vdso, stack_pointer = 0xAAAA00000000, 0xFFFF90000000, 0xFFFFF0000000
    found = {name: bias + address for name, (address, _) in symbols(program).items()}
    interrupted = [0] * 31 + [stack_pointer + 5000, found["main"]]
    file = PerfFile("aarch64", registers=7 << 30)
    file.load(program, bias)
    file.map("[vdso]", vdso, 4096)
    file.sample(
        found["hot"],
        state=(8, [vdso + 0x7BC, stack_pointer, found["hot"]], bytes(312) + words(interrupted)),
    )
    (stack,) = stacks(file.write(tmp_path / "perf.data"), "--image", program, "--no-inline")
    assert stack[1:] == ("main", "[vdso]", "hot")


def kernel_recording(slide):
    file = PerfFile("aarch64", chains=True)
    file.map("[kernel.kallsyms]_text", KERNEL_TEXT + slide, 1 << 24, KERNEL_TEXT + slide, ANYONE)
    return file


def kernel_sample(file, address):
    file.sample(address, mode=KERNEL, chain=[CHAIN_KERNEL, address])


def test_vmlinux_with_kaslr(tmp_path):
    flags = [
        "-nostdlib",
        "-static",
        "-ffunction-sections",
        f"-Wl,-Ttext={KERNEL_TEXT:#x},--defsym=_text={KERNEL_TEXT:#x},--gc-sections,-e,first,-u,second",
    ]
    vmlinux = build(tmp_path / "vmlinux", "module.c", *flags, compiler=AARCH64)
    file = kernel_recording(2 << 20)
    file.note_build_id("[kernel.kallsyms]", programs.build_id(vmlinux), KERNEL)
    kernel_sample(
        file, (2 << 20) + symbols(vmlinux)["second"][0] + multiplications(vmlinux)["second"]
    )
    assert hottest_lines(file.write(tmp_path / "perf.data"), "--image", vmlinux) == {
        ("second", marked_line("module.c", "second")): 1
    }


def test_kallsyms_of_this_boot_and_of_another(tmp_path):
    file = kernel_recording(2 << 20)
    kernel_sample(file, KERNEL_TEXT + (2 << 20) + 0x110)
    recording = file.write(tmp_path / "perf.data")
    for slide, is_doubtful in [(2 << 20, False), (6 << 20, True)]:
        listed = [(0, "T _text"), (0x100, "t $x"), (0x100, "T schedule"), (0x200, "T _etext")]
        (tmp_path / "kallsyms").write_text(
            "".join(f"{KERNEL_TEXT + slide + at:x} {rest}\r\n" for at, rest in listed)
        )
        assert self_counts(recording, "--kallsyms", tmp_path / "kallsyms") == {"schedule": 1}
        assert (
            "unverified" in programs.warnings(recording, "--kallsyms", tmp_path / "kallsyms")
        ) == is_doubtful


def test_hosts_kallsyms_never_names_another_machines_kernel(tmp_path):
    with open("/proc/kallsyms") as listing:
        text = (
            int(next(line for line in listing if line.endswith(" _stext\n")).split()[0], 16)
            or KERNEL_TEXT
        )
    file = PerfFile(chains=True)
    file.map("[kernel.kallsyms]_stext", text, 1 << 24, text, ANYONE)
    kernel_sample(file, text + 0x10000)
    recording = file.write(tmp_path / "perf.data")
    assert self_counts(recording) == {"[kernel]": 1}
    assert "--kallsyms" in programs.image_row(recording, "[kernel]")["remedy"]


@pytest.mark.parametrize(
    "compiler, packer",
    [(AARCH64, None), (AARCH64, "xz"), (AARCH64, "zstd"), (AARCH64, "gzip"), (ARMHF, None)],
)
@pytest.mark.parametrize("has_kallsyms", [False, True])
def test_module_with_several_text_sections(tmp_path, compiler, packer, has_kallsyms):
    module = build(
        tmp_path / "root/lib/modules/1.2.3/extra/my-driver.ko", "module.c", "-c", compiler=compiler
    )
    triplet = compiler.removesuffix("-gcc")
    base = MODULE_BASE if compiler == AARCH64 else 0xBF000000
    found, loops = symbols(module), multiplications(module, triplet)
    # Without kallsyms, only the loader's usual layout can be assumed.
    apart = 0x400 if has_kallsyms else -(-sum(found["second"]) // 64) * 64
    starts = {
        "first": base + found["first"][0],
        "second": base + found["second"][0],
        "apart": base + apart,
    }
    file = PerfFile("aarch64" if compiler == AARCH64 else "armv7l", chains=True)
    file.map("[my_driver]", base, 4096, 0, ANYONE)
    for count, name in enumerate(starts, 1):
        for _ in range(count):
            kernel_sample(file, starts[name] + loops[name])
    options = ["--sysroot", tmp_path / "root"]
    if has_kallsyms:
        (tmp_path / "kallsyms").write_text(
            "".join(f"{address:x} t {name}\t[my_driver]\n" for name, address in starts.items())
        )
        options += ["--kallsyms", tmp_path / "kallsyms"]
    if packer:
        run(packer, module)
        module.unlink(missing_ok=True)
    expected = {
        (name, marked_line("module.c", name)): count for count, name in enumerate(starts, 1)
    }
    assert hottest_lines(file.write(tmp_path / "perf.data"), *options) == expected


def test_libunwind_refuses_a_foreign_recording(tmp_path):
    file = PerfFile("armv7l")
    file.sample(4096)
    done = pathline(
        "report", file.write(tmp_path / "perf.data"), "--unwinder", "libunwind", status=1
    )
    assert "the recording is of arm" in done.stderr


def test_kallsyms_of_another_architecture_is_refused(tmp_path):
    file = kernel_recording(0)
    kernel_sample(file, KERNEL_TEXT + 0x110)
    (tmp_path / "kallsyms").write_text("c0008000 T _text\nc0008100 T _stext\nc0009000 T _etext\n")
    words = [file.write(tmp_path / "perf.data"), "--kallsyms", tmp_path / "kallsyms"]
    assert self_counts(*words) == {"[kernel]": 1}
    assert "another architecture" in programs.warnings(*words)["kallsyms"]


def test_system_call_returns_to_the_start_of_its_label(tmp_path):
    file = PerfFile("armv7l", chains=True)
    file.sample(0xC0300210, mode=KERNEL, chain=[CHAIN_KERNEL, 0xC0300210, 0xC03000C0])
    listed = ["c03000ac T __idmap_text_end", "c03000c0 t ret_fast_syscall", "c0300200 T sys_read"]
    (tmp_path / "kallsyms").write_text("\n".join(listed))
    (stack,) = stacks(file.write(tmp_path / "perf.data"), "--kallsyms", tmp_path / "kallsyms")
    assert stack[1:] == ("ret_fast_syscall", "sys_read")


def test_in_tree_module_is_found_by_the_path_that_perf_recorded(tmp_path):
    path = "/lib/modules/1.2.3/kernel/drivers/net/my-driver.ko"
    module = build(tmp_path / f"root{path}", "module.c", "-c", compiler=AARCH64)
    file = PerfFile("aarch64", chains=True)
    file.map(f"{path}.xz", MODULE_BASE, 4096, 0, ANYONE)
    kernel_sample(
        file, MODULE_BASE + symbols(module)["second"][0] + multiplications(module)["second"]
    )
    run("xz", module)
    found = hottest_lines(file.write(tmp_path / "perf.data"), "--sysroot", tmp_path / "root")
    assert found == {("second", marked_line("module.c", "second")): 1}
