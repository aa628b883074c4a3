"""Stacks that need a running Arm kernel: signal frames, the vdso, pointer authentication, and
32-bit programs under a 64-bit kernel. They are unwound here, on the host."""

import pytest
from support import awkward, programs
from support.guest import Guest
from support.programs import AARCH64, ARMHF, assert_reached_by, build
from support.tool import run, stacks

PAC = "-mbranch-protection=standard"
NO_FRAME_POINTER = "-fomit-frame-pointer"


def guest_fixture(arch, **options):
    @pytest.fixture(scope="module")
    def boot(tmp_path_factory):
        with Guest(arch, tmp_path_factory.mktemp(arch) / "guest", **options) as guest:
            yield guest

    return boot


arm64 = guest_fixture("arm64", cpu="max,pauth-impdef=on")
armhf = guest_fixture("armhf")


def record_awkward(guest, name, compiler, flags, options="--no-kernel"):
    build(guest.share / name, "awkward.c", "-DPHASE_MS=300", *flags, compiler=compiler)
    return guest.record(name, f"{options} --rate 500 -- ./{name}")


def test_aarch64_with_signed_return_addresses(arm64):
    assert "paca" in arm64.run("cat /proc/cpuinfo")
    awkward.check(
        record_awkward(arm64, "signed", AARCH64, [PAC, NO_FRAME_POINTER], options=""), least=15
    )


def test_signed_return_addresses_with_debug_frame_only(arm64):
    flags = [PAC, NO_FRAME_POINTER, "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
    awkward.check(record_awkward(arm64, "debug-frame", AARCH64, flags), least=15)


@pytest.mark.parametrize("tables", ["with", "without"])
def test_aarch64_leaf_gets_its_caller_from_the_link_register(arm64, tables):
    flags = (
        [] if tables == "with" else ["-g0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
    )
    folded = stacks(
        record_awkward(arm64, tables, AARCH64, [PAC, *flags], "--no-kernel --call-graph fp")
    )
    assert_reached_by(folded, "main", "grow_frame")
    callers = {stack[-2] for stack in folded if stack[-1] == "hot"}
    assert callers == {"plain_handler", "detailed_handler", "grow_frame", "compare"}


def test_thumb_program_under_a_64_bit_kernel(arm64):
    capture = record_awkward(arm64, "compat", ARMHF, ["-mthumb", "-static"])
    awkward.check(capture, least=15, has_vdso=False)


@pytest.mark.parametrize(
    "flags", ["-mthumb", "-marm", "-mthumb -g0 -funwind-tables", "-mthumb -g0"]
)
def test_32_bit_kernel(armhf, flags):
    name = "awkward" + flags.replace(" ", "")
    options = "" if flags == "-mthumb" else "--no-kernel"
    capture = record_awkward(armhf, name, ARMHF, flags.split(), options)
    awkward.check(capture, least=15, has_vdso=False)


def test_clang_thumb_without_symbols_or_tables(armhf, tmp_path):
    program = build(
        tmp_path / "plain",
        "plain.c",
        "-g0",
        "--target=arm-linux-gnueabihf",
        "-mthumb",
        compiler="clang",
    )
    run("arm-linux-gnueabihf-strip", "-R", ".ARM.exidx", "-o", armhf.share / "stripped", program)
    capture = armhf.record("stripped", "--no-kernel --rate 500 -- ./stripped")
    assert programs.count_with(stacks(capture), "[stripped]", "[stripped]", "[stripped]") >= 10
    assert_reached_by(stacks(capture, "--image", program), "main", "outer", "hot")
