"""The worker's side: imports the program, and puts the parent's values in its modules and classes."""

from __future__ import annotations

import abc
import contextlib
import gc
import os
import random
import sys
import warnings
from types import ModuleType
from typing import Any, NamedTuple

from cloudpickle_jx._install import program, start_failure
from cloudpickle_jx._install.fork_state import importing, records
from cloudpickle_jx._install.fork_state.missing import Missing
from cloudpickle_jx.errors import type_name

# The labels of records. Any other record assigns variables as it loads, and its label is their path.
#: A call to make at once.
STEP = "a step of the worker's start"
#: A call to make once every variable is in place. One that cannot be loaded is left out.
STATE = "a library's state"
PROCESS = "the process"

#: By module: why its import was given up.
_given_up: dict[str, str] = {}
#: The paths of the globals of which this worker is to warn.
_to_report: list[str] = []
#: By id: the classes that an import made before it was given up.
_kept: set[int] = set()


class Outline(NamedTuple):
    #: By name: the attributes with which to make the module empty, if it is not imported.
    modules: dict[str, dict[str, Any]]
    fallbacks: importing.Fallbacks
    environment: dict[str, str]
    #: Where and when the program began.
    folder: str
    began: float


def read(data: bytes, labels: list[str]) -> Any:
    """Loads what `Writer` wrote, and returns the process."""
    process, states, loading = None, [], records.load(data, labels)
    _, channels, _ = next(loading)
    try:
        for label, value, error in loading:
            if error is not None and label in (STEP, PROCESS):
                raise error
            if label == STEP:
                value()
            elif label == PROCESS:
                process = value
            elif label == STATE and error is None:
                states.append(value)
        # Fork does so too, where a module's top level may have given every worker the same seed.
        random.seed()
        for state in states:
            state()
    except Exception as error:
        start_failure.report(error, channels)
    start_failure.watch_initializer(process, channels)
    if _to_report:
        message = (
            f"cloudpickle_jx cannot pickle {', '.join(_to_report)}, so workers use what their own import has "
            "made, without any change that the parent has made since. Make such changes in an initializer"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=1)
    return process


def import_program(outline: Outline) -> None:
    program.began = outline.began
    _set_environment(outline.environment)
    _given_up.update(importing.import_program(outline.modules, outline.fallbacks, outline.folder))
    _set_environment(outline.environment)
    for name in outline.modules:
        package, _, last = name.rpartition(".")
        if package in sys.modules:
            vars(sys.modules[package]).setdefault(last, sys.modules[name])


def _set_environment(environment: dict[str, str]) -> None:
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update(environment)


def module_named(name: str) -> ModuleType:
    return sys.modules[name]


def assign(owner: Any, name: str, value: Any) -> None:
    """Sets a module's global, or a class's attribute."""
    _retire(vars(owner).get(name))
    if type(owner) is ModuleType:
        vars(owner)[name] = value
    elif vars(owner).get(name, owner) is not value:
        # A metaclass's hook has had its say in the parent. A compiled one allows no way around it.
        try:
            type.__setattr__(owner, name, value)
        except TypeError:
            setattr(owner, name, value)


def _retire(replaced: Any) -> None:
    """Keeps alive what the import has made. Text and arrays run no code as they go, and may be large."""
    if gc.is_tracked(replaced):
        records.never_destroyed.append(replaced)


def settle_module(module: ModuleType, names: list[str], unsent: list[str]) -> None:
    """Of the globals that the import has made, the parent may have deleted or changed some."""
    for name in vars(module).keys() - names:
        if not name.startswith("__"):
            _retire(vars(module).pop(name))
    for name in unsent:
        reason = "no function of the program names it, so it was not sent"
        assign(module, name, Missing(f"{module.__name__}.{name}", "a global", reason))


def settle_class(cls: Any, names: list[str], virtual_subclasses: list[type]) -> None:
    """Does to a class that the import has made what the parent has done since, beside assignments."""
    if type(cls) is Missing:
        return
    for name in vars(cls).keys() - names:
        if not (name.startswith("_") and name.endswith("_")):
            _retire(vars(cls)[name])
            with contextlib.suppress(TypeError):
                type.__delattr__(cls, name)
    for each in virtual_subclasses:
        if type(each) is not Missing:
            abc.ABCMeta.register(cls, each)


def register(generic: Any, cls: type, implementation: Any) -> None:
    if type(cls) is not Missing:
        generic.register(cls, implementation)


def made_by_import(module: str, steps: Any, kind: str, report: str | None, otherwise: tuple[str, ...]) -> Any:
    """For an object that cannot be pickled: the one that the import has made in its place, or a `Missing`."""
    with contextlib.suppress(Exception):
        found: Any = sys.modules[module]
        for move, key in steps:
            found = move(found, key)
        if type_name(type(found)) == kind:
            _to_report.extend([report] if report else [])
            return found
    path, culprit, reason, way_out = otherwise
    if module in _given_up:
        reason = f"{reason.rstrip('.')}. Its import of {module} was given up, as {_given_up[module]}"
        way_out = "Make it in a pool's initializer"
    return Missing(path, culprit, reason, way_out)


def load_fallback(data: bytes, count: int) -> None:
    for _ in records.load(data, ["a global"] * count):
        pass


def kept_or_new(module: str, qualname: str, make: Any, arguments: Any) -> Any:
    """Libraries know a class that the import made before it was given up, so that one is kept."""
    found = program.find(sys.modules.get(module), qualname)
    if issubclass(type(found), type) and (found.__module__, found.__qualname__) == (module, qualname):
        _kept.add(id(found))
        return found
    return make(*arguments)


def fill_if_new(cls: type, state: tuple[Any, Any]) -> None:
    if id(cls) not in _kept:
        state[0](cls, state[1])
