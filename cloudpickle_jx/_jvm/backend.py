"""The JVM's backend, like another package's for its runtime. JPype is imported only once the user has."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from cloudpickle_jx import Pickler, Unpickler
from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx.extend import Backend, Carrier, Dump, StandIn


@functools.cache
def _implementation() -> type[Carrier]:
    from cloudpickle_jx._jvm.objects.carrier import JavaCarrier

    return JavaCarrier


class _LazyCarrier(Carrier):
    module = internals.NATIVE_MODULE

    @classmethod
    def begin(cls, dump: Dump, anchor: StandIn) -> Carrier:
        return _implementation()(dump, anchor)

    @classmethod
    def alone(cls, obj: Any) -> Any:
        return _implementation().alone(obj) if type(type(obj)).__module__ == cls.module else obj

    @classmethod
    def guard(cls) -> contextlib.AbstractContextManager[Any]:
        from cloudpickle_jx._jvm.objects.other_picklers import refusing

        return refusing() if status.is_running() else contextlib.nullcontext()


_CARRIES = frozenset({"functions", "java", "java-serializable"})
BACKEND = Backend("jvm", Pickler, Unpickler, _CARRIES, requires=("jpype",), carrier=_LazyCarrier)
