"""pickle5's compiled pair and its pure-Python pair."""

from __future__ import annotations

import pickle5
import pickle5.pickle

from cloudpickle_jx._core.pickling import PicklerCore, memo_property
from cloudpickle_jx._core.registry import CARRIES_ALL, Backend
from cloudpickle_jx._core.unpickler import UnpicklerCore


class CompiledPickler(PicklerCore, pickle5.Pickler):
    _jx_base = pickle5.Pickler
    memo = memo_property(pickle5.Pickler)


class CompiledUnpickler(UnpicklerCore, pickle5.Unpickler):
    pass


class PurePickler(PicklerCore, pickle5.pickle._Pickler):
    _jx_base = pickle5.pickle._Pickler


class PureUnpickler(UnpicklerCore, pickle5.pickle._Unpickler):
    pass


COMPILED = Backend("pickle5", CompiledPickler, CompiledUnpickler, CARRIES_ALL)
PURE = Backend("pickle5-python", PurePickler, PureUnpickler, CARRIES_ALL)
