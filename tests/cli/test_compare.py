"""pathline compare, on made-up runs of real builds. `./dev bench gate` tries it on real runs."""

import json
import random
from xml.etree import ElementTree

import pytest
from support.made_runs import SLOWER, SOURCE, USUAL, Build, hostile_report, line_of
from support.terminal import on_terminal
from support.tool import WORKLOADS, pathline, rows, run


def compared(view, *words):
    return json.loads(pathline("compare", *words, "--view", view, "--format", "json").stdout)[
        "rows"
    ]


def scaled(samples, factor):
    return {mark: round(count * factor) for mark, count in samples.items()}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return Build(tmp_path_factory.mktemp("editor"))


@pytest.fixture(scope="module")
def pair(build):
    folder = build.program.parent
    return build.report(folder / "usual.plr", USUAL), build.report(folder / "slower.plr", SLOWER)


def test_a_slower_function_comes_first_and_fails_the_gate(pair):
    first, *others = compared("functions", *pair)
    assert (first["function"], first["self_verdict"]) == ("parse", "more")
    figures = ("before", "after", "difference", "change_percent", "before_percent", "after_percent")
    assert [first[f"self_{name}"] for name in figures] == [1, 1.3, 0.3, 30, 50, 56.5217]
    assert {row["self_verdict"] for row in others} == {"noise"}
    *_, total, verdict, culprit = pathline(
        "compare", *pair, "--fail-above", 5, status=3
    ).stdout.splitlines()
    assert total == "CPU time rose by 15.0% (±6.5), from 2.00 s to 2.30 s."
    assert verdict.startswith("Regression")
    assert culprit == "  parse: +300 ms, from 1.00 s to 1.30 s"


def test_the_gate_passes_what_is_smaller_faster_or_within_noise(build, pair, tmp_path):
    pathline("compare", *pair)
    pathline("compare", *pair, "--fail-above", "15%")
    pathline("compare", *reversed(pair), "--fail-above", 0)
    short = [build.record(tmp_path / f"{n}", scaled(s, 0.1)) for n, s in enumerate((USUAL, SLOWER))]
    assert "record for longer" in pathline("compare", *short, "--fail-above", 5).stdout


def test_the_gate_is_about_the_whole_whatever_is_shown(pair):
    words = ("--fail-above", 5, "--by-share", "--filter", "paint", "--format", "json")
    done = pathline("compare", *pair, *words, status=3)
    assert [row["function"] for row in json.loads(done.stdout)["rows"]] == ["paint"]
    assert "parse: +300 ms" in done.stderr


def test_unchanged_pairs_pass_and_slower_ones_fail_under_sampling_noise(build, tmp_path):
    dice = random.Random(1)

    def noisy(name, samples):
        drawn = {mark: round(dice.gauss(count, count**0.5)) for mark, count in samples.items()}
        return build.record(tmp_path / name, drawn)

    def gate(samples):
        runs = noisy("base", USUAL), noisy("new", samples)
        return pathline("compare", *runs, "--fail-above", 5, status=None).returncode

    assert [gate(USUAL) for _ in range(20)].count(0) >= 19
    assert [gate(SLOWER) for _ in range(5)] == [3] * 5


def test_several_runs_allow_for_their_spread(build, tmp_path):
    def runs(name, samples, *speeds):
        return [build.report(tmp_path / f"{name}{s}.plr", scaled(samples, s)) for s in speeds]

    base, new = runs("a", USUAL, 0.9, 1.2, 1), runs("b", USUAL, 1.25, 0.95, 1.15)
    pathline("compare", base[0], new[0], "--fail-above", 5, status=3)
    pathline("compare", "--base", *base, "--new", *new, "--fail-above", 5)
    [summary] = compared("summary", "--new", new[0], "--base", *base, "--new", *new[1:])
    assert (summary["before_runs"], summary["after_runs"], summary["verdict"]) == (3, 3, "noise")
    assert summary["before_spread"] == pytest.approx(0.3055, abs=1e-4)
    steady = ["--base", *runs("c", USUAL, 0.99, 1, 1.01), "--new", *runs("d", SLOWER, 0.99, 1.01)]
    assert "parse" in pathline("compare", *steady, "--fail-above", 5, status=3).stdout


