"""The default pair, with a carrier for Java objects. JPype is imported only once the user has."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from ..dispatch import Dump
from ..jvm import fork
from ..pickler import Pickler
from ..standins import StandIn
from ..unpickler import Unpickler
from .registry import Backend, Carrier

CARRIES_ALL = frozenset({"functions", "java", "java-serializable"})


@functools.cache
def _implementation() -> type[Carrier]:
    from ..jvm.carrier import JavaCarrier

    return JavaCarrier


class _LazyCarrier(Carrier):
    module = "_jpype"

    @classmethod
    def begin(cls, dump: Dump, anchor: StandIn) -> Carrier:
        return _implementation()(dump, anchor)

    @classmethod
    def guard(cls) -> contextlib.AbstractContextManager[Any]:
        from ..jvm.guard import plain_pickle_refuses

        return plain_pickle_refuses() if fork.is_running() else contextlib.nullcontext()


BACKEND = Backend("jvm", Pickler, Unpickler, CARRIES_ALL, requires=("jpype",), carrier=_LazyCarrier)
