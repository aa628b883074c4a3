"""Small ELF files."""

import lzma
import shutil

from support.tool import ROOT, run

from seeds.parts import joined

SAMPLE = ROOT / "tests" / "fuzz" / "sample.cpp"
COMPILE = ["-O2", "-fPIC", "-fno-exceptions", "-funwind-tables", "-fno-ident", "-w"]
LINK = [
    "-shared",
    "-nostdlib",
    "-fuse-ld=lld",
    "-Wl,--build-id,-z,norelro,--hash-style=sysv,--eh-frame-hdr",
]
ARM = ["clang", "--target=armv7a-linux-gnueabihf"]
AARCH64 = ["clang", "--target=aarch64-linux-gnu"]
X86_64 = ["clang", "--target=x86_64-linux-gnu"]


def build(folder, *words, link=LINK):
    """The same bytes wherever the project and `folder` are."""
    shutil.copy(SAMPLE, folder)
    moved = f"-ffile-prefix-map={folder}=."
    run(words[0], *COMPILE, *words[1:], moved, *link, "-o", "sample", SAMPLE.name, cwd=folder)
    return (folder / "sample").read_bytes()


def split(folder, *words):
    build(folder, *words, "-gsplit-dwarf", link=["-c"])
    run("clang", *LINK, "-o", "linked", "sample", cwd=folder)
    run("llvm-dwp", "-o", "sample.dwp", "sample.dwo", cwd=folder)
    linked, dwo, dwp = ((folder / n).read_bytes() for n in ("linked", "sample.dwo", "sample.dwp"))
    return joined(linked, dwo), joined(linked, b"", dwp)


def shared_by_dwz(folder):
    for name in "ab":
        (folder / name).write_bytes(build(folder, "gcc", "-g"))
    run("dwz", "-m", "common", "a", "b", cwd=folder)
    return joined((folder / "a").read_bytes(), b"", b"", (folder / "common").read_bytes())


def for_dwarf(folder):
    for flags in (["-gdwarf-2"], ["-gdwarf-4", "-ffunction-sections"], ["-gdwarf-5", "-gdwarf64"]):
        yield build(folder, "gcc", *flags)
    yield build(folder, *ARM, "-gdwarf-5", "-ffunction-sections")
    yield build(folder, *AARCH64, "-g", link=["-c"])
    yield build(folder, *ARM, "-gdwarf-4", link=["-c"])
    yield lzma.compress(build(folder, *AARCH64, "-g1"), preset=0)
    build(folder, "gcc", "-g1")
    for method in ("zlib", "zlib-gnu", "zstd"):
        run("objcopy", f"--compress-debug-sections={method}", "sample", "packed", cwd=folder)
        yield (folder / "packed").read_bytes()
    yield from split(folder, "clang", "-gdwarf-5")
    yield from split(folder, "gcc", "-gdwarf-4")
    yield shared_by_dwz(folder)


def for_exidx(folder):
    for flags in (["-marm"], ["-mthumb"], ["-mthumb", "-O0"], ["-marm", "-Os", "-g1"]):
        yield build(folder, *ARM, *flags)
    yield build(folder, *AARCH64, "-mbranch-protection=standard")
    yield build(folder, *X86_64)
    yield build(folder, *X86_64, "-O0", "-fno-unwind-tables", "-fno-asynchronous-unwind-tables")
    yield b"\x9b\x40\x84\x80\xb1\x0f\xb2\x81\x01\xc9\x84\xa9\xb0"