def test_code_is_matched_across_an_edit_a_rebuild_and_new_inlining(pair, tmp_path):
    edited = "/* Two new\n * lines. */\n" + SOURCE.replace(
        "    state += 1; /* scan */\n    state *= 3;",
        "    state = 4;\n    state += 1; /* scan */\n    state = 6;\n    state *= 11;",
    )
    rebuilt = Build(tmp_path / "elsewhere", "-DINLINED", source=edited, name="editor-2")
    after = rebuilt.report(tmp_path / "after.plr", USUAL | {"scan": 1100})
    assert any(row["is_inlined"] for row in rows(after, "functions"))
    functions = {
        row["function"]: row["total_difference"] for row in compared("functions", pair[0], after)
    }
    assert functions == {"parse": 0.3, "main": 0.3, "layout": 0, "measure": 0, "paint": 0}
    paths = [(row["depth"], row["function"]) for row in compared("call-paths", pair[0], after)]
    assert paths == [(0, "main"), (1, "parse"), (1, "layout"), (2, "measure"), (1, "paint")]
    lines = {
        (r["line_before"], r["line"]): r["self_difference"]
        for r in compared("lines", pair[0], after)
    }
    assert lines == {(line_of(m), line_of(m, edited)): 0.3 * (m == "scan") for m in USUAL}


def test_each_side_keeps_its_own_selection(pair):
    words = (pair[0], pair[0], "--to", 1.5, "--base-to", 0.5, "--new-from", 0.5)
    [summary] = compared("summary", *words)
    assert (summary["before"], summary["after"]) == pytest.approx((0.5, 1), abs=0.002)
    assert "no samples" in pathline("compare", *pair, "--new-tid", 99, status=1).stderr


def test_other_events_and_wrong_usage_are_refused(build, pair, tmp_path):
    faults = build.record(tmp_path / "faults", USUAL, event=(1, 2))
    done = pathline("compare", pair[0], faults, "--fail-above", 5, status=1)
    assert "page-faults, which cannot be compared" in done.stderr
    assert not done.stdout
    pathline("compare", pair[0], tmp_path / "missing", status=1)
    for words in [
        [pair[0]],
        [*pair, pair[0]],
        ["--base", *pair],
        [pair[0], "--new", pair[1]],
        [*pair, "--fail-above", "-1"],
        [*pair, "--fail-above", "nan"],
        [*pair, "--view", "lines", "--format", "svg"],
    ]:
        pathline("compare", *words, status=2)


def test_names_stay_text(tmp_path):
    runs = hostile_report(tmp_path / "a"), hostile_report(tmp_path / "b", USUAL | {"fill": 900})
    shown = "".join(on_terminal("compare", *runs, "--fail-above", "5", columns=200, status=3))
    assert "a;b 7 c\\x1b[2J" in shown
    assert not {"\x1b", "\x9b", "\u202e"} & set(shown)
    picture = ElementTree.fromstring(pathline("compare", *runs, "--format", "svg").stdout)
    assert "+500 ms" in picture.itertext()
    assert not [each for each in picture.iter() if each.tag.endswith(("script", "img"))]


def test_real_runs(tmp_path):
    """Five times the work, which no load on the machine can hide."""
    for name, percent in ("old", 100), ("new", 500):
        source = WORKLOADS / "compare" / "stages.c"
        run("gcc", "-O2", "-g", f"-DFILTER_PERCENT={percent}", source, "-o", tmp_path / name)
        words = ("-e", "page-faults", "--", tmp_path / name, 1500)
        pathline("record", "-o", tmp_path / f"{name}.plc", *words)
    runs = tmp_path / "old.plc", tmp_path / "new.plc"
    done = pathline("compare", *runs, "--fail-above", 5, "--format", "json", status=3)
    assert json.loads(done.stdout)["rows"][0]["function"] == "filter"
    [faults] = compared("counters", *runs)
    assert [faults["before"], faults["after"]] == pytest.approx(
        [rows(r, "counters")[0]["sum"] for r in runs]
    )
