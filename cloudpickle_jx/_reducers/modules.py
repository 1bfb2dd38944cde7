"""Modules: by name where an import would find them again, otherwise by value."""

from __future__ import annotations

import importlib.machinery
import os
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

from cloudpickle_jx._core.standins import Reduction, call, last_of

if TYPE_CHECKING:
    from cloudpickle_jx._core.dump import Dump

MAIN_NAMES = ("__main__", "__mp_main__")

_STDLIB = os.path.dirname(os.__file__) + os.sep
_ALWAYS_BY_NAME = (*MAIN_NAMES, "cloudpickle_jx", "cloudpickle")
# What relative imports and a look at __file__ need.
_IDENTITY = ("__package__", "__name__", "__path__", "__file__")


def is_standard(module: Any) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(file, str) and file.startswith(_STDLIB) and "-packages" not in file


class ImportCheck:
    """Whether importing a name afresh would give the module that sys.modules has for it."""

    _latest: ImportCheck | None = None

    def __init__(self, search: tuple[Any, ...]) -> None:
        self._search = search
        self._answers: dict[str, tuple[Any, bool]] = {}

    @classmethod
    def current(cls) -> ImportCheck:
        """Answers are kept for as long as imports would search the same places."""
        try:
            folder = os.getcwd()
        except OSError:
            folder = ""
        if cls._latest is None or cls._latest._search != (sys.path, sys.meta_path, folder):
            cls._latest = cls((list(sys.path), list(sys.meta_path), folder))
        return cls._latest

    def can_import(self, name: str) -> bool:
        module = sys.modules.get(name)
        known = self._answers.get(name)
        if known is None or known[0] is not module:
            known = self._answers[name] = module, self._check(name, module)
        return known[1]

    def _check(self, name: str, module: Any) -> bool:
        attributes = getattr(module, "__dict__", {})
        file = attributes.get("__file__")
        if name.partition(".")[0] in _ALWAYS_BY_NAME or is_standard(module):
            return True
        if isinstance(file, str) and file.endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES)):
            return True  # Compiled code cannot go by value.
        parent = name.rpartition(".")[0]
        search_path = None
        if parent:
            if not self.can_import(parent):
                return False
            search_path = getattr(sys.modules.get(parent), "__path__", None)
            if parent not in sys.modules:
                search_path = getattr(_find(parent, None), "submodule_search_locations", None) or []
            elif not file or "-packages" in file or search_path is None:
                return True  # Packages make such modules up as they are imported.
        elif module is not None and not file and not {"__builtins__", "__path__"} & attributes.keys():
            return True  # Built in, or made by compiled code.
        spec = _find(name, search_path)
        if spec is None:
            return False
        return not (spec.has_location and file) or os.path.realpath(spec.origin) == os.path.realpath(file)


def _find(name: str, search_path: Any) -> Any:
    # importlib.util.find_spec would answer from sys.modules.
    for finder in list(sys.meta_path):
        try:
            spec = finder.find_spec(name, search_path)
        except (AttributeError, ImportError, KeyError):
            continue
        if spec is not None:
            return spec
    return None


def reduce_module(dump: Dump, module: ModuleType) -> Reduction:
    if dump.module_travels_by_name(module):
        return dump.upstream.import_module, (module.__name__,)
    # The loader describes a file of this machine, and may hold anything.
    state = {
        name: value for name, value in vars(module).items() if name not in ("__builtins__", "__loader__")
    }
    if module.__name__ in sys.modules:
        state.pop("__spec__", None)
    return (*last_of(_empty_module(dump, vars(module))), state)


def reduce_special_module(dump: Dump, module: ModuleType) -> Reduction:
    """An instance of a subclass, such as torch.ops, can only be imported."""
    is_importable = sys.modules.get(module.__name__) is module and dump.module_travels_by_name(module)
    return reduce_module(dump, module) if is_importable else NotImplemented


def namespace_for(dump: Dump, namespace: dict[str, Any]) -> Any:
    """What loads as the globals of every by-value function that shares `namespace`."""
    session = dump.session
    if id(namespace) not in session.namespaces:
        name = namespace.get("__name__")
        module = sys.modules.get(name) if isinstance(name, str) else None
        if isinstance(name, str) and (module is None or not dump.module_travels_by_name(module)):
            # If the module travels too, its functions must see its attributes.
            session.namespaces[id(namespace)] = call(vars, _empty_module(dump, namespace))
        else:
            session.namespaces[id(namespace)] = _identity(namespace)
            session.shells.setdefault(id(namespace), (namespace, None))
    return session.namespaces[id(namespace)]


def _empty_module(dump: Dump, namespace: dict[str, Any]) -> Any:
    shells = dump.session.shells
    if shells.get(id(namespace), (None, None))[1] is None:
        module = call(dump.upstream.make_module, namespace["__name__"], _identity(namespace))
        shells[id(namespace)] = namespace, module
    return shells[id(namespace)][1]


def _identity(namespace: dict[str, Any]) -> dict[str, Any]:
    return {name: namespace[name] for name in _IDENTITY if name in namespace}
