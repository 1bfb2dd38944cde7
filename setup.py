"""Compiles the Java helper. The metadata is in setup.cfg."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

SOURCES = Path("cloudpickle_jx", "_jvm", "java")
JAR = Path("cloudpickle_jx", "_jvm", "helper.jar")


def find_javac() -> str | None:
    """A javac that can compile for Java 11. macOS has a stub by that name even with no JDK."""
    home = os.environ.get("JAVA_HOME")
    for javac in (home and shutil.which("javac", path=os.path.join(home, "bin")), shutil.which("javac")):
        if (
            javac
            and not subprocess.run([javac, "--release", "11", "-version"], capture_output=True).returncode
        ):
            return javac
    return None


class BuildWithHelper(build_py):
    def run(self) -> None:
        super().run()
        jar = JAR if self.editable_mode else Path(self.build_lib, JAR)
        jar.unlink(missing_ok=True)
        javac = find_javac()
        if javac is None:
            self.warn("no JDK 11 or later was found, so this build carries Python objects only")
            return
        with tempfile.TemporaryDirectory() as classes:
            # Inline concatenation spares every worker the start-up cost of invokedynamic.
            flags = ["--release", "11", "-encoding", "UTF-8", "-XDstringConcat=inline", "-d", classes]
            subprocess.run([javac, *flags, *sorted(SOURCES.rglob("*.java"))], check=True)
            with zipfile.ZipFile(jar, "w") as archive:
                for path in sorted(Path(classes).rglob("*.class")):
                    archive.write(path, path.relative_to(classes))


setup(cmdclass={"build_py": BuildWithHelper})
