"""Brings a worker the reducers that its parent has registered with copyreg for Java classes."""

from __future__ import annotations

import copyreg
import dataclasses
import functools
import pickle
import sys
from typing import Any, Callable

from cloudpickle_jx._jvm.declarations import Declaration, declare
from cloudpickle_jx._jvm.objects.registered import java_reducers
from cloudpickle_jx.extend import Reduction, dumps_message

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]
_loaded = functools.cache(pickle.loads)


def for_workers() -> list[Callable[[], None]]:
    """Calls that declare them in a worker, and need no JVM there."""
    # A customizer's pickling methods reach a worker with the customizer.
    pairs = ((cls, reducer) for cls, reducer in java_reducers(_COPYREG).items() if cls in _COPYREG)
    return [functools.partial(declare, _Reducer(str(cls.class_.getName()), each)) for cls, each in pairs]


@dataclasses.dataclass(frozen=True)
class _Reducer(Declaration):
    #: In a worker, its pickle. That is loaded at its first use, since it may need the JVM.
    reducer: Any = None

    def __reduce__(self) -> Reduction:
        return _Reducer, (
            self.name,
            self.reducer if type(self.reducer) is bytes else dumps_message(self.reducer),
        )

    def tell(self, java: Any) -> None:
        if java.classes.has(self.name):
            cls = sys.modules["jpype"].JClass(java.classes.find(self.name))
            if cls not in _COPYREG:
                copyreg.pickle(cls, self)

    def __call__(self, obj: Any) -> Reduction:
        return _loaded(self.reducer)(obj)
