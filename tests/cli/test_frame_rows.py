"""The short cut through .eh_frame gives libdw's rule for every row of real code."""

import pytest
from support.programs import AARCH64, TOOLS, build
from support.tool import run


def compare(file):
    known, taken, different = map(int, run(TOOLS / "compare_frame_rows", file).stdout.split())
    assert different == 0
    return known, taken


@pytest.mark.parametrize("compiler", ["gcc", AARCH64])
def test_the_c_library(compiler):
    known, taken = compare(run(compiler, "-print-file-name=libc.so.6").stdout.strip())
    # Signal returns, thread starts and PLT stubs are left to libdw.
    assert known > taken > 0.99 * known > 10_000


@pytest.mark.parametrize("protection", ["standard", "pac-ret+leaf+b-key"])
def test_signed_return_addresses(tmp_path, protection):
    flag = f"-mbranch-protection={protection}"
    known, taken = compare(build(tmp_path / "plain", "plain.c", flag, compiler=AARCH64))
    assert taken > 0.8 * known > 20
