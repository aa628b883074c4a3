"""The columns, the heat, the series and the memory table of SPE, on synthetic records."""

import random

import pytest
from support import spe
from support.perf_file import ANYONE
from support.spe import LOAD, STORE, Lists, Operation, encode
from support.tool import pathline, rows, stacks

START = 2 * 10**9
MISS = spe.RETIRED | spe.L1D_ACCESS | spe.L1D_MISS


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    return Lists(tmp_path_factory.mktemp("lists"))


def analysed(lists, data, *words):
    report = data.with_suffix(".plr")
    pathline("analyze", data, "-o", report, "--image", lists.program, *words)
    return report


@pytest.fixture(scope="module")
def report(lists):
    return analysed(lists, lists.write_story(lists.program.parent / "story.data"))


@pytest.fixture(scope="module")
def operations(lists):
    return [operation for core in lists.story() for operation in core]


def near(value):
    """JSON has four decimals."""
    return pytest.approx(value, abs=1e-4)


def figures(operations):
    """What the columns should hold, worked out from the operations themselves."""

    def met(bit):
        return sum(bool(each.events & bit) for each in operations)

    issues = [each.issue for each in operations if each.issue is not None]
    buckets = [0] * 12
    for each in operations:
        buckets[each.latency.bit_length() - 1] += 1
    latency = sum(each.latency for each in operations)
    return {
        "operations": len(operations),
        "loads": sum(each.kind == LOAD for each in operations),
        "stores": sum(each.kind == STORE for each in operations),
        "branches": sum(each.kind == spe.BRANCH for each in operations),
        "speculative": len(operations) - met(spe.RETIRED),
        "retired": met(spe.RETIRED),
        "mispredicted": met(spe.MISPREDICTED),
        "l1d_access": met(spe.L1D_ACCESS),
        "l1d_miss": met(spe.L1D_MISS),
        "llc_miss": met(spe.LLC_MISS),
        "tlb_miss": met(spe.TLB_MISS),
        "from_dram": sum(each.source == spe.FROM_DRAM for each in operations),
        "total_latency": latency,
        "total_latency_mean": near(latency / len(operations)),
        "total_latency_histogram": " ".join(map(str, buckets)),
        "issue_latency_mean": near(sum(issues) / len(issues)) if issues else None,
        "translation_latency": sum(each.translation or 0 for each in operations),
        "l1d_miss_percent": near(100 * met(spe.L1D_MISS) / met(spe.L1D_ACCESS))
        if met(spe.L1D_ACCESS)
        else None,
    }


def assert_figures(row, operations):
    expected = figures(operations)
    assert {name: row[name] for name in expected} == expected


def only(found, **cells):
    (row,) = (row for row in found if cells.items() <= row.items())
    return row


MARKS = [("missing load", "ldr"), ("inlined load", "ldr"), ("branch", "cbn?z"), ("ticket", "str")]


@pytest.mark.parametrize("source", ["spe", "spe:l1d_miss"])
def test_lines_and_instructions_have_every_figure(lists, report, operations, source):
    lines = rows(report, "lines", "--source", source)
    text = rows(report, "source", "--source", source, "--file", spe.LISTS)
    code = rows(report, "instructions", "--source", source, "--function", "walk")
    for mark, mnemonic in MARKS:
        pc = lists.pc(mark, mnemonic)
        there = [each for each in operations if each.pc == pc]
        assert_figures(only(lines, line=lists.line(mark)), there)
        assert_figures(only(text, line=lists.line(mark)), there)
        if mark != "ticket":
            assert_figures(only(code, address=hex(pc - spe.BIAS)), there)


def test_a_selection_narrows_the_figures(lists, report, operations):
    pc = lists.pc("missing load", "ldr")
    found = rows(report, "lines", "--tid", 8, "--from", 0.25, "--to", 0.5)
    there = [
        each
        for each in operations
        if each.pc == pc and each.tid == 8 and 0.25e9 <= each.time - START < 0.5e9
    ]
    assert_figures(only(found, line=lists.line("missing load")), there)


