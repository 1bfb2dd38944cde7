"""Python objects that Java holds: taking JPype's proxies apart, and making them again."""

from __future__ import annotations

import functools
import sys
from types import FunctionType
from typing import Any

import jpype

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.helper import helper


def is_made_by_jproxy(cls: type) -> bool:
    """Otherwise it is a class of the user's that @JImplements has decorated."""
    return cls is internals.PROXY or issubclass(cls, jpype.JProxy)


def parts_of(proxy: Any) -> tuple[Any, ...]:
    """The arguments of `make_proxy`."""
    methods = internals.dict_of(proxy)
    target = internals.dispatch_of(proxy) if methods is None else internals.inst_beside_dict(proxy)
    face = jpype.JObject[:]([proxy])
    interfaces = tuple(
        jpype.JClass(each) for each in jpype.JObject(proxy, jpype.JObject).getClass().getInterfaces()
    )
    return type(proxy), interfaces, methods, target, face[0] is not proxy


def make_proxy(cls: Any, interfaces: tuple[Any, ...], methods: Any, target: Any, convert: bool) -> Any:
    factory = cls if issubclass(cls, jpype.JProxy) else jpype.JProxy
    return jpype.JProxy.__new__(factory, list(interfaces), dict=methods, inst=target, convert=convert)


def make_implementation(cls: Any) -> Any:
    """An @JImplements object with no state yet."""
    return internals.new_implementation(cls)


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
    proxy = internals.proxy_in(int(external.nativeRecord()), _proxy_offset())
    # JProxy(inst=...) makes an object of its own class, and JProxy(dict=...) has another dispatch.
    return None if type(proxy) is internals.PROXY and internals.dispatch_of(proxy) is target else proxy


@functools.cache
def _proxy_offset() -> int:
    sample = jpype.JProxy("java.lang.Runnable", dict={})
    return internals.proxy_offset(sample, int(helper().ProxyCodec.nativeRecordOf(sample)))
