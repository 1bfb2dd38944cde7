"""The user's program: its script and its own modules, as against installed libraries."""

from __future__ import annotations

import ast
import functools
import os
import sys
import time
from types import ModuleType
from typing import Any

from cloudpickle_jx._core.importable import is_standard
from cloudpickle_jx._core.parsing import parse

_OUR_PACKAGE = __name__.partition(".")[0]
_INSTALLED_AT = time.time()


def own_modules() -> dict[str, ModuleType]:
    """The modules of the program that are imported now, by name. `__main__` comes last."""
    main = sys.modules["__main__"]
    found = {
        name: module
        for name, module in sys.modules.copy().items()
        if type(module) is ModuleType and module is not main and module.__name__ == name and is_own(name)
    }
    return {**found, "__main__": main}


def is_own(name: str) -> bool:
    """Whether this imported module is Python source that no installer has put in place."""
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    return isinstance(file, str) and name.partition(".")[0] != _OUR_PACKAGE and _is_own_file(name, file)


@functools.cache
def _is_own_file(name: str, file: str) -> bool:
    if not file.endswith(".py") or is_standard(sys.modules[name]):
        return False
    if not {"site-packages", "dist-packages"}.isdisjoint(file.split(os.sep)):
        return False
    root = file
    for _ in range(name.count(".") + 1 + file.endswith("__init__.py")):
        root = os.path.dirname(root)
    return not _holds_distributions(root)


@functools.cache
def _holds_distributions(folder: str) -> bool:
    """As the target of `pip install --target` does."""
    return os.path.isdir(folder) and any(name.endswith(".dist-info") for name in os.listdir(folder))


def is_being_imported(module: ModuleType) -> bool:
    """Then it is the module's top level that starts the worker, and must not run there again."""
    return bool(getattr(getattr(module, "__spec__", None), "_initializing", False))


def may_have_been_edited(module: ModuleType) -> bool:
    """Whether its file may no longer hold the code that this process runs."""
    try:
        return os.path.getmtime(module.__file__ or "") > _INSTALLED_AT
    except OSError:
        return True


def guarded_script() -> str | None:
    """The file of `__main__`, if it has a main guard, which makes it safe to run again."""
    file = getattr(sys.modules["__main__"], "__file__", None)
    return os.path.abspath(file) if file and _main_guards(file) else None


def names_bound_by_guard() -> set[str]:
    """An import of the script may bind these too, but never to what the parent has."""
    guards = _main_guards(getattr(sys.modules["__main__"], "__file__", ""))
    nodes = (node for guard in guards for node in ast.walk(guard))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


@functools.cache
def _main_guards(file: str) -> list[ast.If]:
    try:
        with open(file, "rb") as source:
            body = parse(source.read()).body
    except (OSError, SyntaxError, ValueError):
        return []
    return [node for node in body if isinstance(node, ast.If) and _tests_name(node.test)]


def _tests_name(test: Any) -> bool:
    return any(isinstance(node, ast.Name) and node.id == "__name__" for node in ast.walk(test))
