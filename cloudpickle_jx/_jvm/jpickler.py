"""JPype's own JPickler and JUnpickler."""

from __future__ import annotations

import pickle
from typing import Any

import jpype
from jpype.pickle import JPickler, JUnpickler

from cloudpickle_jx import format
from cloudpickle_jx._jvm import declarations, internals
from cloudpickle_jx._jvm.left_out import LeftOut
from cloudpickle_jx._jvm.migrations import Migration
from cloudpickle_jx._jvm.process import description, launch
from cloudpickle_jx.errors import BackendError, refusal
from cloudpickle_jx.extend import Backend, StandIn, call

_USE_DEFAULT = "Dump it with the default backend"


def _names(data: bytes, name: str) -> bool:
    """Whether Java's own serialization has written this name of a class or a field, with its length."""
    return len(name.encode()).to_bytes(2, "big") + name.encode() in data


def _check_unchanged(data: bytes) -> None:
    """Java's own streams drop a renamed field's value, and leave an added field at zero."""
    for said in declarations.all_of(Migration):
        is_old = any(_names(data, old) for old in said.renamed) or not all(
            _names(data, new) for new in said.added
        )
        if is_old and _names(data, said.name):
            raise pickle.UnpicklingError(
                f"JUnpickler cannot obey migrate for {said.name}. Load the stream with the version of the "
                "class that wrote it, and dump it again with the default backend"
            )


class CheckedJPickler(JPickler):
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, jpype.JArray) and internals.slice_of(obj) is not None:
            raise refusal(
                type(obj).__name__, "JPickler would write the whole array for a slice", _USE_DEFAULT
            )
        if not isinstance(obj, jpype.JObject):
            return NotImplemented
        reduction = self.dispatch_table[type(obj)](obj)
        for said in declarations.all_of(LeftOut):
            if (said.fields or said.then) and _names(reduction[1][0], said.name):
                raise refusal(said.name, "JPickler cannot obey copy_without", _USE_DEFAULT)
        return reduction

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
                _check_unchanged(arguments[0])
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
