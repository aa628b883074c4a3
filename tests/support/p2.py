"""An Eclipse that p2 manages, and that has never seen Pathline.

It is Debian's 4.26, or the bundles in the folder PATHLINE_PLATFORM on the Java PATHLINE_JAVA.
PATHLINE_SWT is a folder with other native libraries for Debian's.
"""

import os
import shutil
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.tool import BUILD, ROOT, run
from support.users_machine import JAVA

sys.path.append(str(ROOT / "plugin"))
import assemble_workbench
import osgi

FEATURE = "org.pathline.feature.group"
BUNDLES_INFO = "org.eclipse.equinox.simpleconfigurator/bundles.info"
OTHER_PLATFORM = os.environ.get("PATHLINE_PLATFORM")
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
SWT_FOLDER = Path(os.environ.get("PATHLINE_SWT", "/usr/lib/jni"))
SWT_LIBRARIES = [] if OTHER_PLATFORM else list(SWT_FOLDER.glob("libswt-*.so"))


def write_product(jars, file):
    product = ElementTree.Element("product", uid="ide", name="IDE", version="1.0.0")
    product.attrib |= {"useFeatures": "false", "includeLaunchers": "false"}
    plugins = ElementTree.SubElement(product, "plugins")
    for jar in jars:
        ElementTree.SubElement(plugins, "plugin", id=osgi.identify(jar)[0])
    started = ElementTree.SubElement(product, "configurations")
    for name, level in assemble_workbench.START_LEVELS.items():
        if level > 0:
            ElementTree.SubElement(
                started, "plugin", id=name, autoStart="true", startLevel=str(level)
            )
    ElementTree.ElementTree(product).write(file)


def write_java_profile(framework, file):
    """What p2 takes the JVM to offer. Left to itself, Eclipse 4.26's knows none after Java 11."""
    with zipfile.ZipFile(framework) as jar:
        older = jar.read("JavaSE-1.8.profile").decode()
    versions = ",".join([*(f"1.{n}" for n in range(9)), *(f"{n}.0" for n in range(9, 18))])
    file.write_text(
        f"{older}\nosgi.java.profile.name=JavaSE-17\norg.osgi.framework.system.capabilities="
        'osgi.ee; osgi.ee="OSGi/Minimum"; version:List<Version>="1.0,1.1,1.2",'
        f'osgi.ee; osgi.ee="JavaSE"; version:List<Version>="{versions}"\n'
    )


class Platform:
    """Publishes the platform as a p2 repository, from which it installs Eclipses."""

    def __init__(self, folder):
        self.folder = folder
        self.tools = folder / "tools"
        self.repository = f"file:{folder}/repository"
        if OTHER_PLATFORM:
            shutil.copytree(OTHER_PLATFORM, self.tools / "plugins")
        else:
            self.gather_debians(self.tools / "plugins")
        self.publish()

    def gather_debians(self, plugins):
        for source in (BUILD / "workbench" / "plugins", BUILD / "p2" / "plugins"):
            shutil.copytree(source, plugins, dirs_exist_ok=True, ignore=lambda *_: ["gathered"])
        builder = [sys.executable, ROOT / "plugin" / "build_bundle.py", "--javac", "javac"]
        transport = [ROOT / "tests" / "package" / "transport", plugins / "transport.jar"]
        run(*builder, *transport, "--against", plugins)

    def publish(self):
        jars = sorted((self.tools / "plugins").glob("*.jar"))
        assemble_workbench.configure(self.tools, self.tools / "configuration", [])
        write_product(jars, self.folder / "ide.product")
        into = ["-metadataRepository", self.repository, "-artifactRepository", self.repository]
        bundles = ["-source", self.tools, "-publishArtifacts"]
        self.p2("publisher.FeaturesAndBundlesPublisher", *into, *bundles)
        product = ["-productFile", self.folder / "ide.product", "-flavor", "tooling"]
        if not OTHER_PLATFORM:
            framework = next(self.tools.glob("plugins/org.eclipse.osgi_*"))
            write_java_profile(framework, self.folder / "JavaSE-17.profile")
            product += ["-jreLocation", self.folder / "JavaSE-17.profile"]
        self.p2("publisher.ProductPublisher", *into, "-append", "-configs", "ANY", *product)

    def p2(self, application, *words):
        done = run(*p2_command(self.tools, application), *words, status=None)
        assert done.returncode == 0, done.stdout + done.stderr

    def install(self, home, system, arch, *more):
        """Puts an Eclipse for that kind of host into `home`."""
        words = ["-repository", self.repository, "-installIU", "ide", "-destination", home]
        words += [
            "-profile",
            "IDE",
            "-roaming",
            "-p2.os",
            system,
            "-p2.arch",
            arch,
            "-p2.ws",
            "gtk",
        ]
        words += ["-profileProperties", "org.eclipse.update.install.features=true"]
        self.p2("director", *words, *more)
        (home / "lib").mkdir(parents=True)
        for library in SWT_LIBRARIES:
            shutil.copy(library, home / "lib")


def eclipse_command(home, *options):
    launcher = next(home.glob("plugins/org.eclipse.equinox.launcher_*.jar"))
    java = [JAVA, *QUICK_JVM, f"-Djava.library.path={home}/lib", *options]
    return [*java, "-jar", launcher, "-install", home, "-nosplash"]


def p2_command(home, application):
    name = f"org.eclipse.equinox.p2.{application}"
    return [*eclipse_command(home), "-consoleLog", "-data", "@none", "-application", name]


def run_junit(machine, home, test, *arguments):
    """Runs a test of Installed.java in the Eclipse at `home`, which learns nothing of it."""
    scratch = machine.home / test
    shutil.copytree(BUILD / "workbench-tests" / "plugins", scratch / "plugins")
    shutil.copy(BUILD / "workbench-tests" / "org.pathline.tests.jar", scratch / "plugins")
    listing = scratch / "configuration" / BUNDLES_INFO
    listing.parent.mkdir(parents=True)
    shutil.copy(home / "configuration" / "config.ini", scratch / "configuration")
    added = [
        ",".join([*osgi.identify(jar), f"file:{jar},4,false\n"]) for jar in scratch.glob("*/*.jar")
    ]
    listing.write_text((home / "configuration" / BUNDLES_INFO).read_text() + "".join(added))
    words = ["-configuration", scratch / "configuration", "-data", scratch / "workspace"]
    words += ["-application", "org.pathline.tests.runner", "-tests", f"Installed#{test}"]
    words += ["-root", machine.home, "-build", machine.home, "-result", scratch / "junit.xml"]
    # Otherwise the platform looks for Windows' registry when it is told that it runs there.
    (scratch / "preferences.ini").write_text("org.eclipse.urischeme/skipAutoRegistration=true\n")
    words += ["-pluginCustomization", scratch / "preferences.ini"]
    with machine.desktop():
        done = machine.run(*eclipse_command(home), *words, *arguments, status=None)
    logs = [*scratch.glob("workspace/.metadata/.log"), *scratch.glob("configuration/*.log")]
    assert not logs, logs[0].read_text()
    if f"skipped Installed#{test}" in done.stdout:
        pytest.skip(done.stdout)
    assert f"passed Installed#{test}" in done.stdout, done.stdout + done.stderr
