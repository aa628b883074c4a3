"""Records annotated programs in a network namespace, where no other test's agent can be found."""

import contextlib
import os
import signal
import sys

import pytest

from support import streamline_annotations
from support.capture import STARTED, finish, kinds, running, wait_until
from support.tool import PATHLINE, ROOT, WORKLOADS, rows, run

SOURCES = WORKLOADS / "annotate"
INCLUDE = f"-I{ROOT / 'native' / 'include'}"
ANNOTATED_FLAGS = ["-O2", "-g", "-D_GNU_SOURCE", "-pthread", INCLUDE, SOURCES / "annotated.c"]
SPEAKER = [sys.executable, "-S", streamline_annotations.__file__]
QUIET = ["--rate", "none", "--keep-images", "none"]


def build_annotated(folder):
    program = folder / "annotated"
    run("gcc", "-o", program, *ANNOTATED_FLAGS)
    return program


class Island:
    """Runs programs in one network namespace."""

    def __init__(self, prefix):
        self.prefix = prefix

    def record(self, output, *words, **options):
        return run(*self.prefix, PATHLINE, "record", "-o", output, *words, **options)

    def speak(self, output, *lines):
        """Records the stand-in for a program with Streamline's library."""
        return self.record(output, *QUIET, "--", *SPEAKER, input="\n".join(lines))

    @contextlib.contextmanager
    def program(self, *words):
        """One that has said it is ready."""
        with running(*self.prefix, *words) as process:
            assert process.stdout.readline() == "ready\n", process.stderr.read()
            yield process

    @contextlib.contextmanager
    def recording(self, output, *words):
        with running(*self.prefix, PATHLINE, "record", "-o", output, *QUIET, *words) as process:
            wait_until(lambda: STARTED in kinds(output) or process.poll() is not None)
            assert STARTED in kinds(output), process.stderr.read()
            yield process


@contextlib.contextmanager
def island():
    is_root = os.geteuid() == 0
    own_user = [] if is_root else ["--map-current-user"]
    with running("unshare", *own_user, "--net", "sh", "-c", "echo; read _") as holder:
        if not holder.stdout.readline():
            pytest.skip(f"no network namespace: {holder.stderr.read()}")
        same_user = [] if is_root else ["--user", "--preserve-credentials"]
        yield Island(["nsenter", "--target", holder.pid, *same_user, "--net"])


def tell(program, line):
    """Gives a program one line, and returns its answer."""
    program.stdin.write(f"{line}\n")
    program.stdin.flush()
    answer = program.stdout.readline()
    assert answer, program.stderr.read()
    return answer.strip()


def stop(recorder):
    recorder.send_signal(signal.SIGINT)
    return finish(recorder)


def texts(capture, *words):
    return [row["text"] for row in rows(capture, "log", *words)]
