"""Builds one PDE project into a jar, as its manifest and build.properties describe it."""

import argparse
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import osgi

JAVAC_OPTIONS = [
    *("--release", "17", "-encoding", "UTF-8", "-g", "-proc:none", "-Werror"),
    # Eclipse's own jars name files and annotations that only its own build has.
    "-Xlint:all,-path,-classfile",
    *("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"),
]


def read_list(project: Path, key: str) -> list[str]:
    text = (project / "build.properties").read_text().replace("\\\n", "")
    for line in text.splitlines():
        name, _, value = line.partition("=")
        if name.strip() == key:
            return [item.strip() for item in value.split(",")]
    return []


def class_path(project: Path, candidates: list[Path]) -> list[Path]:
    """Only what the project requires, so that using an undeclared bundle fails to compile."""
    available = {osgi.identify(jar)[0]: jar for jar in candidates}
    required: list[Path] = [project]
    for bundle in required:
        for name in osgi.names_in(osgi.read_manifest(bundle).get("Require-Bundle", "")):
            if name in available and available[name] not in required:
                required.append(available[name])
    return required[1:]


def files_below(root: Path, part: str) -> dict[str, Path]:
    paths = sorted((root / part).rglob("*")) if (root / part).is_dir() else [root / part]
    return {str(path.relative_to(root)): path for path in paths if not path.is_dir()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("jar", type=Path)
    parser.add_argument("--javac", required=True)
    parser.add_argument("--against", type=Path, nargs="+", help="jars, and folders of jars")
    arguments = parser.parse_args()
    project: Path = arguments.project

    entries = {osgi.MANIFEST: project / osgi.MANIFEST}
    for part in read_list(project, "bin.includes"):
        if part != ".":
            entries |= files_below(project, part)
    sources = files_below(project / "src", ".")
    entries |= {name: path for name, path in sources.items() if path.suffix != ".java"}
    candidates = [
        jar
        for place in arguments.against
        for jar in (sorted(place.glob("*.jar")) if place.is_dir() else [place])
    ]
    with tempfile.TemporaryDirectory() as classes:
        command = [arguments.javac, *JAVAC_OPTIONS, "-d", classes]
        command += ["-cp", ":".join(map(str, class_path(project, candidates)))]
        command += [path for path in sources.values() if path.suffix == ".java"]
        if subprocess.run(command, check=False).returncode:
            return 1
        entries |= files_below(Path(classes), ".")
        # A running workbench keeps reading the old file.
        arguments.jar.unlink(missing_ok=True)
        with zipfile.ZipFile(arguments.jar, "w", zipfile.ZIP_DEFLATED) as jar:
            for name, path in entries.items():
                jar.write(path, name)
    return 0


if __name__ == "__main__":
    sys.exit(main())
