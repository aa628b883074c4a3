"""The Debian package. `./dev endure fresh` also has apt install it in a new root."""

import re

import pytest
from support.tool import run
from support.users_machine import DEB, Machine, artefact


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb") / "root"
    run("dpkg-deb", "--raw-extract", artefact(DEB), folder)
    return folder


def test_it_profiles_with_debians_libraries_and_its_own_capstone(root, tmp_path):
    Machine(tmp_path, lacks=["capstone"]).check_profiling(root / "usr/bin/pathline")


def test_it_depends_on_the_package_of_every_library_that_it_needs(root):
    depends = re.findall(
        r"(?:^|, )([\w.+-]+)", run("dpkg-deb", "-f", artefact(DEB), "Depends").stdout
    )
    provided = run("dpkg-query", "--listfiles", *depends).stdout
    programs = [*root.glob("usr/lib/pathline/*"), root / "usr/lib/libpathline.so"]
    needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", *programs).stdout)
    assert "libdw.so.1" in needed
    assert [name for name in needed if f"/{name}\n" not in provided] == []
    assert not [name for name in depends if name.endswith("-dev")]


def test_it_has_what_the_tar_has_where_debian_looks(root, tree):
    def names(folder):
        return {path.name.removesuffix(".gz") for path in folder.rglob("*") if not path.is_dir()}

    from_debian = {path.name for path in tree.glob("lib/pathline/lib*")} - {"libcapstone.so.5"}
    assert names(tree) - names(root) == from_debian | {"LICENSE", "THIRD-PARTY-NOTICES.txt"}
    assert artefact("usr/lib/*-linux-gnu/pkgconfig/pathline.pc", root)
    assert artefact("usr/share/zsh/vendor-completions/_pathline", root)
    run("md5sum", "--check", "DEBIAN/md5sums", cwd=root)
