"""JPype's own JPickler and JUnpickler."""

from __future__ import annotations

import pickle
from typing import Any

import jpype
from jpype.pickle import JPickler, JUnpickler

from cloudpickle_jx import format
from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process import description, launch
from cloudpickle_jx.errors import BackendError, refusal
from cloudpickle_jx.extend import Backend, StandIn, call

_USE_DEFAULT = "Dump it with the default backend"


class CheckedJPickler(JPickler):
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, jpype.JArray) and internals.slice_of(obj) is not None:
            raise refusal(
                type(obj).__name__, "JPickler would write the whole array for a slice", _USE_DEFAULT
            )
        return NotImplemented

    def dump(self, obj: Any) -> None:
        try:
            super().dump(obj)
        except jpype.JException as error:
            raise refusal("a Java object", f"JPickler failed with {error}", _USE_DEFAULT) from error


class StartingJUnpickler(JUnpickler):
    def __init__(self, file: Any, **options: Any) -> None:
        # A file that JPickler wrote by itself describes no JVM.
        launch.ensure_started(None)
        super().__init__(file, **options)

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if name != "JUnserializer":
            return found

        class Explaining(found):  # type: ignore[misc, valid-type]
            def __call__(self, *arguments: Any) -> Any:
                try:
                    return super().__call__(*arguments)
                except jpype.JException as error:
                    raise pickle.UnpicklingError(f"JUnpickler failed with {error}") from error

        return Explaining


def _describe_jvm() -> StandIn:
    if not jpype.isJVMStarted():
        raise BackendError("backend 'jpickler' needs a running JVM: call jpype.startJVM first")
    return call(format.start_java, format.VERSION, description.current())


BACKEND = Backend(
    "jpickler", CheckedJPickler, StartingJUnpickler, frozenset({"java-serializable"}), prepare=_describe_jvm
)
