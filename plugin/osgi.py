"""Reads and writes the manifests of OSGi bundles."""

import re
import zipfile
from pathlib import Path

MANIFEST = "META-INF/MANIFEST.MF"
MANIFEST_LINE_BYTES = 70


def read_manifest(bundle: Path) -> dict[str, str]:
    """The main headers of a jar or a folder."""
    if bundle.is_dir():
        data = (bundle / MANIFEST).read_bytes()
    else:
        with zipfile.ZipFile(bundle) as jar:
            data = jar.read(MANIFEST)
    section = data.replace(b"\r", b"").replace(b"\n ", b"").split(b"\n\n")[0].decode()
    return dict(line.split(": ", 1) for line in section.splitlines() if ": " in line)


def format_manifest(headers: dict[str, str]) -> bytes:
    lines = []
    for name, value in {"Manifest-Version": "1.0", **headers}.items():
        line = f"{name}: {value}".encode()
        starts = range(0, len(line), MANIFEST_LINE_BYTES)
        lines.append(b"\r\n ".join(line[at : at + MANIFEST_LINE_BYTES] for at in starts))
    return b"\r\n".join([*lines, b"", b""])


def names_in(header: str) -> list[str]:
    """The names of a header's clauses, without their attributes."""
    clauses = re.findall(r'(?:[^,"]|"[^"]*")+', header)
    return [clause.split(";")[0].strip() for clause in clauses]


def identify(bundle: Path) -> tuple[str, str]:
    """The symbolic name, and the version with at least three parts."""
    headers = read_manifest(bundle)
    version = headers["Bundle-Version"].strip()
    return names_in(headers["Bundle-SymbolicName"])[0], version + ".0" * (2 - version.count("."))
