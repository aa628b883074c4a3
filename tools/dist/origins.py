"""Tells which Debian package a file of the build machine came from, and under what terms."""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from dist.help_text import output_of

FIELDS = "${Package}\t${source:Package}\t${source:Version}\t${Built-Using}\n"
# Debian's cross compilers repackage these, and name the real source only in Built-Using.
REPACKAGED = {"libc6-dev-": "glibc", "libgcc-": "gcc-[0-9]+"}


@dataclass(frozen=True, order=True)
class Origin:
    """A source package."""

    name: str
    version: str
    terms: Path
    is_debian: bool = True


@dataclass(frozen=True)
class Packages:
    """Those of this machine, or those that tools/fetch_foreign.sh unpacked into `root`."""

    root: Path = Path("/")

    def query(self, *words: str) -> str:
        database = [] if self.root == Path("/") else [f"--admindir={self.root}/.dpkg"]
        command = ["dpkg-query", *database, *words]
        return subprocess.run(command, check=False, capture_output=True, text=True).stdout

    def library(self, triplet: str, name: str) -> Path:
        for folder in ("usr/lib", "lib"):
            if (path := self.root / folder / triplet / name).exists():
                return path
        sys.exit(f"{name} is not among the {triplet} libraries of {self.root}")

    def origins(self, files: list[Path]) -> set[Origin]:
        names = [str("/" / file.resolve().relative_to(self.root.resolve())) for file in files]
        # dpkg knows a file under only one of /lib and /usr/lib, though they are one folder.
        spellings = {name: (name, name.removeprefix("/usr")) for name in names}
        answer = self.query("--search", *(each for both in spellings.values() for each in both))
        owners = {path: owner for owner, path in re.findall(r"^(\S+): (/.*)", answer, re.M)}
        packages = set()
        for name, (long, short) in spellings.items():
            owner = owners.get(long) or owners.get(short)
            if not owner:
                sys.exit(f"{name} is from no Debian package, so its licence is not known")
            packages.add(owner)
        lines = self.query("--show", f"--showformat={FIELDS}", *packages).splitlines()
        return {self.origin(*line.split("\t")) for line in lines}

    def origin(self, package: str, source: str, version: str, built_using: str) -> Origin:
        for prefix, real_source in REPACKAGED.items():
            found = re.search(rf"({real_source}) \(= (.*?)\)", built_using)
            if package.startswith(prefix) and found:
                source, version = found[1], found[2]
        terms = self.root / "usr/share/doc" / package / "copyright"
        if not terms.exists():
            sys.exit(f"{terms} is missing. Reinstall {package} with its documentation.")
        return Origin(source, version, terms.resolve())


def needed_by(elf: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.*)\]", output_of("readelf", "--dynamic", elf))
