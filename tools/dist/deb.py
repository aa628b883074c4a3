"""Makes the Debian package, which takes from the system every library that Debian has."""

import email.utils
import gzip
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from dist import notices
from dist.archives import BUILD_TIME, copy, open_to_all, write
from dist.hosts import PRIVATE, Host

MAINTAINER = "{} <{}>".format(
    os.environ.get("DEBFULLNAME", "The Pathline project"),
    os.environ.get("DEBEMAIL", "packages@pathline.invalid"),
)
DESCRIPTION = """\
system profiler for Linux targets
 Pathline samples a program or a whole system, on this machine or on a board,
 and reports hotspots down to the source line and the instruction.
 .
 This package has the pathline command, its agents for x86-64, AArch64 and Arm
 targets, and the C library with its headers."""
COPYRIGHT = """\
Copyright the Pathline authors.
On Debian, the Apache License is in /usr/share/common-licenses/Apache-2.0.

"""


def find_dependencies(host: Host) -> str:
    """Only this machine's packages can tell, and another host's have the same names."""
    native = host.native or host
    folder = native.scratch / "shlibdeps"
    write(folder / "debian/control", "")
    programs = [native.installed / PRIVATE / "pathline", native.installed / "lib/libpathline.so"]
    command: list[str | Path] = ["dpkg-shlibdeps", "--warnings=0", "-O", *programs]
    done = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout.strip().removeprefix("shlibs:Depends=")


def compress(file: Path) -> None:
    file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
    file.unlink()


def follow_policy(host: Host, usr: Path) -> None:
    documents = usr / "share/doc/pathline"
    (documents / "LICENSE").unlink()
    terms = notices.compose(host.installed_uses, with_common_licenses=False)
    write(documents / "copyright", COPYRIGHT + terms)
    date = email.utils.formatdate(BUILD_TIME).replace("-0000", "+0000")
    write(
        documents / "changelog",
        f"pathline ({host.version}) unstable; urgency=medium\n\n"
        f"  * Release {host.version}.\n\n -- {MAINTAINER}  {date}\n",
    )
    for file in [documents / "changelog", *usr.glob("share/man/man1/*")]:
        compress(file)
    (usr / "share/zsh/site-functions").rename(usr / "share/zsh/vendor-completions")
    relocatable = (usr / "lib/pkgconfig/pathline.pc").read_text()
    shutil.rmtree(usr / "lib/pkgconfig")
    fixed = relocatable.replace("${pcfiledir}/../..", "/usr")
    write(usr / "lib" / host.arch.triplet / "pkgconfig/pathline.pc", fixed)


def make_deb(host: Host, destination: Path) -> None:
    tree = host.scratch / "deb"
    copy(host.installed, tree / "usr")
    follow_policy(host, tree / "usr")
    files = sorted(path for path in tree.rglob("*") if path.is_file() and not path.is_symlink())
    linked_in = {
        f"{each.name} (= {each.version})" for each, _ in host.installed_uses if each.is_debian
    }
    control = {
        "Package": "pathline",
        "Version": host.version,
        "Architecture": host.arch.debian,
        "Maintainer": MAINTAINER,
        "Installed-Size": sum(file.stat().st_size // 1024 + 1 for file in files),
        "Depends": find_dependencies(host),
        "Recommends": "openssh-client",
        "Suggests": "adb, libdebuginfod1",
        "Built-Using": ", ".join(sorted(linked_in)),
        "Section": "devel",
        "Priority": "optional",
        "Description": DESCRIPTION,
    }
    sums = (f"{hashlib.md5(f.read_bytes()).hexdigest()}  {f.relative_to(tree)}\n" for f in files)
    write(tree / "DEBIAN/control", "".join(f"{key}: {value}\n" for key, value in control.items()))
    write(tree / "DEBIAN/md5sums", "".join(sums))
    write(tree / "DEBIAN/shlibs", f"libpathline 0 pathline (>= {host.version})\n")
    write(tree / "DEBIAN/triggers", "activate-noawait ldconfig\n")
    open_to_all(tree)
    destination.mkdir(parents=True, exist_ok=True)
    command = ["dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", tree, destination]
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
