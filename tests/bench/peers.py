"""The other tools that turn a recording into stacks, inlined frames and lines."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from collections import Counter
from pathlib import Path
from typing import Any

from measuring import BUILD, Cost, cost_in, measure, timed

SAMPLY = BUILD / "bench" / "samply" / "bin" / "samply"
Address = tuple[int, int]  # a library's index in the profile, and an offset in it


def perfparser(recording: Path) -> Cost:
    program = next(Path("/usr/lib").glob("*/libexec/hotspot-perfparser"))
    return measure([program, "--input", recording, "--output", os.devnull])


class Samply:
    """samply works in two steps: `import` unwinds, and `load` serves symbols to its browser page.

    The page is left out of the cost, as are the server's start and this script's work.
    """

    def __init__(self, recording: Path) -> None:
        self.profile = recording.with_suffix(".json")
        self.importing: list[str | Path] = [SAMPLY, "import", recording, "-s", "-o", self.profile]
        self.libraries: list[Any] = []
        self.addresses: list[Address] = []
        self.leaves: Counter[Address | None] = Counter()
        self.answer = b""
        measure(self.importing)
        self._read_profile()

    def _read_profile(self) -> None:
        profile = json.loads(self.profile.read_text())
        self.libraries = profile["libs"]
        sampled: set[Address | None] = set()
        for thread in profile["threads"]:
            frames, libraries = thread["frameTable"], thread["resourceTable"]["lib"]
            resources = [thread["funcTable"]["resource"][function] for function in frames["func"]]
            places = [
                (libraries[resource], address) if resource >= 0 and address >= 0 else None
                for resource, address in zip(resources, frames["address"], strict=True)
            ]
            sampled.update(places)
            leaf_frames = thread["stackTable"]["frame"]
            self.leaves.update(
                None if stack is None else places[leaf_frames[stack]]
                for stack in thread["samples"]["stack"]
            )
        self.addresses = sorted(place for place in sampled if place)

    def _symbolize(self) -> Cost:
        """Asks for every address of every sampled image, in one request."""
        images = [[library["debugName"], library["breakpadId"]] for library in self.libraries]
        request = json.dumps({"memoryMap": images, "stacks": [self.addresses]}).encode()
        figures = self.profile.with_suffix(".figures")
        words = timed([SAMPLY, "load", "-n", "--address", "127.0.0.1", self.profile], figures)
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(words, text=True, start_new_session=True, **pipes) as server:
            try:
                found = (re.search(r"symbolServer=(\S+)", line) for line in server.stdout or ())
                address = urllib.parse.unquote(next(filter(None, found))[1])
                if not address.startswith("http://127.0.0.1:"):
                    sys.exit(f"samply serves at {address}, which is not loopback")
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                start = time.perf_counter()
                self.answer = opener.open(f"{address}/symbolicate/v5", request).read()
                wall = time.perf_counter() - start
            finally:
                os.killpg(server.pid, signal.SIGINT)
        return cost_in(figures, wall)

    def run(self) -> Cost:
        return measure(self.importing).then(self._symbolize())

    def self_samples_by_line(self, image: str) -> Counter[tuple[str, int]]:
        """After a run: the innermost line of each sample in `image`."""
        frames = json.loads(self.answer)["results"][0]["stacks"][0]
        lines: Counter[tuple[str, int]] = Counter()
        for address, frame in zip(self.addresses, frames, strict=True):
            innermost = frame.get("inlines", [frame])[0]
            if self.libraries[address[0]]["name"] == image and "line" in innermost:
                lines[Path(innermost.get("file", "")).name, innermost["line"]] += self.leaves[
                    address
                ]
        return +lines
