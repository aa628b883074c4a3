"""At every instruction of real 32-bit Arm code, the rule that is read from the code or from
.ARM.exidx is the one that GCC wrote into .debug_frame. The code is Pathline's own."""

import itertools
import re

import pytest
from support.programs import ARMHF, TOOLS
from support.tool import ROOT, run


def mend_split_additions(rules, instructions):
    """GCC frees a large frame with two additions, and tells of both only after the second."""
    for before, rule in itertools.pairwise(rules):
        added = re.match(r"add(?:\.w)?\t(sp|r7), \1, #(\d+)", instructions[before[0]])
        register = added and {"sp": "r13", "r7": "r7"}[added[1]]
        stated = added and re.match(rf"{register}\+(\d+)( .*)", rule[1])
        if stated and rule[1] == before[1]:
            rule[1] = f"{register}+{int(stated[1]) - int(added[2])}{stated[2]}"


@pytest.mark.parametrize("flags", ["-mthumb -O2", "-marm -O2", "-mthumb -Os", "-mthumb -O0"])
def test_rules_agree_with_debug_frame(tmp_path, flags):
    library = tmp_path / "code.so"
    sources = [
        *sorted((ROOT / "native/base").glob("*.c")),
        ROOT / "native/wire/perf_record.c",
        *sorted((ROOT / "native/unwind").glob("arm_decode.c")),
    ]
    words = [
        "-g",
        "-funwind-tables",
        "-shared",
        "-fPIC",
        "-D_GNU_SOURCE",
        f"-I{ROOT}/native",
        f"-I{ROOT}/native/include",
    ]
    run(ARMHF, *flags.split(), *words, "-o", library, *sources)
    listing = run(
        "arm-linux-gnueabihf-objdump", "-d", "-j", ".text", "--no-show-raw-insn", library
    ).stdout
    instructions = {
        a: text for a, text in re.findall(r"^ +([0-9a-f]+):\t(?!nop|\.)(.*)", listing, re.M)
    }
    lines = run(
        TOOLS / "dump_arm_rules", library, input="\n".join(instructions)
    ).stdout.splitlines()
    rules = [line.split("\t") for line in lines]
    mend_split_additions(rules, instructions)
    known = [rule for rule in rules if rule[1] != "-"]
    assert len(known) > 4000

    def comparable(one, other):
        """A frame may be told from the frame pointer or from the stack pointer alike."""
        return other != "-" and re.match(r"r\d+", one)[0] == re.match(r"r\d+", other)[0]

    def agree(table, code):
        """Until a call, a saved return address is still in the link register too."""
        return table == code or (table.split()[0] == code.split()[0] and code.endswith("lr"))

    traced = [rule for rule in known if rule[3] != "-"]
    wrong = [
        (instructions[a], a, table, code)
        for a, table, _, code in traced
        if comparable(table, code) and not agree(table, code)
    ]
    print(f"{flags}: {len(traced)} of {len(known)} traced, {len(wrong)} wrong", wrong[:12])
    assert len(traced) > 0.97 * len(known)
    assert not wrong

    at_calls = [
        rule
        for rule in known
        if re.match(r"blx?\t", instructions[rule[0]]) and comparable(rule[1], rule[2])
    ]
    assert len(at_calls) > 200
    assert not [rule for rule in at_calls if rule[1] != rule[2]]
