"""Writes the third-party notices of an artefact, from what is really in it."""

import re
import textwrap
from collections import defaultdict
from pathlib import Path

from dist.origins import Origin

FILE_NAME = "THIRD-PARTY-NOTICES.txt"
COMMON_LICENSES = Path("/usr/share/common-licenses")
WIDTH = 80
# Each work in an artefact, and how it is there.
Uses = set[tuple[Origin, str]]

PREFACE = """\
Pathline is licensed under the Apache License 2.0. This package also holds the
works below, which keep their own licences. Their terms follow the list. Those
cover each whole source package, and so also files that are not in this one.

Source. "Debian source NAME=VERSION" is what `apt-get source NAME=VERSION`
fetches; Debian's snapshot archive keeps every version. Pathline changes the
code of none of these works.

Using your own version of a library. A shared library is a file beside the
`pathline` program: replace it, or delete it to use the system's. For one that
is linked in, such as the GNU C Library in the agents, install your version and
run `./dev package` in Pathline's source, which whoever gave you this package
must make available to you. Nothing in Pathline's licence limits changing these
libraries, or reverse engineering to debug such changes.
"""


def heading(text: str) -> str:
    return f"\n{'=' * WIDTH}\n{textwrap.fill(text, WIDTH)}\n{'=' * WIDTH}\n\n"


def title(origin: Origin) -> str:
    if origin.is_debian:
        return f"Debian source {origin.name}={origin.version}"
    return f"{origin.name} {origin.version}"


def common_licenses(texts: list[str]) -> list[Path]:
    """Debian's terms refer to these, which only a Debian machine has."""
    names = {name for text in texts for name in re.findall(r"common-licenses/([\w.-]*\w)", text)}
    files = (COMMON_LICENSES / name for name in names | {"Apache-2.0"})
    return sorted({file.resolve() for file in files if file.is_file()})


def compose(uses: Uses, with_common_licenses: bool = True) -> str:
    ways = defaultdict(set)
    holders = defaultdict(set)
    for origin, way in sorted(uses):
        ways[title(origin)].add(way)
        holders[origin.terms.read_text(encoding="utf-8", errors="replace")].add(origin.name)
    parts = [PREFACE]
    for work, its_ways in ways.items():
        parts += [f"\n{work}\n", *(f"    {way}\n" for way in sorted(its_ways))]
    for terms, names in holders.items():
        parts += [heading(f"Terms of {', '.join(sorted(names))}"), terms]
    for file in common_licenses(list(holders)) if with_common_licenses else []:
        parts += [heading(str(file)), file.read_text(encoding="utf-8")]
    return "".join(parts)
