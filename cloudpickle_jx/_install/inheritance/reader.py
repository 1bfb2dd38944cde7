"""The worker's side: imports the program, and puts the parent's values in its modules and classes."""

from __future__ import annotations

import contextlib
import importlib
import os
import random
import sys
from types import ModuleType
from typing import Any, Callable, NamedTuple

from cloudpickle_jx._install.inheritance import reimport
from cloudpickle_jx._install.inheritance.missing import Missing
from cloudpickle_jx._install.inheritance.reimport import Outline

_UNNAMED = "no function of the program names it, so it was not sent"


class Next(NamedTuple):
    """Says what the next record holds, for the error if it cannot be loaded."""

    what: str
    #: Called once every variable is in place.
    action: Callable[[], Any] | None = None


class Process(NamedTuple):
    process: Any


class End(NamedTuple):
    #: The module and name of each global that was not sent.
    unnamed: list[tuple[str, str]]
    submodules: list[str]


def read(load: Callable[[], Any], first_folder: str | None, after_import: Callable[[], Any]) -> Any:
    """Loads the records that `Writer` wrote, and returns the process. The script ran in `first_folder`."""
    outline: Outline = load()
    actions = []
    with reimport.without_effects() as warnings:
        with _then_restoring(outline.environment, first_folder):
            warnings += reimport.import_program(outline)
        after_import()
        record, what = None, "the program"
        while type(record) is not End:
            try:
                record = load()
            except Exception as error:
                vars(error).setdefault("__notes__", []).append(f"when loading {what} in a new worker")
                raise
            if type(record) is Next:
                what = record.what
                actions += filter(None, [record.action])
            elif type(record) is Process:
                process = record.process
        _remove_leftovers(outline, record)
    for name in record.submodules:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    # Fork does so too, where the script's top level may have given every worker the same seed.
    random.seed()
    for action in actions:
        action()
    return process


@contextlib.contextmanager
def _then_restoring(environment: dict[str, str], first_folder: str | None) -> Any:
    """The program's top level runs where it first did, and what it sets gives way to the parent's."""
    folder, path, arguments = os.getcwd(), list(sys.path), list(sys.argv)
    with contextlib.suppress(OSError):
        os.chdir(first_folder or folder)
    yield
    os.chdir(folder)
    sys.path[:], sys.argv[:] = path, arguments
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update(environment)


def _remove_leftovers(outline: Outline, end: End) -> None:
    """The import's own value for a global may no longer be the parent's."""
    for module, names in outline.names.items():
        namespace = vars(sys.modules[module])
        for name in namespace.keys() - names:
            if not name.startswith("__"):
                del namespace[name]
    for module, name in end.unnamed:
        assign(module, None, name, Missing("a global", _UNNAMED, f"{module}.{name}"))


def assign(module: str, owner: type | None, name: str, value: Any) -> None:
    if owner is None:
        vars(sys.modules[module])[name] = value
    elif vars(owner).get(name, owner) is not value:
        # A metaclass's hook has had its say in the parent. A compiled one allows no way around it.
        try:
            type.__setattr__(owner, name, value)
        except TypeError:
            setattr(owner, name, value)


def module_named(name: str) -> ModuleType:
    return sys.modules[name]


def library_global(library: str, name: str) -> Any:
    try:
        return getattr(importlib.import_module(library), name)
    except (ImportError, AttributeError) as error:
        return Missing("a global", f"it was set on a library's module: {error}", f"{library}.{name}")
