"""Lays out an Eclipse installation from Debian's jars, and writes its configurations."""

import argparse
import os
import re
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path
from typing import Any

import osgi

ECLIPSE_JARS = Path("/usr/lib/eclipse/plugins")
JAVA_JARS = Path("/usr/share/java")
DEFAULT_START_LEVEL = 4
START_LEVELS = {
    "org.eclipse.osgi": -1,
    "org.eclipse.equinox.simpleconfigurator": 1,
    "org.apache.felix.scr": 2,
    "org.eclipse.equinox.common": 2,
    "org.eclipse.equinox.event": 2,
    "org.eclipse.core.runtime": 4,
}


def find_jar(folder: Path, pattern: str) -> Path:
    found = sorted(folder.glob(pattern))
    if not found:
        sys.exit(f"{folder / pattern} is missing. Run ./dev build, which installs it.")
    return found[-1]


def wrap(name: str, recipe: dict[str, Any], plugins: Path) -> None:
    """Makes a bundle of plain jars, or of the packages in them that the recipe names."""
    wanted = re.compile(recipe.get("packages", ".*"))
    entries: dict[str, bytes] = {}
    for jar_name in recipe["jars"]:
        with zipfile.ZipFile(find_jar(JAVA_JARS, jar_name)) as jar:
            for entry in jar.namelist():
                skipped = entry.endswith(("/", "module-info.class")) or entry.startswith("META-INF")
                if not skipped and wanted.fullmatch(os.path.dirname(entry).replace("/", ".")):
                    entries[entry] = jar.read(entry)
    packages = {os.path.dirname(e).replace("/", ".") for e in entries if e.endswith(".class")}
    exported = recipe.get("exported_version", recipe["version"])
    headers = {
        "Bundle-ManifestVersion": "2",
        "Bundle-SymbolicName": name,
        "Bundle-Version": recipe["version"],
        "Export-Package": ",".join(f'{p};version="{exported}"' for p in sorted(packages)),
        "DynamicImport-Package": "*",
    }
    if name == "org.eclipse.swt":
        headers |= {"SWT-OS": "linux", "SWT-WS": "gtk", "SWT-Arch": os.uname().machine}
    with zipfile.ZipFile(plugins / f"{name}_{recipe['version']}.jar", "w") as bundle:
        bundle.writestr(osgi.MANIFEST, osgi.format_manifest(headers))
        for entry, data in entries.items():
            bundle.writestr(entry, data)


def ready_bundles(wanted: dict[str, Any]) -> list[Path]:
    jars = [find_jar(ECLIPSE_JARS, f"org.eclipse.{name}_*") for name in wanted.get("eclipse", [])]
    return jars + [find_jar(JAVA_JARS, name) for name in wanted.get("libraries", [])]


def all_jars(wanted: dict[str, Any]) -> list[Path]:
    """Every jar of Debian's that goes into the bundles of a list."""
    names = [name for recipe in wanted.get("wrapped", {}).values() for name in recipe["jars"]]
    return ready_bundles(wanted) + [find_jar(JAVA_JARS, name) for name in names]


def gather(bundle_list: Path, plugins: Path) -> None:
    wanted = tomllib.loads(bundle_list.read_text())
    shutil.rmtree(plugins, ignore_errors=True)
    plugins.mkdir(parents=True)
    for jar in ready_bundles(wanted):
        shutil.copy(jar, plugins / "{}_{}.jar".format(*osgi.identify(jar)))
    for name, recipe in wanted.get("wrapped", {}).items():
        wrap(name, recipe, plugins)


def configure(installation: Path, folder: Path, places: list[Path]) -> None:
    """Writes a fresh configuration, so that nothing cached outlives a rebuilt bundle."""
    lines = ["#encoding=UTF-8", "#version=1"]
    files = {}
    for place in [installation / "plugins", *places]:
        is_bundle = place.is_file() or (place / osgi.MANIFEST).exists()
        for bundle in [place] if is_bundle else sorted(place.glob("*.jar")):
            name, version = osgi.identify(bundle)
            files[name] = bundle.name
            location = os.path.relpath(bundle, installation) + ("/" if bundle.is_dir() else "")
            level = START_LEVELS.get(name, DEFAULT_START_LEVEL)
            lines.append(f"{name},{version},{location},{level},{str(name in START_LEVELS).lower()}")
    shutil.rmtree(folder, ignore_errors=True)
    configurator = "org.eclipse.equinox.simpleconfigurator"
    (folder / configurator).mkdir(parents=True)
    (folder / configurator / "bundles.info").write_text("\n".join(lines) + "\n")
    settings = {
        "osgi.framework": f"file:plugins/{files['org.eclipse.osgi']}",
        "osgi.framework.extensions": (
            f"reference:file:{files['org.eclipse.osgi.compatibility.state']}"
        ),
        "osgi.bundles": f"reference:file:{files[configurator]}@1:start",
        "osgi.bundles.defaultStartLevel": str(DEFAULT_START_LEVEL),
        "osgi.configuration.cascaded": "false",
        "osgi.instance.area.default": "@user.home/pathline-workspace",
        f"{configurator}.configUrl": f"file:{configurator}/bundles.info",
        "eclipse.product": "org.pathline.product.workbench",
        "eclipse.application": "org.eclipse.ui.ide.workbench",
    }
    (folder / "config.ini").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    verbs = parser.add_subparsers(dest="verb", required=True)
    gathering = verbs.add_parser("gather", help="copy or wrap the jars of a list into a folder")
    gathering.add_argument("list", type=Path)
    gathering.add_argument("folder", type=Path)
    configuring = verbs.add_parser("configure", help="start the installation with more bundles")
    configuring.add_argument("installation", type=Path)
    configuring.add_argument("folder", type=Path)
    configuring.add_argument("bundles", type=Path, nargs="*")
    arguments = parser.parse_args()
    if arguments.verb == "gather":
        gather(arguments.list, arguments.folder)
    else:
        configure(arguments.installation, arguments.folder, arguments.bundles)


if __name__ == "__main__":
    main()
