"""A sample in a PLT stub has the stub's name and its caller, for each architecture and linker."""

import re

import pytest
from support import programs
from support.perf_file import PerfFile, words
from support.tool import run, stacks

BIAS = 0x40000000
STACK_POINTER = 0x70000000
# The triplet, the word size, and perf's mask for the link register, the stack pointer and the pc.
TARGETS = {
    "x86_64": ("x86_64-linux-gnu", 8, 3 << 7),
    "aarch64": ("aarch64-linux-gnu", 8, 7 << 30),
    "armv7l": ("arm-linux-gnueabihf", 4, 7 << 13),
}


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
@pytest.mark.parametrize("arch", TARGETS)
def test_sample_in_a_stub(tmp_path, arch, linker):
    triplet, word_size, mask = TARGETS[arch]
    flags = [f"--target={triplet}", f"-fuse-ld={linker}", "-fPIC", "-shared", "-nostdlib"]
    library = programs.build(tmp_path / "awkward.so", "awkward.c", *flags, compiler="clang")
    listing = run(f"{triplet}-objdump", "--disassemble=call_through_plt", library).stdout
    stub, after = (
        int(a, 16) for a in re.search(r"\t(?:call|blx?)\s+(\w+) <.*\n +(\w+):", listing).groups()
    )
    registers = {
        "x86_64": [STACK_POINTER, BIAS + stub],
        "aarch64": [BIAS + after, STACK_POINTER, BIAS + stub],
        "armv7l": [STACK_POINTER, BIAS + after, BIAS + stub],
    }
    file = PerfFile(arch, registers=mask)
    file.load(library, BIAS)
    file.sample(BIAS + stub, state=(word_size, registers[arch], words([BIAS + after])))
    (stack,) = stacks(file.write(tmp_path / "perf.data"), "--image", library)
    assert stack[-2] == "call_through_plt"
    assert re.fullmatch(r"fileno[@$]plt", stack[-1])
