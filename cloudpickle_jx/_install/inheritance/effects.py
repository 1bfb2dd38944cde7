"""Under fork, a worker would not run the program's top level at all.

So that run prints nothing, changes no file that exists, and skips the program's commands.
"""

from __future__ import annotations

import contextlib
import functools
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from cloudpickle_jx._install.inheritance.existing_files import divert, spare_existing_files
from cloudpickle_jx._install.patches import Patches


@contextlib.contextmanager
def without_effects(modules: Iterable[str]) -> Iterator[list[str]]:
    """Yields a list for warnings, which are printed once the standard streams are back."""
    patches = Patches()
    warnings: list[str] = []
    with open(os.devnull, "r+b") as nowhere:
        for stream in filter(None, (sys.stdin, sys.stdout, sys.stderr)):
            divert(stream, nowhere.fileno(), patches)
    spare_existing_files(patches)
    program = {*modules, "__mp_main__"}
    patches.wrap(os, "system", functools.partial(_run_in_shell, program))
    patches.wrap(subprocess.Popen, "__init__", functools.partial(_start_command, program))
    try:
        yield warnings
    finally:
        patches.active = False
        patches.undo()
        for warning in warnings:
            print(warning, file=sys.stderr)


def _is_skipped(program: set[str]) -> bool:
    """The import may need the answer of a library's own command, or of one that is run for its output."""
    frame: Any = sys._getframe()
    while str(frame.f_globals.get("__name__")).partition(".")[0] in ("os", "subprocess", "cloudpickle_jx"):
        if frame.f_code.co_name in ("check_output", "popen"):
            return False
        frame = frame.f_back
    return frame.f_globals.get("__name__") in program


def _run_in_shell(program: set[str], original: Any, command: Any) -> int:
    return 0 if _is_skipped(program) else original(command)


def _start_command(program: set[str], original: Any, popen: Any, *arguments: Any, **options: Any) -> None:
    if _is_skipped(program):
        arguments = "exit 0", *arguments[1:]
        options = {name: value for name, value in options.items() if name not in ("args", "executable")}
        options["shell"] = True
    original(popen, *arguments, **options)
