"""Fills BUILD/dist from finished builds: that of this machine, and those for other hosts."""

import argparse
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dist.deb import make_deb
from dist.hosts import ARCHITECTURES, Host
from dist.origins import Packages
from dist.site import make_site
from dist.workbench import make_workbench


def find_hosts(build: Path, others: list[str], scratch: Path) -> list[Host]:
    own = next(arch for arch in ARCHITECTURES if arch.name == os.uname().machine)
    hosts = [Host(own, build, Packages(), scratch / own.name)]
    for arch in ARCHITECTURES:
        if arch.debian in others:
            folder = build / "hosts" / arch.debian
            libraries = Packages(folder / "libraries")
            hosts.append(Host(arch, folder / "build", libraries, scratch / arch.name, hosts[0]))
    return hosts


def make_all(hosts: list[Host], dist: Path) -> None:
    # What the artefacts share is laid out before the threads start.
    for host in hosts:
        host.fragment.stat()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(make_site, hosts, dist), pool.submit(make_workbench, hosts[0], dist)]
        for host in hosts:
            folder = dist / host.arch.name if host.native else dist
            jobs += [pool.submit(make_deb, host, folder), pool.submit(host.make_tar, folder)]
        for job in jobs:
            job.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("others", nargs="*", help="Debian's names of those in BUILD/hosts")
    arguments = parser.parse_args()
    build: Path = arguments.build.resolve()
    shutil.rmtree(build / "dist", ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=build) as name:
        scratch = Path(name)
        make_all(find_hosts(build, arguments.others, scratch), scratch / "dist")
        (scratch / "dist").rename(build / "dist")


if __name__ == "__main__":
    main()
