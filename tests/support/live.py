"""A capture that grows as the test says, and a look at the report that follows it."""

import fcntl
import json
import shutil

from support.capture import END, RECORDS, chunks
from support.tool import pathline

FILE = 8


def samples_so_far(report, function):
    done = pathline("report", report, "--format", "json", status=None)
    found = json.loads(done.stdout)["rows"] if done.returncode == 0 else []
    return sum(row["self"] for row in found if row["function"] == function)


class Replay:
    """Writes a finished capture again, holding the recorder's lock, with its files last."""

    def __init__(self, original, copy):
        self.original = original
        self.copy = copy
        data = (original / "stream").read_bytes()
        parts = [(kind, data[offset : offset + size]) for kind, offset, size in chunks(original)]
        self.early = b"".join(part for kind, part in parts if kind not in (FILE, END))
        self.late = b"".join(part for kind, part in parts if kind in (FILE, END))
        assert [kind for kind, _ in parts].count(RECORDS) > 2
        (copy / "files").mkdir(parents=True)
        self.stream = (copy / "stream").open("wb", buffering=0)
        fcntl.flock(self.stream, fcntl.LOCK_EX)

    def write_samples(self):
        for offset in range(0, len(self.early), 997):
            self.stream.write(self.early[offset : offset + 997])

    def write_files_and_end(self):
        shutil.copytree(self.original / "files", self.copy / "files", dirs_exist_ok=True)
        self.stream.write(self.late)
        self.stream.close()
