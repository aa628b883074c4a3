"""Every writer on a real file system, with each amount of room and of inodes that is too little."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest
from support.capture import AGENT, END, chunks, kinds, listening, running, self_counts, summary
from support.report_file import without_timings
from support.survival import contents, leaving_no_process, samples_by_chunk, some
from support.tool import PATHLINE, pathline, run

PAGE = os.sysconf("SC_PAGESIZE")
DISK_BYTES, DISK_INODES = 24 << 20, 32
FULL = "No space left on device"


class Disk:
    """A tmpfs in a mount namespace of its own. Commands see it at `path`, and tests at `view`."""

    def __init__(self, path, holder):
        self.path, self.view = path, Path(f"/proc/{holder}/root{path}")
        user = [] if os.geteuid() == 0 else ["--user", "--preserve-credentials"]
        self.prefix = ["nsenter", "--target", holder, *user, "--mount"]

    def run(self, *words, **settings):
        environment = os.environ | {name: str(value) for name, value in settings.items()}
        done = run(*self.prefix, *words, status=None, env=environment)
        assert done.returncode in (0, 1), done.stderr
        return done

    def clear(self):
        for path in self.view.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    @contextlib.contextmanager
    def leaving(self, pages=None, inodes=None):
        """Takes up all the rest for the time of the block."""
        free, ballast = os.statvfs(self.view), [self.view / "ballast"]
        with ballast[0].open("wb") as file:
            if pages is not None:
                os.posix_fallocate(file.fileno(), 0, (free.f_bavail - pages) * PAGE)
        while inodes is not None and os.statvfs(self.view).f_favail > inodes:
            ballast.append(self.view / f"ballast-{len(ballast)}")
            ballast[-1].touch()
        yield
        for path in ballast:
            path.unlink()


@pytest.fixture
def disk(tmp_path):
    path = tmp_path / "disk"
    path.mkdir()
    mount = f'mount -t tmpfs -o size={DISK_BYTES},nr_inodes={DISK_INODES} none "$0" && echo; read _'
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    with running("unshare", *user, "--mount", "sh", "-c", mount, path) as holder:
        if not holder.stdout.readline():
            pytest.skip(f"no mount namespace: {holder.stderr.read()}")
        yield Disk(path, holder.pid)


def shortages(size, inodes, count=3):
    """Each way to have too little for `size` bytes in that many files and folders."""
    pages = [0, *some(range(1, -(-size // PAGE)), count, 300)]
    return [{"pages": n} for n in pages] + [{"inodes": n} for n in range(inodes)]


def assert_refused(done):
    assert done.returncode == 1 and FULL in done.stderr and "remedy" in done.stderr, done.stderr


@pytest.mark.parametrize("recorder", [PATHLINE, AGENT], ids=["host", "agent alone"])
def test_a_capture_keeps_all_that_fitted(disk, errand, tmp_path, recorder):
    """Its stacks do not compress, so the disk always fills before the command ends."""
    capture, kept = disk.view / "run.plc", 0
    words = ["record", "-o", disk.path / "run.plc", "--no-kernel", errand, "churn", "900000"]
    for shortage in [{"pages": n} for n in (0, 1, *some(range(2, 1500), 2, 40), 1500)]:
        with leaving_no_process(), disk.leaving(**shortage):
            done = disk.run(recorder, *words)
        assert_refused(done)
        if "is kept" not in done.stderr:
            assert contents(disk.view) == {}
            continue
        _, offset, size = chunks(capture)[-1]
        assert offset + size == (capture / "stream").stat().st_size, "no chunk is torn"
        assert not (capture / "draft").exists()
        copy = shutil.copytree(capture, tmp_path / f"{shortage['pages']}.plc")
        kept = summary(copy)["samples"]
        assert kept == sum(samples_by_chunk(copy))
        disk.clear()
    assert kept > 100


@pytest.mark.parametrize("recorder", [PATHLINE, AGENT], ids=["host", "agent alone"])
def test_a_capture_goes_without_the_copies_that_do_not_fit(disk, errand, tmp_path, recorder):
    words = ["record", "-o", disk.path / "run.plc", "--no-kernel", errand, "burn", "100"]
    for inodes in range(3):
        with disk.leaving(inodes=inodes):
            assert_refused(disk.run(recorder, *words))
        assert contents(disk.view) == {}
    too_few = some(range(16, errand.stat().st_size // PAGE), 2, 64)
    for number, shortage in enumerate([{"inodes": 3}, *({"pages": n} for n in too_few)]):
        with disk.leaving(**shortage):
            done = disk.run(recorder, *words)
        assert done.returncode == 0 and f"{FULL}; the capture goes without" in done.stderr
        copy = shutil.copytree(disk.view / "run.plc", tmp_path / f"{number}.plc")
        assert kinds(copy)[-1] == END
        assert self_counts(copy).most_common(1)[0][0] == "hot"
        disk.clear()


WRITERS = {
    "analyze": ["analyze", "{capture}", "-o"],
    **{
        form: ["export", "{capture}", "--format", form, "-o"]
        for form in ("folded", "pprof", "perfetto", "html", "svg")
    },
    "session": ["record", "-a", "--export-session"],
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_file_is_written_whole_or_not_at_all(disk, recorded, writer):
    words = [PATHLINE, *(word.format(capture=recorded) for word in WRITERS[writer])]
    words += [disk.path / "output", "--force"]
    assert disk.run(*words).returncode == 0
    old = (disk.view / "output").read_bytes()
    for before in {"output": old}, {}:
        for shortage in shortages(len(old) - 100, 1, count=1):
            with disk.leaving(**shortage):
                assert_refused(disk.run(*words))
            assert contents(disk.view) == before, shortage
        disk.clear()


def test_temporary_files(disk, recorded):
    words = [PATHLINE, "report", recorded, "--view", "source", "--function", "hot"]
    for shortage in shortages(2 * PAGE, 2):
        with disk.leaving(**shortage):
            done = disk.run(*words, TMPDIR=disk.path)
        assert_refused(done)
        assert not done.stdout and contents(disk.view) == {}


def test_a_full_cache_changes_no_report(disk, tmp_path):
    """The C library has megabytes of compressed DWARF, in libc6-dbg."""
    capture, report = tmp_path / "run.plc", tmp_path / "run.plr"
    pathline("record", "-o", capture, "--no-kernel", "--rate", "high", "seq", "2000000")
    pathline("analyze", capture, "--no-cache")
    expected = without_timings(report)
    for shortage in [*shortages(8 << 20, 3, count=2), {}]:
        with disk.leaving(**shortage):
            done = disk.run(PATHLINE, "analyze", capture, "--force", XDG_CACHE_HOME=disk.path)
        assert done.returncode == 0 and without_timings(report) == expected, shortage
    assert any(contents(disk.view).values())


def test_a_full_or_damaged_cache_of_fetched_images_changes_no_capture(disk, errand, tmp_path):
    def record_from(address, name, token):
        words = [
            "record",
            "-o",
            tmp_path / name,
            "-t",
            address,
            "--no-kernel",
            errand,
            "burn",
            "50",
        ]
        done = disk.run(PATHLINE, *words, XDG_CACHE_HOME=disk.path, PATHLINE_TOKEN=token)
        assert done.returncode == 0, done.stderr
        assert errand.read_bytes() in contents(tmp_path / name).values()

    with listening("--allow-command") as (address, environment):
        token = environment["PATHLINE_TOKEN"]
        with disk.leaving(pages=errand.stat().st_size // PAGE // 2):
            record_from(address, "full.plc", token)
        record_from(address, "first.plc", token)
        (name,) = (
            name for name, data in contents(disk.view).items() if data == errand.read_bytes()
        )
        (disk.view / name).write_bytes(errand.read_bytes().replace(b"hot\0", b"hit\0"))
        record_from(address, "second.plc", token)
        assert (disk.view / name).read_bytes() == errand.read_bytes()
