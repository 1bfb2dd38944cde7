"""What the tests share, in this process and in the ones they start."""

import contextlib
import importlib.util
import os
import pickle
import pickletools
import signal
import subprocess
import sys
import textwrap
import types
from pathlib import Path

import cloudpickle_jx

TESTS = Path(__file__).parent
ROOT = TESTS.parent
PROTOCOLS = range(pickle.HIGHEST_PROTOCOL + 1)
TIMEOUT = int(os.environ.get("SCRIPT_TIMEOUT", "120"))
NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED"


def J(name):
    import jpype

    return jpype.JClass(name)


def same(left, right):
    """Java's ==."""
    return bool(J("zoo.Tools").same(left, right))


def start_jvm(*options, **more):
    import jpype

    jpype.startJVM(
        NATIVE_ACCESS, *options, classpath=[os.environ["TEST_CLASSES"]], ignoreUnrecognized=True, **more
    )


def round_trip(obj, protocol=None, **options):
    return pickle.loads(cloudpickle_jx.dumps(obj, protocol, **options))


def is_installed(module):
    return importlib.util.find_spec(module) is not None


def names_in(data):
    """The text of every string and global in a pickle."""
    return " ".join(argument for _, argument, _ in pickletools.genops(data) if isinstance(argument, str))


def define(source, **names):
    """Runs source as a script's own code, and returns its globals."""
    module = types.ModuleType("__main__")
    vars(module).update(names)
    exec(compile(textwrap.dedent(source), "<script>", "exec", dont_inherit=True), vars(module))
    return vars(module)


def run_command(command, *, cwd=None, env=None, timeout=TIMEOUT, status=0, stdin=""):
    """Waits for the command and for everything that holds its output, so a lingering worker fails."""
    process = subprocess.Popen(
        [str(part) for part in command],
        cwd=cwd,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    )
    try:
        out, err = process.communicate(stdin, timeout=timeout)
    except subprocess.TimeoutExpired:
        _kill_with_descendants(process)
        out, err = process.communicate(timeout=30)
        raise AssertionError(f"timed out after {timeout} s\n{out}\n{err}") from None
    assert status is None or process.returncode == status, f"exit status {process.returncode}\n{out}\n{err}"
    return subprocess.CompletedProcess(command, process.returncode, out, err)


def _kill_with_descendants(process):
    if os.name == "posix":
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    else:
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(process.pid)], capture_output=True, timeout=30)
        process.kill()


class Scripts:
    """Runs Python source in fresh processes, in one folder."""

    PRELUDE = "import pickle, sys\nfrom pathlib import Path\n"

    def __init__(self, folder):
        self.folder = folder
        self._count = 0

    def write(self, name, source):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source), encoding="utf-8")
        return path

    def python(self, *arguments, env=None, **options):
        path = os.pathsep.join([str(TESTS), str(ROOT / "examples")])
        env = {"PYTHONPATH": path, **(env or {})}
        # The package under test may be one that PYTHONPATH leads to.
        if inherited := os.environ.get("PYTHONPATH"):
            env["PYTHONPATH"] += os.pathsep + inherited
        return run_command([sys.executable, *arguments], cwd=self.folder, env=env, **options)

    def __call__(self, *sources, as_notebook=False, **options):
        source = self.PRELUDE + "\n".join(map(textwrap.dedent, sources))
        if as_notebook:
            return self.python("-c", source, **options)
        self._count += 1
        return self.python(self.write(f"script{self._count}.py", source), **options)


#: The start of a script that has a JVM and the helpers above.
WITH_JVM = """
import jpype, cloudpickle_jx as jx
from support import J, same, start_jvm
start_jvm()
"""
