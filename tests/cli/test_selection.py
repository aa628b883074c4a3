"""Selections and data sources on a real recording, against the samples that perf script lists."""

import re
from collections import Counter, namedtuple

import pytest
from support.tool import BUILD, pathline, rows, run

Sample = namedtuple("Sample", "tid cpu time_ns weight source function")
LINE = re.compile(r"^ *(\d+) +\[(\d+)\] +(\d+)\.(\d{9}): +(\d+) +(\S+): +[0-9a-f]+ (.+)$", re.M)
TIMER, FAULTS = "cpu-clock:u", "page-faults:u"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    recording = tmp_path_factory.mktemp("selection") / "perf.data"
    options = ("-e", f"{TIMER},{FAULTS}", "-F", "2000", "--sample-cpu", "-N", "-o", recording)
    run("perf", "record", *options, BUILD / "bin" / "pathline-demo")
    fields = "tid,cpu,time,period,event,ip,sym"
    text = run("perf", "script", "--ns", "-F", fields, "-i", recording).stdout
    samples = [
        Sample(int(tid), int(cpu), int(seconds + fraction), int(weight), source, function)
        for tid, cpu, seconds, fraction, weight, source, function in LINE.findall(text)
    ]
    assert len(samples) == len(text.splitlines()) > 500
    pathline("analyze", recording, "-o", recording.with_suffix(".plr"))
    return recording.with_suffix(".plr"), samples


def own_functions(report, *words):
    found = rows(report, "functions", "--no-inline", *words)
    return [row for row in found if row["image"] == "pathline-demo" and "@" not in row["function"]]


def check(report, samples, source, *words):
    chosen = [sample for sample in samples if sample.source == source]
    counts = Counter(sample.function for sample in chosen)
    weights = Counter()
    for sample in chosen:
        weights[sample.function] += sample.weight
    summary = {row["source"]: row for row in rows(report, "summary", *words)}[source]
    assert (summary["samples"], summary["weight"]) == (len(chosen), weights.total())
    found = own_functions(report, "--source", source, *words)
    assert found
    for row in found:
        if not row["is_unresolved"]:
            name = row["function"]
            assert (row["self"], row["self_weight"]) == (counts[name], weights[name]), name


@pytest.mark.parametrize("source", [TIMER, FAULTS])
def test_each_data_source_has_its_own_samples(recorded, source):
    check(*recorded, source)


def test_threads_and_cores(recorded):
    report, samples = recorded
    timed = [sample for sample in samples if sample.source == TIMER]
    threads = {row["tid"]: row["samples"] for row in rows(report, "threads") if row["samples"]}
    assert threads == Counter(sample.tid for sample in timed)
    cores = {row["cpu"]: row["samples"] for row in rows(report, "cores") if row["samples"]}
    assert cores == Counter(sample.cpu for sample in timed)
    ((tid, cpu), _), *_ = Counter((sample.tid, sample.cpu) for sample in timed).most_common()
    chosen = [sample for sample in timed if (sample.tid, sample.cpu) == (tid, cpu)]
    check(report, chosen, TIMER, "--tid", tid, "--cpu", cpu)


def test_time_ranges_split_the_samples_in_their_order(recorded):
    report, samples = recorded
    timed = sorted(
        (sample for sample in samples if sample.source == TIMER), key=lambda s: s.time_ns
    )
    duration = rows(report, "info")[0]["duration"]
    first, second = f"{duration / 3:.6f}", f"{duration * 2 / 3:.6f}"
    before = rows(report, "summary", "--to", first)[0]["samples"]
    after = rows(report, "summary", "--from", second)[0]["samples"]
    assert before
    assert after
    check(report, timed[before:-after], TIMER, "--from", first, "--to", second)


def test_sources_side_by_side_equal_each_alone(recorded):
    report, _ = recorded

    def by_line(column, *words):
        found = rows(report, "lines", *words)
        return {(r["file"], r["line"], r["function_id"]): r[column] for r in found if r[column]}

    assert by_line(f"self:{FAULTS}", "--all-sources") == by_line("self", "--source", "page-faults")
    assert by_line("self", "--all-sources") == by_line("self")
