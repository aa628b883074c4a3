"""fetch.py PLUGINS LIST...: has Maven put the bundles of the lists into a folder."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3] / "plugin"))
import osgi

PROJECT = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.pathline</groupId><artifactId>newest-eclipse</artifactId><version>1</version>
  <packaging>pom</packaging>
  <build><plugins><plugin>
    <artifactId>maven-dependency-plugin</artifactId><version>3.6.1</version>
    <configuration><artifactItems>{}</artifactItems></configuration>
  </plugin></plugins></build>
</project>"""
ITEM = (
    "<artifactItem><groupId>{}</groupId><artifactId>{}</artifactId>"
    "<version>{}</version></artifactItem>"
)


def fetch(plugins, lists):
    text = "\n".join(file.read_text() for file in lists).replace("ARCH", os.uname().machine)
    wanted = [line.split(":") for line in text.splitlines() if line and not line.startswith("#")]
    plugins.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "pom.xml").write_text(
            PROJECT.format("".join(ITEM.format(*w) for w in wanted))
        )
        command = ["mvn", "--batch-mode", "--quiet", "dependency:copy", "-DoutputDirectory=jars"]
        if subprocess.run(command, cwd=scratch, check=False).returncode:
            sys.exit("Maven could not fetch Eclipse's bundles")
        for jar in Path(scratch, "jars").iterdir():
            shutil.copy(jar, plugins / "{}_{}.jar".format(*osgi.identify(jar)))


if __name__ == "__main__":
    fetch(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