@pytest.mark.parametrize("source", ["spe", "spe:mispredicted"])
def test_call_paths_hang_functions_under_their_thread(lists, report, operations, source):
    in_walk = [lists.pc(*mark) for mark in MARKS[:3]]
    tree = rows(report, "call-paths", "--source", source)
    assert_figures(tree[0], operations)
    thread = only(tree, kind="thread", tid=8)
    own = [each for each in operations if each.tid == 8]
    assert_figures(thread, own)
    walk = only(tree, parent=thread["node"], function="walk")
    assert_figures(walk, [each for each in own if each.pc in in_walk])
    flat = rows(report, "functions", "--source", source, "--node", thread["node"])
    assert_figures(only(flat, function="weigh"), [each for each in own if each.pc == in_walk[1]])
    assert "no call stacks" in pathline("report", report, "--view", "call-paths").stderr


def test_a_tree_turned_over_leads_from_the_inlined_function(lists, report, operations):
    tree = rows(report, "call-paths", "--bottom-up")
    inlined = [each for each in operations if each.pc == lists.pc("inlined load", "ldr")]
    assert_figures(only(tree, depth=0, function="weigh"), inlined)
    assert_figures(only(tree, depth=1, function="walk"), inlined)
    own = {lists.pc("missing load", "ldr"), lists.pc("branch", "cbn?z")}
    assert_figures(only(tree, depth=0, function="walk"), [e for e in operations if e.pc in own])


def test_any_column_can_be_the_cost(lists, report, operations):
    def hottest(source):
        text = rows(report, "source", "--function", "walk", "--source", source)
        return only(text, heat=1)

    assert hottest("spe")["line"] == lists.line("inlined load")
    assert hottest("spe:mispredicted_percent")["line"] == lists.line("branch")
    misses = hottest("spe:l1d_miss")
    assert (misses["line"], misses["self"]) == (lists.line("missing load"), misses["l1d_miss"])
    slowest = hottest("spe:total_latency_mean")
    whole = sum(each.latency for each in operations)
    assert slowest["self_percent"] == near(100 * slowest["total_latency"] / whole)
    folded = stacks(report, "--source", "spe:from_dram")
    assert {path[1:] for path in folded} == {("walk",)}
    assert sum(folded.values()) == figures(operations)["from_dram"]
    flame = rows(report, "flame-graph", "--source", "spe:l1d_miss")
    assert max(row["total"] for row in flame) == figures(operations)["l1d_miss"]
    assert not any(row["self"] for row in rows(report, "lines", "--source", "spe:exceptions"))
    wrong = pathline("report", report, "--source", "spe:misses", status=1).stderr
    assert 'no column "misses"' in wrong
    assert "l1d_miss" in wrong


def test_a_comparison_is_of_the_chosen_column_and_the_summary_is_not(report, operations):
    misses = figures(operations)["l1d_miss"]
    said = pathline("compare", report, report, "--source", "spe:l1d_miss").stdout
    assert f"from {misses} events to {misses} events" in said
    assert rows(report, "summary", "--source", "spe:l1d_miss")[0]["samples"] == len(operations)


def test_the_text_table_takes_any_columns(report):
    assert "L1D miss %" in pathline("report", report, "--view", "lines").stdout
    text = pathline("report", report, "--columns", "from_dram,function", "--sort", "from_dram")
    assert text.stdout.splitlines()[0].split() == ["From", "DRAM", "Function"]
    assert text.stdout.splitlines()[1].split()[1] == "walk"
    assert "choose one of" in pathline("report", report, "--columns", "self,x", status=2).stderr


