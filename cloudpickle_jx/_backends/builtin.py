"""Registers the backends that ship and need no JPype, and the default pair's rules for Python objects."""

from __future__ import annotations

from cloudpickle_jx._core.pickler import Pickler
from cloudpickle_jx._core.registry import CARRIES_ALL, PYTHON_RULES, Backend, offer_backend, register_backend
from cloudpickle_jx._core.unpickler import Unpickler
from cloudpickle_jx._reducers import reducer_for


def _python() -> Backend:
    from cloudpickle_jx._backends.python import BACKEND

    return BACKEND


def _pickle5() -> Backend:
    from cloudpickle_jx._backends.pickle5 import COMPILED

    return COMPILED


def _pickle5_python() -> Backend:
    from cloudpickle_jx._backends.pickle5 import PURE

    return PURE


def _dill() -> Backend:
    from cloudpickle_jx._backends.dill import BACKEND

    return BACKEND


PYTHON_RULES.append(reducer_for)
register_backend(Backend("cloudpickle", Pickler, Unpickler, CARRIES_ALL))
offer_backend("python", _python)
offer_backend("pickle5", _pickle5)
offer_backend("pickle5-python", _pickle5_python)
offer_backend("dill", _dill)
