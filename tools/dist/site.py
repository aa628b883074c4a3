"""Makes the update site, with p2's own publisher."""

import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import assemble_workbench
import osgi

from dist import notices
from dist.archives import BUILD_TIME, files_in, make_zip
from dist.hosts import ROOT, Host

FEATURE = ROOT / "features/org.pathline/feature.xml"
# p2 takes two bundles of one version for the same, so each build has a later one.
QUALIFIER = time.strftime("v%Y%m%d-%H%M%S", time.gmtime(BUILD_TIME))


def run_bits(fragment: Path) -> bytes:
    """Instructions for p2, which unpacks a bundle without them."""
    programs = sorted(file.name for file in fragment.glob("bin/pathline*"))
    actions = (f"chmod(targetDir:@artifact,targetFile:bin/{p},permissions:755);" for p in programs)
    return (
        f"instructions.install = {''.join(actions)}\n"
        "instructions.install.import = org.eclipse.equinox.p2.touchpoint.eclipse.chmod\n"
    ).encode()


def write_bundle(bundle: Path, version: str, plugins: Path) -> None:
    if bundle.is_dir():
        entries = files_in(bundle) | {"META-INF/p2.inf": run_bits(bundle)}
    else:
        with zipfile.ZipFile(bundle) as jar:
            entries = {name: jar.read(name) for name in jar.namelist()}
    name, own_version = osgi.identify(bundle)
    if not version.startswith(f"{own_version}."):
        sys.exit(f"{name} has version {own_version}, and CMakeLists.txt another")
    del entries[osgi.MANIFEST]
    manifest = osgi.format_manifest(osgi.read_manifest(bundle) | {"Bundle-Version": version})
    license_file = {"LICENSE": (ROOT / "LICENSE").read_bytes()}
    make_zip(plugins / f"{name}_{version}.jar", {osgi.MANIFEST: manifest} | entries | license_file)


def write_sources(hosts: list[Host], legal: dict[str, bytes], folder: Path) -> None:
    """The feature and its bundles. It names only the fragments of these hosts."""
    version = f"{hosts[0].version}.{QUALIFIER}"
    built = [*(hosts[0].build / "workbench/pathline").glob("*.jar"), *(h.fragment for h in hosts)]
    bundles = {osgi.identify(bundle)[0]: bundle for bundle in built}
    feature = ElementTree.parse(FEATURE).getroot()
    feature.set("version", version)
    for plugin in feature.findall("plugin"):
        name = plugin.attrib["id"]
        if name not in bundles and plugin.get("arch"):
            feature.remove(plugin)
            continue
        plugin.set("version", version)
        write_bundle(bundles[name], version, folder / "plugins")
    entries = {FEATURE.name: ElementTree.tostring(feature, "UTF-8", xml_declaration=True), **legal}
    make_zip(folder / "features" / f"{feature.get('id')}_{version}.jar", entries)


def publish(build: Path, source: Path, site: Path) -> None:
    workbench = build / "workbench"
    plugins, configuration = build / "p2/plugins", site.with_name("configuration")
    assemble_workbench.gather(ROOT / "features/site/bundles.toml", plugins)
    assemble_workbench.configure(workbench, configuration, [plugins])
    # p2 quotes what follows "file:" itself.
    steps = {
        "FeaturesAndBundlesPublisher": [
            *("-artifactRepository", f"file:{site}", "-artifactRepositoryName", "Pathline"),
            *("-metadataRepositoryName", "Pathline", "-source", str(source), "-publishArtifacts"),
        ],
        "CategoryPublisher": [
            *("-categoryDefinition", f"file:{ROOT}/features/site/category.xml"),
            *("-categoryQualifier", "org.pathline"),
        ],
    }
    for publisher, words in steps.items():
        command = [str(workbench / "pathline-workbench"), "-configuration", str(configuration)]
        command += ["-application", f"org.eclipse.equinox.p2.publisher.{publisher}"]
        command += ["-data", "@none", "-consoleLog", "-compress"]
        command += ["-metadataRepository", f"file:{site}", *words]
        quick = os.environ | {"PATHLINE_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1"}
        done = subprocess.run(command, env=quick, check=False, capture_output=True, text=True)
        if done.returncode or "completed with success" not in done.stdout:
            sys.exit(f"{publisher} failed:\n{done.stdout}{done.stderr}")


def make_site(hosts: list[Host], destination: Path) -> None:
    """The first host is this machine."""
    folder = hosts[0].scratch / "p2"
    legal = {
        "LICENSE": (ROOT / "LICENSE").read_bytes(),
        notices.FILE_NAME: notices.compose({u for h in hosts for u in h.fragment_uses}).encode(),
    }
    write_sources(hosts, legal, folder / "source")
    publish(hosts[0].build, folder / "source", folder / "site")
    archive = destination / f"pathline-{hosts[0].version}-update-site.zip"
    make_zip(archive, files_in(folder / "site") | legal)
