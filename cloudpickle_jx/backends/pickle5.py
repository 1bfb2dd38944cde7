"""pickle5's compiled pair and its pure-Python pair."""

from __future__ import annotations

import pickle
from typing import Any

import pickle5
import pickle5.pickle

from ..core import PicklerCore, memo_property
from ..standins import last_of
from ..unpickler import UnpicklerCore
from .jvm import CARRIES_ALL
from .registry import Backend


class _Pickle5Core(PicklerCore):
    def reducer_override(self, obj: Any) -> Any:
        # pickle5 knows only its own PickleBuffer, and NumPy hands out the standard library's.
        if type(obj) is pickle.PickleBuffer:
            return last_of(pickle5.PickleBuffer(obj))
        return super().reducer_override(obj)

    def dump(self, obj: Any) -> None:
        try:
            super().dump(obj)
        except pickle5.PicklingError as error:
            raise pickle.PicklingError(*error.args) from error


class CompiledPickler(_Pickle5Core, pickle5.Pickler):
    engine = pickle5.Pickler
    memo = memo_property(pickle5.Pickler)


class CompiledUnpickler(UnpicklerCore, pickle5.Unpickler):
    pass


class PurePickler(_Pickle5Core, pickle5.pickle._Pickler):
    engine = pickle5.pickle._Pickler


class PureUnpickler(UnpicklerCore, pickle5.pickle._Unpickler):
    pass


COMPILED = Backend("pickle5", CompiledPickler, CompiledUnpickler, CARRIES_ALL)
PURE = Backend("pickle5-python", PurePickler, PureUnpickler, CARRIES_ALL)
