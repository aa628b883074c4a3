"""Writes files and archives that say nothing of who built them."""

import os
import shutil
import subprocess
import time
import zipfile
from pathlib import Path

BUILD_TIME = int(os.environ.get("SOURCE_DATE_EPOCH", time.time()))


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def copy(source: Path, target: Path) -> None:
    """Copies a file, or a tree with its links as they are."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)


def open_to_all(folder: Path) -> None:
    """Undoes the builder's umask."""
    for path in [folder, *folder.rglob("*")]:
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def make_tar(folder: Path, destination: Path) -> None:
    """Writes NAME.tar.gz, which unpacks into a folder NAME."""
    open_to_all(folder)
    destination.mkdir(parents=True, exist_ok=True)
    options = ["--sort=name", f"--mtime=@{BUILD_TIME}", "--owner=root:0", "--group=root:0"]
    archive = destination / f"{folder.name}.tar.gz"
    subprocess.run(["tar", *options, "-czf", archive, "-C", folder.parent, folder.name], check=True)


def files_in(folder: Path) -> dict[str, bytes]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def make_zip(archive: Path, entries: dict[str, bytes]) -> None:
    archive.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w") as packed:
        for name, data in entries.items():
            entry = zipfile.ZipInfo(name, time.gmtime(BUILD_TIME)[:6])
            entry.external_attr = 0o100644 << 16
            method = zipfile.ZIP_STORED if name.endswith(".jar") else zipfile.ZIP_DEFLATED
            packed.writestr(entry, data, method)
