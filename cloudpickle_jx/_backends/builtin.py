"""Registers the backends that ship, and the default pair's rules for Python objects."""

from __future__ import annotations

from cloudpickle_jx._core.pickler import Pickler
from cloudpickle_jx._core.registry import CARRIES_ALL, PYTHON_RULES, Backend, offer_backend, register_backend
from cloudpickle_jx._core.unpickler import Unpickler
from cloudpickle_jx._reducers import reducer_for

PYTHON_RULES.append(reducer_for)
register_backend(Backend("cloudpickle", Pickler, Unpickler, CARRIES_ALL))
offer_backend("python", "cloudpickle_jx._backends.python:BACKEND")
offer_backend("pickle5", "cloudpickle_jx._backends.pickle5:COMPILED")
offer_backend("pickle5-python", "cloudpickle_jx._backends.pickle5:PURE")
offer_backend("dill", "cloudpickle_jx._backends.dill:BACKEND")
offer_backend("jvm", "cloudpickle_jx._jvm.backend:BACKEND", carries_for="_jpype")
offer_backend("pyjnius", "cloudpickle_jx._hosts.pyjnius:BACKEND", carries_for="jnius", is_listed=False)
offer_backend("jpickler", "cloudpickle_jx._jvm.jpickler:BACKEND", own_files_name="jpype.pickle")
