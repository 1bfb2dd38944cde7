"""The worker's side: imports the program, and puts the parent's values in its modules and classes."""

from __future__ import annotations

import contextlib
import importlib
import random
import sys
import warnings
from types import ModuleType
from typing import Any, Callable, NamedTuple

from cloudpickle_jx._install.fork_state import importing, remade
from cloudpickle_jx._install.fork_state.missing import Missing
from cloudpickle_jx._install.fork_state.records import Records, unloadable

_UNNAMED = "no function of the program names it, so it was not sent"
_REMADE = (
    "cloudpickle_jx cannot pickle {}, so workers use what their own import has made, without any change that "
    "the parent has made since. Make such changes in an initializer"
)


class Next(NamedTuple):
    """Says which variable the next record sets, in case that cannot be loaded."""

    path: str
    module: str
    owner: type | None
    name: str


class State(NamedTuple):
    """A library's state. It is applied at once, or else when every variable is in place."""

    apply: Callable[[], Any]
    at_once: bool = False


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
    """Loads what `Writer` wrote, and returns the process. The program began in `first_folder`."""
    outline, _ = records.load("")
    importing.import_program(outline, first_folder, lambda spare: _load_variables(Records(spare)))
    after_import()
    process, states, end = _load_variables(records)
    _remove_leftovers(outline, end)
    for name in end.submodules:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    # Fork does so too, where a module's top level may have given every worker the same seed.
    random.seed()
    for state in states:
        state.apply()
    if remade.to_report:
        warnings.warn(_REMADE.format(", ".join(remade.to_report)), RuntimeWarning, stacklevel=1)
    return process


def _load_variables(records: Records) -> tuple[Any, list[State], End]:
    process, states, variable = None, [], None
    while True:
        record, error = records.load(variable.path if variable else "a global")
        if error is not None and variable is not None and type(record) not in (Part, Next, State, Process):
            _give_up(variable, error)
        elif type(record) is Process:
            if error is not None:
                raise error
            process = record.process
        elif type(record) is State and record.at_once:
            if error is not None:
                raise error
            record.apply()
        elif type(record) is State and error is None:
            states.append(record)
        elif type(record) is End:
            records.close()
            return process, states, record
        variable = record if type(record) is Next else None


def _give_up(variable: Next, error: Exception) -> None:
    path, module, owner, name = variable
    if type(owner) is not Missing:
        assign(module, owner, name, unloadable(path, error))


def _remove_leftovers(outline: importing.Outline, end: End) -> None:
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


def globals_of(module: str) -> dict[str, Any]:
    return vars(sys.modules[module])
