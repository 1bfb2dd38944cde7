"""The package's public names: where they are defined, and the module under which streams store them."""

from __future__ import annotations

import ast
import importlib.util
from collections.abc import Iterable
from types import FunctionType
from typing import Any


def listed_in_stub(package: Any) -> dict[str, str]:
    """Each name that the package's __init__.pyi imports, with the module that it imports it from."""
    stub = ast.parse(package.__loader__.get_data(f"{package.__path__[0]}/__init__.pyi"))
    return {
        alias.name: importlib.util.resolve_name("." * line.level + (line.module or ""), package.__name__)
        for line in stub.body
        if isinstance(line, ast.ImportFrom)
        for alias in line.names
    }


def claim(module: str, exported: Iterable[Any]) -> None:
    """Makes `module` the home of those of these objects that a private module of this package defines.

    A stream names a function or class by its __module__, and the private layout is free to change.
    """
    for each in exported:
        if isinstance(each, (type, FunctionType)) and each.__module__.startswith("cloudpickle_jx._"):
            each.__module__ = module
            if isinstance(each, type):
                own = [getattr(value, "__func__", value) for value in vars(each).values()]
                prefix = f"{each.__qualname__}."
                claim(
                    module, [value for value in own if getattr(value, "__qualname__", "").startswith(prefix)]
                )
