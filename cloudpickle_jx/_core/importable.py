"""Whether another process with the same search path could import a module by its name."""

from __future__ import annotations

import importlib.machinery
import os
import sys
from typing import Any

MAIN_NAMES = ("__main__", "__mp_main__")

_STDLIB = os.path.dirname(os.__file__) + os.sep
_ALWAYS_BY_NAME = (*MAIN_NAMES, "cloudpickle_jx", "cloudpickle")


def is_standard(module: Any) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(file, str) and file.startswith(_STDLIB) and "-packages" not in file


def _working_folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        return ""


class ImportCheck:
    """Whether importing a name afresh would give the module that sys.modules has for it."""

    _latest: ImportCheck | None = None

    def __init__(self, search: tuple[Any, ...]) -> None:
        self._search = search
        #: Only an entry that is not absolute makes the working folder matter.
        self._folder = None if all(os.path.isabs(str(entry)) for entry in search[0]) else _working_folder()
        self._answers: dict[str, tuple[Any, bool]] = {}

    @classmethod
    def current(cls) -> ImportCheck:
        """Answers are kept for as long as imports would search the same places."""
        latest = cls._latest
        if (
            latest is None
            or latest._search != (sys.path, sys.meta_path)
            or (latest._folder is not None and latest._folder != _working_folder())
        ):
            latest = cls._latest = cls((list(sys.path), list(sys.meta_path)))
        return latest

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
        if not (spec.has_location and file):
            return True
        # A package that stands in for another may show that one's file as its own.
        origin = getattr(attributes.get("__spec__"), "origin", None)
        return spec.origin == origin or os.path.realpath(spec.origin) == os.path.realpath(file)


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