def test_miss_rates_and_latency_chart(report, operations):
    rate = "100 * ${spe:l1d_miss} / ${spe:l1d_access}"
    mean = "${spe:total_latency} / ${samples:spe}"
    words = ["--series", rate, "--series", mean, "--bins", 4, "--to", 0.8, "--cpu", 1]
    bins = rows(report, "timeline", *words)
    for index in range(4):
        inside = [e for e in operations if e.tid == 8 and (e.time - START) // (2 * 10**8) == index]
        assert bins[index]["value"] == figures(inside)["l1d_miss_percent"]
        assert bins[4 + index]["value"] == figures(inside)["total_latency_mean"]


def test_the_memory_table_names_variables_and_tells_false_sharing(lists, report, operations):
    table = rows(report, "memory")
    assert [(row["variables"], row["sharing"]) for row in table[:2]] == [
        ("statistics", "false"),
        ("tickets", "true"),
    ]
    assert not any(row["sharing"] for row in table[2:])
    assert all(row["variables"].startswith("pool") for row in table[2:])
    top = table[0]
    assert (int(top["address"], 16), top["threads"], top["instructions"]) == (
        lists.variable("statistics"),
        2,
        2,
    )
    found = rows(report, "memory-accesses", "--node", top["node"])
    for tid, mark, name in (7, "producer's", "statistics"), (8, "consumer's", "statistics+0x8"):
        row = only(found, tid=tid)
        assert (row["line"], row["variable"]) == (lists.line(f"{mark} store"), name)
        assert row["stores"] == sum(
            each.pc == lists.pc(f"{mark} store", "str") for each in operations
        )
    assert not rows(report, "memory", "--tid", 7)[0]["sharing"]


@pytest.mark.parametrize(
    ("second_cpu", "delay", "events", "verdict"),
    [(1, 40, MISS, "false"), (0, 40, MISS, ""), (1, 10**6, MISS, ""), (1, 40, spe.RETIRED, "")],
    ids=["rivals", "on one core", "one after the other", "without misses"],
)
def test_sharing_needs_contention(lists, tmp_path, second_cpu, delay, events, verdict):
    pc, data = lists.pc("ticket", "str"), lists.variable("statistics")
    cores = [[], []]
    for time in range(START, START + 4000, 80):
        cores[0].append(Operation(pc, time, STORE, events, data=data, tid=7))
        cores[second_cpu].append(Operation(pc, time + delay, LOAD, events, data=data + 8, tid=8))
    file = lists.start()
    for cpu, core in enumerate(cores):
        file.piece(cpu, encode(core))
    assert rows(analysed(lists, file.write(tmp_path / "x.data")), "memory")[0]["sharing"] == verdict


def test_the_kernel_and_its_modules_have_functions_and_variables(lists, tmp_path):
    text, module = 0xFFFF_8000_1000_0000, 0xFFFF_8000_0900_0000
    kallsyms = tmp_path / "kallsyms"
    kallsyms.write_text(
        f"{text:x} T _text\n{text + 0x100:x} T tick\n{text + 0x200:x} T _etext\n"
        f"{text + 0x1000:x} D jiffies\n{text + 0x1008:x} D _end\n"
        f"{module:x} t spin\t[motor]\n{module + 0x800:x} b turns\t[motor]\n"
    )
    file = lists.start()
    file.map("[kernel.kallsyms]_text", text, 1 << 16, text, ANYONE)
    file.map("[motor]", module, 1 << 12, 0, ANYONE)
    tick = Operation(text + 0x104, START, LOAD, MISS, data=text + 0x1000, tid=7)
    spin = Operation(module + 8, START, STORE, data=module + 0x808, tid=8)
    file.piece(0, encode([tick, tick, spin]))
    report = analysed(lists, file.write(tmp_path / "x.data"), "--kallsyms", kallsyms)
    found = [(row["function"], row["l1d_miss"]) for row in rows(report, "functions")]
    assert found == [("tick", 2), ("spin", 0)]
    found = [(row["variables"], row["process"]) for row in rows(report, "memory")]
    assert found == [("jiffies", "[kernel]"), ("turns", "[kernel]")]


def test_hot_lines_are_found_exactly_among_more_than_can_be_counted(lists, tmp_path):
    pc = spe.packet(0xB0, lists.pc("missing load", "ldr")) + spe.packet(0x64, 7) + b"\xb2"
    addresses = [(1 << 40) + 64 * n for n in range(600_000)]
    addresses += [4096 * n for n in range(1, 21) for _ in range(20 + n)]
    random.Random(7).shuffle(addresses)
    file = lists.start()
    file.piece(0, b"".join(pc + address.to_bytes(8, "little") + b"\1" for address in addresses))
    table = rows(analysed(lists, file.write(tmp_path / "x.data")), "memory")
    found = [(int(row["address"], 16), row["samples"]) for row in table[:20]]
    assert found == [(4096 * n, 20 + n) for n in range(20, 0, -1)]


def test_other_recordings_have_no_memory_table(tmp_path):
    data = spe.PerfFile().write(tmp_path / "perf.data")
    assert "-e spe" in pathline("report", data, "--view", "memory", status=1).stderr
