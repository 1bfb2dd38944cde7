"""Registers the backends that ship, and the default pair's rules for Python objects."""

from __future__ import annotations

from cloudpickle_jx._core import registry
from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.pickler import Pickler
from cloudpickle_jx._core.unpickler import Unpickler
from cloudpickle_jx._reducers import reducer_for

Dump.python_rules = reducer_for
registry.register_backend(registry.Backend("cloudpickle", Pickler, Unpickler, registry.CARRIES_ALL))
registry.OFFERS.update(
    {
        "python": "cloudpickle_jx._backends.python:BACKEND",
        "pickle5": "cloudpickle_jx._backends.pickle5:COMPILED",
        "pickle5-python": "cloudpickle_jx._backends.pickle5:PURE",
        "dill": "cloudpickle_jx._backends.dill:BACKEND",
        "jvm": "cloudpickle_jx._jvm.backend:BACKEND",
        "pyjnius": "cloudpickle_jx._hosts.pyjnius:BACKEND",
        "jpickler": "cloudpickle_jx._jvm.jpickler:BACKEND",
    }
)
registry.AWAITED.update(jvm="_jpype", pyjnius="jnius")
registry.UNLISTED.add("pyjnius")
