"""Remembers something about a code object for as long as that lives."""

from __future__ import annotations

import weakref
from types import CodeType
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class CodeCache(Generic[_Value]):
    """Like a WeakKeyDictionary, but no Python code runs as a key dies. `recompiling.attach` says why."""

    def __init__(self) -> None:
        self._values: dict[weakref.ref[CodeType], _Value] = {}

    def get(self, code: CodeType) -> _Value | None:
        return self._values.get(weakref.ref(code))

    def __setitem__(self, code: CodeType, value: _Value) -> None:
        self._values[weakref.ref(code, self._values.pop)] = value
