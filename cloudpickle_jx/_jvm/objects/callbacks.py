"""Python objects that Java holds: taking JPype's proxies apart, and making them again."""

from __future__ import annotations

import ctypes
import functools
import gc
import inspect
import sys
from types import FunctionType
from typing import Any

import _jpype
import jpype

from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx.errors import refusal

_FROM_DICT = jpype._jproxy._JFromDict


def is_made_by_jproxy(cls: type) -> bool:
    """Otherwise it is a class of the user's that @JImplements has decorated."""
    return cls is _jpype._JProxy or issubclass(cls, jpype.JProxy)


def parts_of(proxy: Any) -> tuple[Any, ...]:
    """The arguments of `make_proxy`."""
    dispatch = proxy.__javainst__
    methods = object.__getattribute__(dispatch, "dict") if type(dispatch) is _FROM_DICT else None
    target = dispatch if methods is None else _target_beside(proxy, dispatch)
    face = jpype.JObject[:]([proxy])
    interfaces = tuple(
        jpype.JClass(each) for each in jpype.JObject(proxy, jpype.JObject).getClass().getInterfaces()
    )
    return type(proxy), interfaces, methods, target, face[0] is not proxy


def _target_beside(proxy: Any, dispatch: Any) -> Any:
    """The `inst` of a proxy that also has a `dict`. Only the garbage collector is told of it."""
    return next((each for each in gc.get_referents(proxy) if each is not dispatch), None)


def make_proxy(cls: Any, interfaces: tuple[Any, ...], methods: Any, target: Any, convert: bool) -> Any:
    factory = cls if issubclass(cls, jpype.JProxy) else jpype.JProxy
    return jpype.JProxy.__new__(factory, list(interfaces), dict=methods, inst=target, convert=convert)


def make_implementation(cls: Any) -> Any:
    """An @JImplements object with no state yet."""
    new = next(vars(base)["__new__"] for base in cls.__mro__ if _jpype._JProxy in base.__bases__).__func__
    if "__init__" not in new.__code__.co_names:
        return cls.__new__(cls)
    # Before JPype 1.8 that __new__ also calls __init__, which may need arguments.
    interfaces = inspect.getclosurevars(new).nonlocals["actualIntf"]
    targets = (None,) if jpype.__version__.startswith("1.5") else (None, None)
    return _jpype._JProxy.__new__(cls, *targets, interfaces)


def make_functional(interface: Any, target: Any) -> Any:
    """A callable as the Java interface that it was passed for."""
    function = getattr(target, "__func__", target)
    try:
        return jpype.JObject(target, interface)
    except TypeError:
        if type(function) is not FunctionType or function.__defaults__ is not None or _is_imported(function):
            raise
    # This load is still building the function. It has no defaults yet, so JPype counts too many parameters.
    function.__defaults__ = (None,) * function.__code__.co_argcount
    try:
        return jpype.JObject(target, interface)
    finally:
        function.__defaults__ = None


def _is_imported(function: FunctionType) -> bool:
    return getattr(sys.modules.get(function.__module__), "__dict__", None) is function.__globals__


def proxy_behind(external: Any, target: Any) -> Any:
    """The JProxy behind a Java object, or None if `target`, a callable, was passed as an interface.

    For a converting proxy, JPype gives Python the target and keeps the proxy to itself.
    """
    record = int(external.nativeRecord())
    proxy: Any = ctypes.py_object.from_address(record + _proxy_offset()).value
    # JProxy(inst=...) makes an object of its own class, and JProxy(dict=...) has another dispatch.
    return None if type(proxy) is _jpype._JProxy and proxy.__javainst__ is target else proxy


@functools.cache
def _proxy_offset() -> int:
    """Where JPype's native record of a proxy points at the Python object, as a sample shows."""
    sample = jpype.JProxy("java.lang.Runnable", dict={})
    record = int(helper().ProxyCodec.nativeRecordOf(sample))
    word = ctypes.sizeof(ctypes.c_void_p)
    for offset in range(0, 4 * word, word):
        if ctypes.c_size_t.from_address(record + offset).value == id(sample):
            return offset
    raise refusal(
        "a Python callback", f"JPype {jpype.__version__} hides which proxy it is", "Upgrade cloudpickle_jx"
    )
