"""Brings a worker the reducers that its parent has registered with copyreg for Java classes."""

from __future__ import annotations

import copyreg
import dataclasses
import functools
import pickle
from typing import Any, Callable

from cloudpickle_jx._jvm.declarations import Declaration, declare
from cloudpickle_jx.extend import Reducer, Reduction, dumps_message

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]


def registered_reducers() -> dict[Any, Reducer]:
    from cloudpickle_jx._jvm.objects.registered import java_reducers

    # A customizer's pickling methods reach a worker with the customizer.
    return {cls: reducer for cls, reducer in java_reducers(_COPYREG).items() if cls in _COPYREG}


def declaring(cls: Any, reducer: Reducer) -> Callable[[], None]:
    """A call for a worker, which needs no JVM there."""
    return functools.partial(declare, _ParentsReducer(str(cls.class_.getName()), dumps_message(reducer)))


@dataclasses.dataclass(frozen=True)
class _ParentsReducer(Declaration):
    #: Loaded at its first use, since it may need the JVM or a module that is still being imported.
    pickled: bytes = b""

    def tell(self, java: Any) -> None:
        import jpype

        if (
            java.classes.has(self.name)
            and (cls := jpype.JClass(java.classes.find(self.name))) not in _COPYREG
        ):
            copyreg.pickle(cls, self)

    def __call__(self, obj: Any) -> Reduction:
        return _loaded(self.pickled)(obj)


_loaded = functools.cache(pickle.loads)
