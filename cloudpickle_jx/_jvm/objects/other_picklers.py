"""Gives JPype's types the reduce protocol, so that picklers which are not ours can write them."""

from __future__ import annotations

import contextlib
import copyreg
import functools
import pickle
import pkgutil
import threading
from collections.abc import Iterator
from typing import Any

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.objects import handles, reductions
from cloudpickle_jx._jvm.objects.instalments import Anchor, OnDemand, Stream, class_stand_in
from cloudpickle_jx._jvm.objects.memo_state import with_state
from cloudpickle_jx._jvm.objects.registered import Redirect, is_java_class
from cloudpickle_jx.errors import RefusedError, refusal, without_type_error
from cloudpickle_jx.extend import Patches, Reduced, Reduction, StandIn, last_of

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]
#: Their picklers take a Java class or method for a Python one, and would copy it by value without asking it.
#: Many libraries, Ray and Spark among them, have a copy of cloudpickle inside.
_BY_VALUE_MODULES = ("*.cloudpickle", "*.cloudpickle_fast", "dill._dill")


class _ThisThread(threading.local):
    is_refusing = False


_thread = _ThisThread()
_lock = threading.RLock()
_holders = 0
_patches = Patches()


@contextlib.contextmanager
def carrying() -> Iterator[None]:
    """While this lasts, every pickler carries Java objects. It needs a running JVM."""
    global _holders, _patches
    with _lock:
        _holders += 1
        if _holders == 1:
            _patches = Patches()
            _patch(_patches)
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _patches.active = False
                _patches.undo()


@contextlib.contextmanager
def refusing() -> Iterator[None]:
    """While this lasts, other picklers on this thread refuse them: for a backend that claims no Java."""
    with carrying():
        before, _thread.is_refusing = _thread.is_refusing, True
        try:
            yield
        finally:
            _thread.is_refusing = before


def _patch(patches: Patches) -> None:
    patches.set(internals.OBJECT, "__reduce_ex__", _reduce_object)
    patches.set(internals.PROXY, "__reduce_ex__", _reduce_proxy)
    patches.set_item(_COPYREG, internals.CLASS, _reduce_class)
    for cls in (internals.METHOD, internals.FIELD, internals.PACKAGE):
        patches.set(cls, "__reduce_ex__", _reduce_member_or_package)
    _redirect_registered(patches)
    for module in _BY_VALUE_MODULES:
        patches.when_imported(module, functools.partial(_patch_picklers_in, patches))


def _reduce_object(obj: Any, protocol: int = 2) -> Reduction:
    if _thread.is_refusing:
        if type(obj) in handles.PRIMITIVES:
            return handles.reduce_primitive(obj)
        raise _refusal(type(obj))
    # The attributes belong to this very wrapper, which is memoized before a cycle can lead back to it.
    return with_state(Stream, obj, getattr(obj, "__dict__", None) or None)


def _reduce_class(cls: Any) -> Reduction:
    if handles.is_part_of_jpype(cls):
        return cls.__name__
    if _thread.is_refusing:
        raise _refusal(cls)
    return with_state(Stream, cls)


def _reduce_proxy(proxy: Any, protocol: int) -> Reduction:
    if type(proxy).__reduce__ is object.__reduce__:
        return _reduce_handle(reductions.reduce_proxy, proxy)
    reduction = proxy.__reduce__()
    if isinstance(reduction, str) or _thread.is_refusing:
        return reduction
    # The module of an @JImplements class may need the JVM as it is imported.
    return Reduced(last_of(OnDemand(None), _with_class_stand_ins(reduction[0]))), *reduction[1:]


def _reduce_member_or_package(handle: Any, protocol: int = 2) -> Reduction:
    is_package = type(handle) is internals.PACKAGE
    return _reduce_handle(reductions.reduce_package if is_package else reductions.reduce_member, handle)


def _reduce_handle(reduce: Any, handle: Any) -> Reduction:
    if _thread.is_refusing:
        raise _refusal(type(handle))
    try:
        function, arguments, *state = reduce(OnDemand(None), handle)
    except RefusedError as error:
        raise without_type_error(error) from None
    return function, tuple(map(_with_class_stand_ins, arguments)), *state


def _with_class_stand_ins(argument: Any) -> Any:
    if type(argument) is tuple and all(type(each) is internals.CLASS for each in argument):
        return tuple(map(class_stand_in, argument))
    if type(argument) is type and internals.is_unnamed_implementation(argument):
        return _Implementation(argument)
    return class_stand_in(argument) if type(argument) is internals.CLASS else argument


class _Implementation(StandIn):
    """Loads as an @JImplements class. Older JPypes put a subclass that pickle cannot find in its place."""

    def __init__(self, cls: type) -> None:
        self.cls = cls

    def __reduce__(self) -> Reduction:
        written = self.cls.__bases__[0]
        name = f"{written.__module__}:{written.__qualname__}"
        with contextlib.suppress(ImportError, AttributeError, ValueError):
            if pkgutil.resolve_name(name) is self.cls:
                return pkgutil.resolve_name, (name,)
        return last_of(self.cls)


def _refusal(cls: type) -> RefusedError:
    return refusal(cls.__name__, "this backend cannot write what JPype hands out", "Use the default backend")


def _redirect_registered(patches: Patches) -> None:
    """Pickle would call a Java class's reducer once per wrapper, and again for Java's own references."""

    def redirect(cls: Any) -> None:
        reducer = _COPYREG.get(cls)
        if is_java_class(cls) and reducer is not None and type(reducer) is not Redirect:
            _COPYREG[cls] = Redirect(reducer, functools.partial(_reduce_registered, reducer))

    def register(original: Any, ob_type: Any, *arguments: Any, **options: Any) -> None:
        original(ob_type, *arguments, **options)
        redirect(ob_type)

    def put_back() -> None:
        _COPYREG.update(
            {cls: each.reducer for cls, each in _COPYREG.copy().items() if type(each) is Redirect}
        )

    for cls in list(_COPYREG):
        redirect(cls)
    patches.wrap(copyreg, "pickle", register)
    patches.on_undo(put_back)


def _reduce_registered(reducer: Any, obj: Any) -> Reduction:
    return reducer(obj) if _thread.is_refusing else _reduce_object(obj)


def _patch_picklers_in(patches: Patches, module: Any) -> None:
    for cls in {each for each in vars(module).copy().values() if type(each) is type}:
        if issubclass(cls, (pickle.Pickler, pickle._Pickler)) and cls.__module__ == module.__name__:
            _ask_before_copying(cls, patches)


def _ask_before_copying(pickler: type, patches: Patches) -> None:
    stock = getattr(pickler, "reducer_override", lambda self, obj: NotImplemented)

    def reducer_override(self: Any, obj: Any) -> Reduction:
        cls = type(obj)
        if cls is internals.CLASS and patches.active:
            return _reduce_class(obj)
        if (cls is internals.METHOD or cls is internals.PACKAGE) and patches.active:
            return _reduce_member_or_package(obj)
        if cls is _Implementation:
            return last_of(obj.cls)
        if cls is Anchor:
            obj.writes_functions = True
        return stock(self, obj)

    patches.set(pickler, "reducer_override", reducer_override)
