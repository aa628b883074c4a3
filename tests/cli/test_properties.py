"""What must hold for any recording, tried on made-up ones from fixed seeds: the views agree on
their totals, parts add up to the whole, and no way of cutting the stream changes the report."""

import itertools
import random
import shutil
import struct
from collections import Counter, namedtuple

import pytest
from support import made_capture as made
from support.made_capture import START_NS, MadeCapture, sealed, zstd
from support.perf_file import CHAIN_USER, PerfFile, framed, words
from support.programs import build, symbols
from support.report_file import without_timings
from support.streamline_annotations import message
from support.tool import pathline, rows, stacks

SEEDS = range(4)
BIAS, BARE = 0x400000, 0x900000
THREADS = [(10, 10), (10, 11), (10, 12), (20, 20), (20, 21)]
CORES, DURATION_NS, SAMPLES = 3, 50_000_000, 1500
SAMPLE, SWITCH, COMPRESSED = 9, 14, 81
Sample = namedtuple("Sample", "time pid tid cpu weight")
Reading = namedtuple("Reading", "time value")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("program") / "plain", "plain.c")


class Story:
    """Random stacks with recursion, inlining and nameless code, on random threads and cores.

    Times count from the start, are whole microseconds, and differ from each other.
    """

    def __init__(self, seed, program):
        self.program = program
        self.chance = chance = random.Random(seed)
        self.times = iter(chance.sample(range(1000, DURATION_NS, 1000), 3 * SAMPLES))
        functions = [place for place in symbols(program).values() if place[1]]
        places = [BIAS + start + chance.randrange(size) for start, size, *_ in functions * 4]
        self.places = [*places, BARE + 8, 0x50]
        self.events, self.samples, self.readings = [], [], []
        for _ in range(SAMPLES):
            self.add_sample()
        for pid, tid in THREADS:
            for number, time in enumerate(sorted(itertools.islice(self.times, 40))):
                trailer = struct.pack("<IIQQQ", pid, tid, START_NS + time, tid % CORES, 1)
                self.events.append((time, framed(SWITCH, trailer, number % 2 << 13)))
        for time in sorted(itertools.islice(self.times, 100)):
            self.readings.append(Reading(time, chance.randrange(1000)))
        self.events.sort()

    def add_sample(self):
        chance = self.chance
        weight = chance.randrange(1, 10**6)
        sample = Sample(next(self.times), *chance.choice(THREADS), chance.randrange(CORES), weight)
        chain = [CHAIN_USER, *chance.choices(self.places, k=chance.randrange(1, 9))]
        body = words([1, chain[1]]) + words([sample.pid, sample.tid], "I")
        body += words([START_NS + sample.time, sample.cpu, weight, len(chain), *chain])
        self.samples.append(sample)
        self.events.append((sample.time, framed(SAMPLE, body, 2)))

    def begin(self, kind):
        file = kind(chains=True)
        for pid in (10, 20):
            file.name(pid, f"app{pid}", time=START_NS)
            file.load(self.program, BIAS, pid=pid, time=START_NS)
            file.map("/opt/libbare.so", BARE, 0x1000, pid=pid, time=START_NS)
        file.now = START_NS + DURATION_NS
        return file

    def cut(self, items, most):
        ends = sorted(self.chance.sample(range(1, len(items)), self.chance.randrange(most)))
        return [items[a:b] for a, b in itertools.pairwise([0, *ends, len(items)])]

    def annotations(self):
        """Spans that leave gaps between them."""
        times = range(START_NS + 500, START_NS + DURATION_NS, DURATION_NS // 20)
        spans = (message(1, t, 0, "" if n % 2 else f"frame {n}") for n, t in enumerate(times))
        return b"ANNOTATE 5\n" + struct.pack("<IIB", 10, 10, 0) + b"".join(spans)

    def write_capture(self, path, most_chunks=1):
        """With several chunks, records also come late, as those of another core's buffer do."""
        capture = self.begin(MadeCapture)
        capture.describe_counter("work")
        start, events = capture.records, list(self.events)
        capture.records = []
        for reading in self.readings:
            capture.reading(0, reading.value, time=START_NS + reading.time)
            events.append((reading.time, capture.records.pop()))
        for piece in self.cut(self.annotations(), most_chunks):
            capture.annotate(piece, pid=10)
        capture.now = START_NS + DURATION_NS
        lateness = 0 if most_chunks == 1 else self.chance.choice([10**4, 10**6, 10**8])
        events.sort(key=lambda event: event[0] + self.chance.randint(0, lateness))
        groups = [(0, start), *((0, [record]) for record in capture.records)]
        parts = self.cut(events, most_chunks)
        for index, part in enumerate(parts):
            later = [time for rest in parts[index + 1 :] for time, _ in rest]
            promise = START_NS + min(later, default=0) if self.chance.randrange(4) else 0
            groups.append((promise, [record for _, record in part]))
        return capture.write(path, [self.seal(*chunk) for chunk in capture.chunks(groups)])

    def seal(self, kind, body):
        is_packed = kind == made.RECORDS and not self.chance.randrange(4)
        return sealed(kind, zstd(body), 1, len(body)) if is_packed else sealed(kind, body)

    def write_perf_data(self, path, form):
        file = self.begin(PerfFile)
        for part in self.cut(self.events, 1 if form == "plain" else 30):
            file.records += [record for _, record in part]
            file.end_round()
        if form == "compressed":
            packed = zstd(b"".join(file.records))
            size = self.chance.randrange(1, 3000)
            pieces = (packed[at : at + size] for at in range(0, len(packed), size))
            file.records = [framed(COMPRESSED, piece) for piece in pieces]
        path.write_bytes(file.piped() if form == "piped" else file.seekable())
        return path

    def analyse(self, recording):
        pathline("analyze", recording, "--force", "--image", self.program)
        return recording.with_suffix(".plr")


@pytest.fixture(params=SEEDS)
def story(request, program):
    return Story(request.param, program)


@pytest.fixture
def report(story, tmp_path):
    return story.analyse(story.write_capture(tmp_path / "story.plc"))


def seconds(time_ns):
    return f"{time_ns / 10**9:.9f}"


def between(start, end):
    return ["--from", seconds(start), "--to", seconds(end)]


def total(found, cost):
    return sum(row[cost] for row in found), sum(row[f"{cost}_weight"] for row in found)


def total_of(samples):
    return len(samples), sum(sample.weight for sample in samples)


def selections(story):
    """Options, and the samples that they choose."""
    chance = story.chance
    start, end = sorted(sample.time for sample in chance.sample(story.samples, 2))
    pid, tid = chance.choice(THREADS)
    cpu = chance.randrange(CORES)
    yield [], story.samples
    yield (
        [*between(start, end), "--pid", pid],
        [s for s in story.samples if start <= s.time < end and s.pid == pid],
    )
    yield (
        ["--tid", tid, "--cpu", cpu, "--no-inline"],
        [s for s in story.samples if (s.tid, s.cpu) == (tid, cpu)],
    )


def test_totals_agree_across_views(story, report):
    for options, chosen in selections(story):
        expected = total_of(chosen)
        (summary,) = rows(report, "summary", *options)
        assert (summary["samples"], summary["weight"]) == expected
        functions, tree = rows(report, "functions", *options), rows(report, "call-paths", *options)
        assert total(functions, "self") == expected
        assert sum(row["self_percent"] for row in functions) == pytest.approx(100, abs=0.01)
        assert total(rows(report, "images", *options), "samples") == expected
        assert total([row for row in tree if row["kind"] == "process"], "total") == expected
        assert total([row for row in tree if row["kind"] == "function"], "self") == expected
        assert total(rows(report, "flame-graph", *options)[:1], "total") == expected
        inverted = rows(report, "call-paths", "--bottom-up", "--depth", 1, *options)
        assert total(inverted, "self") == expected
        folded = stacks(report, *options)
        assert folded and sum(folded.values()) == len(chosen)

        for name in {row["function"] for row in functions if not row["is_unresolved"]}:
            (row,) = (row for row in functions if row["function"] == name)
            assert row["self"] == sum(n for stack, n in folded.items() if stack[-1] == name)
            assert row["total"] == sum(n for stack, n in folded.items() if name in stack[1:])
        below = Counter()
        for row in tree:
            below[row["parent"]] += row["total"]
        assert all(row["total"] == row["self"] + below[row["node"]] for row in tree)


def test_threads_and_cores_add_up(story, report):
    for view, key in ("threads", "tid"), ("cores", "cpu"):
        found = {row[key]: row["samples"] for row in rows(report, view) if row["samples"]}
        assert found == Counter(getattr(sample, key) for sample in story.samples)
    whole = Counter(stacks(report))
    assert sum((Counter(stacks(report, "--tid", tid)) for _, tid in THREADS), Counter()) == whole
    assert sum((Counter(stacks(report, "--cpu", cpu)) for cpu in range(CORES)), Counter()) == whole


def test_ranges_add_up(story, report):
    """The cuts fall exactly on events, each of which must land in just one range."""
    chosen = story.chance.sample(story.samples, 3) + story.chance.sample(story.readings, 2)
    edges = [0, *sorted(event.time for event in chosen), DURATION_NS + 1]
    summed = Counter()
    for start, end in itertools.pairwise(edges):
        part = Counter(stacks(report, *between(start, end)))
        assert part.total() == sum(start <= sample.time < end for sample in story.samples)
        summed += part
        (counter,) = rows(report, "counters", *between(start, end))
        values = [reading.value for reading in story.readings if start <= reading.time < end]
        assert (counter["readings"], counter["sum"] or 0) == (len(values), sum(values))
    assert summed == Counter(stacks(report))


def test_spans_select_what_their_ranges_do(story, report):
    ranges = rows(report, "ranges", "--span", "frame #")
    assert len(ranges) == 10
    inside = [
        sample
        for sample in story.samples
        if any(0 <= sample.time / 10**9 - row["time"] < row["duration"] for row in ranges)
    ]
    assert total(rows(report, "functions", "--span", "frame #"), "self") == total_of(inside)


def test_bins_add_up(story, report):
    for bins in (1, story.chance.randrange(2, 50), story.chance.randrange(50, 2000)):
        found = rows(report, "timeline", "--series=samples:timer", "--series=work", "--bins", bins)
        sums = Counter()
        for row in found:
            sums[row["series"]] += row["value"] or 0
        assert sums["samples:timer"] == pytest.approx(SAMPLES, rel=1e-4)
        assert sums["work"] == pytest.approx(sum(r.value for r in story.readings), rel=1e-4)


def test_any_chunking_gives_the_same_report(story, report):
    expected = without_timings(report)
    capture = report.with_suffix(".plc")
    for most_chunks in (3, 20, 60):
        shutil.rmtree(capture)
        assert without_timings(story.analyse(story.write_capture(capture, most_chunks))) == expected


def test_any_form_of_perf_data_gives_the_same_report(story, tmp_path):
    reports = [
        without_timings(story.analyse(story.write_perf_data(tmp_path / "perf.data", form)))
        for form in ("plain", "in rounds", "piped", "compressed")
    ]
    assert reports == reports[:1] * 4
