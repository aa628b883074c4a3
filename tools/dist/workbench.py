"""Makes the stand-alone workbench, which needs only Java and GTK of its user's machine."""

import tomllib
from pathlib import Path

import assemble_workbench

from dist import notices
from dist.archives import copy, make_tar, write
from dist.hosts import ROOT, Host

RECIPE = ROOT / "features/workbench"
SWT_LIBRARIES = [
    file
    for part in ("", "atk-", "cairo-", "pi3-")
    for file in Path("/usr/lib/jni").glob(f"libswt-{part}gtk-*.so")
]


def make_workbench(host: Host, destination: Path) -> None:
    home = host.scratch / f"pathline-workbench-{host.version}-linux-{host.arch.name}"
    built = host.build / "workbench"
    for jar in [*built.glob("plugins/*.jar"), *built.glob("pathline/*.jar")]:
        copy(jar, home / jar.relative_to(built))
    fragment = home / "pathline" / host.fragment.name
    copy(host.fragment, fragment)
    for library in SWT_LIBRARIES:
        copy(library, home / "lib" / library.name)
    assemble_workbench.configure(home, home / "configuration", [home / "pathline", fragment])

    launcher = (RECIPE / "launcher.sh").read_text().replace("@Java_JAVA_EXECUTABLE@", "")
    write(home / "pathline-workbench", launcher)
    (home / "pathline-workbench").chmod(0o755)
    (home / "bin").mkdir()
    (home / "bin/pathline").symlink_to(Path("..") / fragment.relative_to(home) / "bin/pathline")
    copy(host.installed / "share/doc/pathline", home)

    jars = assemble_workbench.all_jars(tomllib.loads((RECIPE / "bundles.toml").read_text()))
    uses = {(each, "in plugins/") for each in host.packages.origins(jars)}
    uses |= {(each, "in lib/") for each in host.packages.origins(SWT_LIBRARIES)}
    write(home / notices.FILE_NAME, notices.compose(uses | host.fragment_uses))
    make_tar(home, destination)
