"""Lays out Pathline for one kind of host, and keeps account of others' code in it."""

import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dist import notices
from dist.archives import copy, make_tar, write
from dist.help_text import output_of
from dist.origins import Origin, Packages, needed_by

ROOT = Path(__file__).resolve().parents[2]
PRIVATE = "lib/pathline"
JNI_LIBRARY = "libpathline-jni.so"
CAPSTONE = "libcapstone.so.5"
# What every desktop has. Debian's libexpat would also raise the oldest glibc from 2.34 to 2.36.
FROM_THE_SYSTEM = re.compile(r"(ld-linux.*|libc|libm|libz|libexpat)\.so\.\d+")


@dataclass(frozen=True)
class Architecture:
    name: str
    debian: str
    triplet: str


ARCHITECTURES = [
    Architecture("x86_64", "amd64", "x86_64-linux-gnu"),
    Architecture("aarch64", "arm64", "aarch64-linux-gnu"),
    Architecture("arm", "armhf", "arm-linux-gnueabihf"),
]


@dataclass
class Host:
    """`build` is its CMake build, and `native` that of this machine if the two differ."""

    arch: Architecture
    build: Path
    packages: Packages
    scratch: Path
    native: "Host | None" = None

    def setting(self, pattern: str) -> list[str]:
        """The values of the CMake variables whose names match."""
        cache = (self.build / "CMakeCache.txt").read_text()
        return re.findall(rf"^{pattern}:\w+=(.*)", cache, re.MULTILINE)

    @property
    def version(self) -> str:
        return self.setting("CMAKE_PROJECT_VERSION")[0]

    def agent(self, target: Architecture) -> Path:
        suffix = "" if target == self.arch else f"-{target.name}"
        return self.scratch / "installed" / PRIVATE / f"pathline-agent{suffix}"

    @cached_property
    def installed(self) -> Path:
        """What `cmake --install` leaves, which needs the system's libraries."""
        tree = self.scratch / "installed"
        output_of("cmake", "--install", self.build, "--prefix", tree, "--strip")
        if self.native:
            copy(self.native.installed / "share", tree / "share")
            for target in ARCHITECTURES:
                copy(self.native.agent(target), self.agent(target))
        for part in [*map(self.agent, ARCHITECTURES), tree / PRIVATE / CAPSTONE]:
            if not part.exists():
                sys.exit(f"{part.name} was not built, for the reason above; no package may lack it")
        self.strip(tree / PRIVATE / CAPSTONE)
        return tree

    @cached_property
    def jni_library(self) -> Path:
        copy(self.build / "lib" / JNI_LIBRARY, self.scratch / JNI_LIBRARY)
        self.strip(self.scratch / JNI_LIBRARY)
        for name in needed_by(self.scratch / JNI_LIBRARY):
            if not FROM_THE_SYSTEM.fullmatch(name):
                sys.exit(f"{JNI_LIBRARY} needs {name}. Mark it EMBED_IN_JNI, and install its .a")
        return self.scratch / JNI_LIBRARY

    def strip(self, elf: Path) -> None:
        subprocess.run([f"{self.arch.triplet}-strip", "--strip-unneeded", elf], check=True)

    @cached_property
    def shared_libraries(self) -> dict[str, Path]:
        """All that the command needs, at any depth, and that a host may lack."""
        found: dict[str, Path] = {}
        users = [self.installed / PRIVATE / "pathline"]
        for user in users:
            for name in needed_by(user):
                if name not in found and not FROM_THE_SYSTEM.fullmatch(name):
                    found[name] = self.packages.library(self.arch.triplet, name)
                    users.append(found[name])
        return found

    @cached_property
    def relocatable(self) -> Path:
        """The installed tree, with those libraries."""
        tree = self.scratch / f"pathline-{self.version}-linux-{self.arch.name}"
        copy(self.installed, tree)
        for name, library in self.shared_libraries.items():
            copy(library, tree / PRIVATE / name)
        write(tree / "share/doc/pathline" / notices.FILE_NAME, notices.compose(self.shipped_uses))
        return tree

    def make_tar(self, destination: Path) -> None:
        make_tar(self.relocatable, destination)

    def _archives(self, pattern: str) -> set[Origin]:
        files = [Path(value) for value in self.setting(pattern) if value.endswith(".a")]
        return self.packages.origins(files)

    def _agent_origins(self, target: Architecture) -> set[Origin]:
        packages = (
            Packages() if target == self.arch else Packages(self.build / "cross" / target.debian)
        )
        libraries = [packages.library(target.triplet, name) for name in ("libzstd.a", "libz.a")]
        compilers = [
            Path(output_of(f"{target.triplet}-gcc", f"-print-file-name={name}").strip())
            for name in ("libc.a", "libgcc.a")
        ]
        return packages.origins(libraries) | Packages().origins(compilers)

    def _capstone_origins(self) -> set[Origin]:
        """Its makers' package lacks the terms of the parts from LLVM, which Debian's has."""
        terms = next((self.native or self).build.glob("venv/lib/*/*/capstone-*-info/LICENSE.TXT"))
        version = terms.parent.name.removeprefix("capstone-").removesuffix(".dist-info")
        debians = Path("/usr/share/doc/libcapstone4/copyright")
        return {Origin("Capstone", version, each, is_debian=False) for each in (terms, debians)}

    @cached_property
    def installed_uses(self) -> notices.Uses:
        uses = {(each, "linked into pathline") for each in self._archives(r"PATHLINE_.*_LIBRARY")}
        uses |= {(each, f"as {CAPSTONE}") for each in self._capstone_origins()}
        for target in ARCHITECTURES:
            way = f"linked into the agent for {target.name}"
            uses |= {(each, way) for each in (self.native or self)._agent_origins(target)}
        return uses

    @cached_property
    def shipped_uses(self) -> notices.Uses:
        return self.installed_uses | {
            (origin, f"as {name}")
            for name, library in self.shared_libraries.items()
            for origin in self.packages.origins([library])
        }

    @cached_property
    def fragment_uses(self) -> notices.Uses:
        embedded = self._archives("PATHLINE_[a-z]+_IN_JNI")
        return self.shipped_uses | {(each, f"linked into {JNI_LIBRARY}") for each in embedded}

    @cached_property
    def fragment(self) -> Path:
        """The Eclipse fragment, as a folder."""
        project = ROOT / "plugin" / f"org.pathline.core.linux.{self.arch.name}"
        folder = self.scratch / project.name
        copy(project / "META-INF", folder / "META-INF")
        copy(self.relocatable / PRIVATE, folder / "bin")
        copy(self.jni_library, folder / "lib" / JNI_LIBRARY)
        copy(ROOT / "LICENSE", folder / "LICENSE")
        write(folder / notices.FILE_NAME, notices.compose(self.fragment_uses))
        return folder
