"""What a program has registered with JPype: domains, customizers and conversions.

Libraries do that as they start the JVM, and skip it in a worker whose JVM runs already.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import linecache
import pickle
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

from cloudpickle_jx._jvm import internals
from cloudpickle_jx.extend import Patches, dumps_message, module_origin

#: Their import changes JPype's classes.
_ADD_ONS = ("jpype.beans", "jpype.nio", "jpype.dbapi2")


class Registration(NamedTuple):
    """A call on the hints that JPype keeps for one Java class."""

    java_class: str
    method: str
    arguments: tuple[Any, ...]

    def key(self) -> tuple[Any, ...]:
        """The same for the same line of source in any process."""
        return *self[:2], *(getattr(each, "__qualname__", None) or str(each) for each in self.arguments)


class Setup(NamedTuple):
    domains: dict[str, str] | None
    modules: list[str]
    #: Pickled one by one: Registrations, and customizers of imports.
    registered: list[bytes]


#: JPype keeps conversions where Python cannot read them, so they are noted as they are made.
_conversions: list[Registration] = []


def watch_conversions(patches: Patches) -> None:
    def register(method: str, original: Any, hints: Any, *arguments: Any) -> Any:
        name = next((name for name, each in internals.hints_by_class.copy().items() if each is hints), None)
        if name is not None:
            _conversions.append(Registration(name, method, arguments))
        return original(hints, *arguments)

    for method in internals.CONVERSION_METHODS:
        patches.wrap(internals.HINTS, method, functools.partial(register, method))


def _registrations() -> Iterator[Registration]:
    yield from _conversions
    for name, hints in list(internals.hints_by_class.items()):
        yield from (Registration(name, internals.ADD_BASE, (each,)) for each in hints.bases)
        yield from (
            Registration(name, internals.ADD_IMPLEMENTATION, (name, each)) for each in hints.implementations
        )


def _is_jpypes(obj: Any) -> bool:
    package = str(getattr(obj, "__module__", "builtins")).partition(".")[0]
    return internals.is_jpype_module(package) or package in ("cloudpickle_jx", "builtins")


def _registers_conversions(module: ModuleType) -> bool:
    jpype, names = sys.modules["jpype"], vars(module)
    if names.get("JConversion") is jpype.JConversion:
        return True
    return names.get("jpype") is jpype and _spells_decorator(str(names.get("__file__")))


@functools.cache
def _spells_decorator(file: str) -> bool:
    return any(line.startswith("@jpype.JConversion(") for line in linecache.getlines(file))


def record() -> Setup:
    imports = sys.modules.get("jpype.imports")
    # Their conversions may be older than install().
    modules = [
        name
        for name, module in sys.modules.copy().items()
        if type(module) is ModuleType
        and not internals.is_jpype_module(name)
        and name.partition(".")[0] != "cloudpickle_jx"
        and _registers_conversions(module)
        and module_origin(name) != "script"
    ]
    # The customizer, the converting function or the excluded type is the second argument, or the only one.
    items: list[Any] = [each for each in _registrations() if not _is_jpypes(each.arguments[:2][-1])]
    registered = []
    for item in (*items, *(internals.import_customizers() if imports else ())):
        # The worker's import of the module or script may still register it.
        with contextlib.suppress(pickle.PicklingError, TypeError):
            registered.append(dumps_message(item))
    modules += filter(sys.modules.__contains__, _ADD_ONS)
    return Setup(dict(internals.import_domains()) if imports else None, modules, registered)


def repeat_domains(setup: Setup) -> None:
    """In a new worker, before it imports the program."""
    if setup.domains is not None:
        internals.import_domains().update(setup.domains)


def repeat_rest(setup: Setup) -> None:
    """Once the program has registered what it does itself."""
    for name in setup.modules:
        importlib.import_module(name)
    for data in setup.registered:
        importlib.import_module("jpype")
        # Loading one by name imports its module, which then registers it.
        item = pickle.loads(data)
        if type(item) is not Registration:
            customizers = internals.import_customizers()
            if type(item).__qualname__ not in (type(each).__qualname__ for each in customizers):
                customizers.append(item)
        elif item.key() not in map(Registration.key, _registrations()):
            hints = internals.hints_of(item.java_class)
            getattr(hints, item.method)(*item.arguments)
