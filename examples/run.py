"""Sets up .venv and runs the example, on any system. With --train it also installs Stable-Baselines3.

The arguments go to copies.py: see --help.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def python(*arguments: str | Path) -> None:
    if status := subprocess.call([SCRIPTS / "python", *arguments], cwd=ROOT):
        sys.exit(status)


def main() -> None:
    if home := os.environ.get("JAVA_HOME"):
        os.environ["PATH"] = os.pathsep.join([os.path.join(home, "bin"), *os.get_exec_path()])
    if shutil.which("javac") is None:
        sys.exit("No JDK was found: install JDK 11 or later, and put javac on PATH or set JAVA_HOME.")
    print(f"Installing into {SCRIPTS.parent} ...", file=sys.stderr, flush=True)
    if shutil.which("pip", path=SCRIPTS) is None:
        venv.create(SCRIPTS.parent, symlinks=os.name != "nt", with_pip=True, upgrade_deps=True)
    requirements = Path("ci", "requirements", "train.txt" if "--train" in sys.argv else "light.txt")
    python("-m", "pip", "install", "--quiet", "--editable", ".[jvm]", "--requirement", requirements)
    python(ROOT / "examples" / "copies.py", *sys.argv[1:])


if __name__ == "__main__":
    main()
