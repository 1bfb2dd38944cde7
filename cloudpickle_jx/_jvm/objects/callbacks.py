"""Python objects that Java holds: taking JPype's proxies apart, and making them again."""

from __future__ import annotations

import gc
from types import FunctionType
from typing import Any

import _jpype
import jpype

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


def make_functional(interface: Any, target: Any) -> Any:
    function = getattr(target, "__func__", target)
    if type(function) is not FunctionType or function.__defaults__ is not None:
        return jpype.JObject(target, interface)
    # Inside a cycle the function has no defaults yet, and JPype would count too many parameters.
    function.__defaults__ = (None,) * function.__code__.co_argcount
    try:
        return jpype.JObject(target, interface)
    finally:
        function.__defaults__ = None


class ProxyFinder:
    """For a converting proxy, JPype gives Python the target and keeps the proxy to itself."""

    def __init__(self) -> None:
        self._by_target: dict[int, list[Any]] | None = None

    def find(self, external: Any, target: Any, interfaces: list[Any]) -> Any:
        """The JProxy behind this Java object, or None if a callable was passed as an interface."""
        if len(interfaces) == 1 and type(target) is FunctionType:
            return None
        if self._by_target is None:
            self._by_target = {}
            for proxy in gc.get_objects():
                if issubclass(type(proxy), _jpype._JProxy):
                    for held in gc.get_referents(proxy):
                        self._by_target.setdefault(id(held), []).append(proxy)
        proxy = next((each for each in self._by_target.get(id(target), ()) if external.isFaceOf(each)), None)
        if proxy is None and not callable(target):
            raise refusal(type(target).__name__, "the JProxy through which Java holds it cannot be found")
        return None if proxy is None or _is_functional(proxy, target, interfaces) else proxy


def _is_functional(proxy: Any, target: Any, interfaces: list[Any]) -> bool:
    # JProxy(inst=...) makes its own class, and JProxy(dict=...) has another dispatch.
    return type(proxy) is _jpype._JProxy and proxy.__javainst__ is target and len(interfaces) == 1
