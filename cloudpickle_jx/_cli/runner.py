"""Runs a program as `python` would, with install() on."""

from __future__ import annotations

import builtins
import importlib.machinery
import os
import pkgutil
import runpy
import sys
from types import ModuleType
from typing import Any, Callable

from cloudpickle_jx._install.installation import install

_run_as_main: Any = runpy._run_module_as_main  # type: ignore[attr-defined]
#: Python clears a module's globals when nothing holds it, and ours are still running.
_launcher = sys.modules["__main__"]


def run_module(name: str, arguments: list[str]) -> int:
    _become(["-m", *arguments], os.getcwd())
    return _run(lambda: _run_as_main(name))


def run_script(path: str, arguments: list[str]) -> int:
    file = os.path.abspath(path)
    if pkgutil.get_importer(file) is not None:
        # A folder or a zip file with a __main__.py.
        _become([path, *arguments], file)
        return _run(lambda: _run_as_main("__main__", alter_argv=False))
    main = _become([path, *arguments], os.path.dirname(os.path.realpath(file)))
    is_compiled = file.endswith(".pyc")
    loader: Any = (
        importlib.machinery.SourcelessFileLoader if is_compiled else importlib.machinery.SourceFileLoader
    )
    main.__file__, main.__loader__ = file, loader("__main__", file)

    def execute() -> None:
        source: Any = main.__loader__
        code = (
            source.get_code("__main__")
            if is_compiled
            else compile(source.get_data(file), file, "exec", dont_inherit=True)
        )
        exec(code, vars(main))

    return _run(execute)


def _become(argv: list[str], first_path: str) -> ModuleType:
    """Makes this process look like the program's own, and returns its new, empty __main__.

    runpy.run_path would take that module away again while threads and exit handlers still need it.
    """
    main = ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    sys.modules["__main__"] = main
    if "__mp_main__" in sys.modules:
        sys.modules["__mp_main__"] = main
    sys.argv[:] = argv
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = first_path
    install()
    return main


def _run(program: Callable[[], Any]) -> int:
    try:
        program()
    except Exception as error:
        # The traceback starts in the program, as it would without us.
        trace = error.__traceback__
        while trace is not None and trace.tb_frame.f_globals is globals():
            trace = trace.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        return 1
    return 0
