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
from cloudpickle_jx._install.inheritance.definitions import is_adopted
from cloudpickle_jx._install.inheritance.effects import without_effects
from cloudpickle_jx._install.inheritance.missing import Missing
from cloudpickle_jx._install.inheritance.records import Records, unloadable
from cloudpickle_jx._install.inheritance.reimport import Outline

_UNNAMED = "no function of the program names it, so it was not sent"


class Next(NamedTuple):
    """Says which variable the next record sets, in case that cannot be loaded."""

    path: str
    module: str
    owner: type | None
    name: str


class State(NamedTuple):
    """A library's state. It is applied once every variable is in place."""

    apply: Callable[[], Any]


class Part(NamedTuple):
    """A part of a variable's value, sent ahead to find out whether it can be."""

    value: Any


class Process(NamedTuple):
    process: Any


class End(NamedTuple):
    #: The module and name of each global that was not sent.
    unnamed: list[tuple[str, str]]
    submodules: list[str]


def read(records: Records, first_folder: str | None, after_import: Callable[[], Any]) -> Any:
    """Loads what `Writer` wrote, and returns the process. The script first ran in `first_folder`."""
    outline, _ = records.load("")
    with without_effects(outline.modules) as warnings:
        with _then_restoring(outline.environment, first_folder):
            warnings += reimport.import_program(outline)
        after_import()
        process, states, end = _load_variables(records)
        records.close()
        _remove_leftovers(outline, end)
    for name in end.submodules:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    # Fork does so too, where the script's top level may have given every worker the same seed.
    random.seed()
    for state in states:
        state.apply()
    return process


def _load_variables(records: Records) -> tuple[Any, list[State], End]:
    process, states, variable = None, [], None
    while True:
        record, error = records.load(variable.path if variable else "the process")
        if error is not None and variable is not None and type(record) not in (Part, Next, State, Process):
            _give_up(variable, error)
        elif type(record) is Process:
            if error is not None:
                raise error
            process = record.process
        elif type(record) is State and error is None:
            states.append(record)
        elif type(record) is End:
            return process, states, record
        variable = record if type(record) is Next else None


def _give_up(variable: Next, error: Exception) -> None:
    path, module, owner, name = variable
    if type(owner) is not Missing and not is_adopted(vars(owner or sys.modules[module]).get(name)):
        assign(module, owner, name, unloadable(path, error))


@contextlib.contextmanager
def _then_restoring(environment: dict[str, str], first_folder: str | None) -> Any:
    """The program's top level runs where it first did, and what it sets gives way to the parent's."""
    folder, path, arguments = os.getcwd(), list(sys.path), list(sys.argv)
    with contextlib.suppress(OSError):
        os.chdir(first_folder or folder)
    _set_environment(environment)
    yield
    os.chdir(folder)
    sys.path[:], sys.argv[:] = path, arguments
    _set_environment(environment)


def _set_environment(environment: dict[str, str]) -> None:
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
