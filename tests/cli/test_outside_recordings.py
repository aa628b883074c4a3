"""Recordings that other tools made, in the folder that PATHLINE_TEST_DATA names."""

import csv
import re
import shutil
from collections import Counter

import pytest
from support import programs
from support.tool import outside_data, rows, run, stacks

ARM_RECORDINGS = ["aarch64-fp", "aarch64-dwarf", "armhf-exidx", "aarch64-module"]
WORKLOAD_FUNCTIONS = {
    "work_a",
    "work_b",
    "recurse",
    "sort_some",
    "compare_u32",
    "wl_checksum",
    "run_rounds",
}


def arm(name, sysroot=None):
    folder = outside_data("arm") / name
    return [
        folder / "perf.data",
        "--sysroot",
        sysroot or folder / "sysroot",
        "--kallsyms",
        folder / "kallsyms",
    ]


def test_every_public_perf_data_gives_its_count():
    folder = outside_data("perf-data")
    with open(folder / "expected.tsv") as table:
        expected = {
            row["file"]: int(row["samples"]) for row in csv.DictReader(table, delimiter="\t")
        }
    assert len(expected) > 40
    assert {
        name: sum(row["samples"] for row in rows(folder / name, "summary")) for name in expected
    } == expected


def script_stacks(path, pattern):
    """From text in the form of `perf script`: each sample's frames, root first."""
    blocks = [block.splitlines()[1:] for block in path.read_text().split("\n\n") if block.strip()]
    return [[re.match(pattern, line).groups() for line in reversed(block)] for block in blocks]


def test_simpleperf_names_every_frame_as_its_own_tool_does():
    recording = outside_data("perf-data") / "simpleperf/perf_display_bitmaps.data"
    script = script_stacks(recording.with_suffix(".perf-script"), r"\s*\w+ (.*) \((.*)\)$")

    def short(name):
        """Demanglers differ in how they print return types and template arguments."""
        name = name.replace("(anonymous namespace)", "")
        while (bare := re.sub(r"<[^<>]*>", "", name)) != name:
            name = bare
        return name.split("(")[0].split(" ")[-1]

    # Its tool hides the frames of Android's interpreter.
    visible = [
        {short(name) for name, image in stack if "[+" not in name and "libart.so" not in image}
        for stack in script
    ]
    expected = Counter(name for names in visible for name in names)
    hidden = {
        short(row["function"])
        for row in rows(recording, "functions")
        if row["image"] == "libart.so"
    }
    ours = Counter()
    for stack, count in stacks(recording, "--no-inline").items():
        ours.update(dict.fromkeys({short(name) for name in stack[1:]}, count))
    names = expected.keys() - hidden - {"art_jni_trampoline"}
    assert len(names) > 1000
    assert {name: ours[name] for name in names} == {name: expected[name] for name in names}


@pytest.mark.parametrize("name", ARM_RECORDINGS)
def test_arm_self_counts_equal_the_guests_perf(name):
    recording, *options = arm(name)
    expected = programs.perf_self_counts((recording.parent / "report-flat.txt").read_text())
    ours = programs.self_counts(recording, *options, "--no-inline")
    assert len(expected) > 5
    assert {function: ours.get(function) for function in expected} == expected


def share_that_reaches_its_root(*words):
    own = {s: n for s, n in stacks(*words, "--no-inline").items() if s[-1] in WORKLOAD_FUNCTIONS}
    assert sum(own.values()) > 180
    return sum(n for s, n in own.items() if "main" in s or "worker_main" in s) / sum(own.values())


@pytest.mark.parametrize("name", ["aarch64-dwarf", "aarch64-fp", "armhf-exidx"])
def test_arm_stacks_are_whole(name):
    assert share_that_reaches_its_root(*arm(name)) == 1


@pytest.mark.parametrize(
    "removal", [["-g"], ["-g", "-R", ".ARM.exidx", "-R", ".ARM.extab"]], ids=["exidx", "no-tables"]
)
def test_thumb_stacks_are_whole_without_debug_information(tmp_path, removal):
    root = shutil.copytree(
        outside_data("arm") / "armhf-exidx/sysroot",
        tmp_path / "root",
        ignore=shutil.ignore_patterns("debug"),
        copy_function=shutil.copyfile,
    )
    for path in (root / "opt/workload").iterdir():
        path.parent.chmod(0o700)
        run("arm-linux-gnueabihf-strip", *removal, path)
    assert share_that_reaches_its_root(*arm("armhf-exidx", root)) == 1


def test_aarch64_stacks_equal_the_guests_perf():
    recording, *options = arm("aarch64-dwarf")
    script = script_stacks(
        recording.parent / "script-all.txt", r"\s*\w+ (.*?)(?:\+0x\w+)? \((.*)\)$"
    )

    def own_part(names):
        return tuple(name for name in names if name in WORKLOAD_FUNCTIONS | {"main", "worker_main"})

    ours = Counter()
    for stack, count in stacks(recording, *options, "--no-inline").items():
        ours[own_part(stack)] += count
    assert ours == Counter(own_part(name for name, _ in stack) for stack in script)


def test_both_module_functions_resolve_to_lines():
    recording, *options = arm("aarch64-module")
    source = (recording.parent / "src/hotmod.c").read_text().splitlines()
    totals = Counter()
    for row in rows(recording, "lines", *options):
        if row["image"] == "[hotmod]":
            assert row["file"].endswith("/hotmod.c")
            assert re.search(r"while \(n--\)|x = \(x \^", source[row["line"] - 1])
            totals[row["function"]] += row["self"]
    assert totals == {"hotmod_mix": 188, "hotmod_light": 50}
