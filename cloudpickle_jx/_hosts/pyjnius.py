"""pyjnius, another bridge to Java. Its JVM does not survive fork either, and its objects are refused."""

from __future__ import annotations

import functools
import importlib
import sys
from typing import Any, Callable

from cloudpickle_jx import Pickler, Unpickler
from cloudpickle_jx.errors import type_name
from cloudpickle_jx.extend import Backend, Carrier, Reducer, Reduction, Runtime, has_own_reduce, refusal


class Pyjnius(Runtime):
    def is_running(self) -> bool:
        return bool(getattr(sys.modules.get("jnius_config"), "vm_running", False))

    def survives_fork(self) -> bool:
        return False

    def owns(self, obj: Any) -> bool:
        return bool(_compiled_bases(type(obj)))

    def worker_setup(self) -> Callable[[], Any]:
        config = sys.modules["jnius_config"]
        return functools.partial(_configure, config.options, config.classpath)


def _configure(options: list[str], class_path: list[str] | None) -> None:
    """Has the worker's JVM start as the parent's did."""
    config: Any = importlib.import_module("jnius_config")
    if not config.vm_running:
        config.options, config.classpath = options, class_path


def _compiled_bases(cls: type) -> list[type]:
    """Those that pyjnius defines. Its exception is left out, since that holds only text."""
    return (
        [] if issubclass(cls, BaseException) else [base for base in cls.__mro__ if base.__module__ == "jnius"]
    )


class _Refusing(Carrier):
    module = "jnius"

    def reducer_for(self, cls: type) -> Reducer | None:
        bases = _compiled_bases(cls)
        if not bases or cls in self.dump.dispatch_table or has_own_reduce(cls, *bases):
            return None
        return _reduce


def _reduce(obj: Any) -> Reduction:
    if isinstance(obj, type) and obj.__module__ == "jnius.reflect":
        return sys.modules["jnius"].autoclass, (obj.__javaclass__.replace("/", "."),)  # type: ignore[attr-defined]
    if isinstance(obj, type):
        return NotImplemented
    raise refusal(
        type_name(type(obj)).removeprefix("jnius.reflect."),
        "it belongs to pyjnius, and only Java objects that are held through JPype can be copied",
        "Make it where it is used, or say how to rebuild it with copyreg.pickle(its class, reducer)",
    )


BACKEND = Backend("pyjnius", Pickler, Unpickler, carrier=_Refusing)
