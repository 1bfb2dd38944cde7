"""Keeps the private layout out of stored streams, which name a function or class by its __module__."""

from __future__ import annotations

from collections.abc import Iterable
from types import FunctionType
from typing import Any


def claim(module: str, exported: Iterable[Any]) -> None:
    """Makes `module` the home of those of these objects that a private module of this package defines."""
    for each in exported:
        if isinstance(each, (type, FunctionType)) and each.__module__.startswith("cloudpickle_jx._"):
            each.__module__ = module
            if isinstance(each, type):
                own = [getattr(value, "__func__", value) for value in vars(each).values()]
                prefix = f"{each.__qualname__}."
                claim(
                    module, [value for value in own if getattr(value, "__qualname__", "").startswith(prefix)]
                )
