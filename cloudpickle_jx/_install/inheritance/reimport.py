"""Runs the program's top level again in a worker, for what it sets up in libraries."""

from __future__ import annotations

import builtins
import importlib
import importlib.util
import sys
from types import ModuleType
from typing import Any, NamedTuple


class Outline(NamedTuple):
    """The first record: the program's modules."""

    #: By name: the attributes with which to make the module empty, if it is not imported.
    modules: dict[str, dict[str, Any]]
    imported: set[str]
    #: By module: the names of its globals.
    names: dict[str, list[str]]
    #: The script's file, if it is to be imported, and its name if it was run with -m.
    script: str | None
    script_name: str | None
    environment: dict[str, str]


def import_program(outline: Outline) -> list[str]:
    """Gives `sys.modules` every module of the program. Returns a warning for each import that failed."""
    for name, attributes in outline.modules.items():
        if name not in outline.imported:
            _make_empty(name, attributes)
    main = sys.modules["__mp_main__"] = sys.modules["__main__"]
    failures = []
    # The script comes first, as it did in the parent.
    for name in dict.fromkeys(("__main__", *outline.modules)):
        try:
            if name in outline.imported:
                importlib.import_module(name)
            elif name == "__main__" and outline.script is not None:
                _run_script(main, outline.script, outline.script_name)
        except (Exception, SystemExit) as error:
            # Whatever can be pickled arrives all the same.
            failures.append(f"cloudpickle_jx: a new worker could not import {name} again: {error!r}")
            if name not in sys.modules:
                _make_empty(name, outline.modules[name])
    for name in outline.modules.keys() - outline.imported:
        package, _, last = name.rpartition(".")
        if package in sys.modules:
            setattr(sys.modules[package], last, sys.modules[name])
    return failures


def _make_empty(name: str, attributes: dict[str, Any]) -> None:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(attributes, __builtins__=builtins)


def _run_script(main: ModuleType, file: str, name: str | None) -> None:
    """Unlike multiprocessing's own import, this leaves the functions the module itself as their globals."""
    main.__spec__ = importlib.util.spec_from_file_location(name, file) if name else None
    with open(file, "rb") as source:
        code = compile(source.read(), file, "exec", dont_inherit=True)
    main.__name__ = "__mp_main__"
    try:
        exec(code, vars(main))
    finally:
        main.__name__ = "__main__"
