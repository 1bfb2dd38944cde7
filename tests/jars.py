"""Debian's Java libraries, which ci/jars installs."""

import os
from pathlib import Path

import pytest

FOLDER = Path("/usr/share/java")


def debian_jars(*names):
    """The paths of jars such as "guava". A missing one fails the test in CI and skips it elsewhere."""
    paths = [FOLDER / f"{name}.jar" for name in names]
    if missing := [path.name for path in paths if not path.exists()]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"run ci/jars for {', '.join(missing)}")
    return [str(path) for path in paths]
