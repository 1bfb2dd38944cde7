"""Registers the JVM, as another package would its runtime. JPype is imported only once the user has."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from cloudpickle_jx._core.pickler import Pickler
from cloudpickle_jx._core.registry import CARRIES_ALL, offer_backend
from cloudpickle_jx._core.unpickler import Unpickler
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx.extend import Backend, Carrier, Dump, StandIn, register_backend, register_host


@functools.cache
def _implementation() -> type[Carrier]:
    from cloudpickle_jx._jvm.objects.carrier import JavaCarrier

    return JavaCarrier


class _LazyCarrier(Carrier):
    module = "_jpype"

    @classmethod
    def begin(cls, dump: Dump, anchor: StandIn) -> Carrier:
        return _implementation()(dump, anchor)

    @classmethod
    def alone(cls, obj: Any) -> StandIn | None:
        return _implementation().alone(obj) if type(type(obj)).__module__ == "_jpype" else None

    @classmethod
    def guard(cls) -> contextlib.AbstractContextManager[Any]:
        from cloudpickle_jx._jvm.objects.other_picklers import refusing

        return refusing() if status.is_running() else contextlib.nullcontext()


def _jpickler() -> Backend:
    from cloudpickle_jx._jvm.jpickler import BACKEND

    return BACKEND


offer_backend("jpickler", _jpickler, own_files_name="jpype.pickle")
register_backend(Backend("jvm", Pickler, Unpickler, CARRIES_ALL, requires=("jpype",), carrier=_LazyCarrier))
register_host("jpype", "cloudpickle_jx._jvm.process.runtime:Jvm")
register_host("cloudpickle_jx", "cloudpickle_jx._jvm.process.children:Children")
register_host("pyspark.core.rdd", "cloudpickle_jx._jvm.spark_shuffles:patch")
# Where it is before PySpark 4.
register_host("pyspark.rdd", "cloudpickle_jx._jvm.spark_shuffles:patch")
