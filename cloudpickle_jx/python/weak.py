"""Weak references. Each target is written too, and the dump later checks that the graph holds it."""

from __future__ import annotations

import weakref
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from ..errors import refusal, type_name
from ..standins import Reduction, call

if TYPE_CHECKING:
    from ..dispatch import Dump

# Before 3.10 the class cannot be found by its own name.
_REFERENCE = call(getattr, weakref, "ref")


def _follow(dump: Dump, holder: Any, targets: list[Any]) -> bool:
    """Notes the targets, and returns whether the reduction is to hold them."""
    mortal = [target for target in targets if not _is_imported(dump, target)]
    if mortal and dump.probing:
        raise refusal(type_name(type(holder)), "its target may not be in the graph")
    if mortal:
        dump.weak[id(holder)] = holder, mortal
    return not dump.tracing


def _is_imported(dump: Dump, target: Any) -> bool:
    if isinstance(target, ModuleType):
        return dump.module_travels_by_name(target)
    return isinstance(target, (type, FunctionType)) and dump.travels_by_name(target)


def _weak_to(dump: Dump, holder: Any, make: Any, target: Any, *rest: Any) -> Reduction:
    if target is None or not _follow(dump, holder, [target]):
        # An empty set that nothing holds dies with the load.
        return make, (set(),)
    return make, (target, *rest)


def _reduce_reference(dump: Dump, reference: Any) -> Reduction:
    return _weak_to(dump, reference, _REFERENCE, reference(), reference.__callback__)


def _reduce_proxy(dump: Dump, proxy: Any) -> Reduction:
    try:
        # A proxy forwards every lookup, so this method is bound to the target.
        target = proxy.__reduce_ex__.__self__
    except ReferenceError:
        target = None
    return _weak_to(dump, proxy, weakref.proxy, target)


def _reduce_method(dump: Dump, reference: Any) -> Reduction:
    method = reference()
    if method is None or not _follow(dump, reference, [method.__self__]):
        return _REFERENCE, (set(),)
    # Taken from the loaded object, the function is one that its class keeps alive.
    return weakref.WeakMethod, (call(getattr, method.__self__, method.__name__),)


def _reduce_key_dictionary(dump: Dump, mapping: Any) -> Reduction:
    entries = [] if id(mapping) in dump.marked else list(mapping.items())
    if not _follow(dump, mapping, [key for key, _ in entries]):
        entries = [(None, value) for _, value in entries]
    return type(mapping), (), None, None, iter(entries)


def _reduce_value_dictionary(dump: Dump, mapping: Any) -> Reduction:
    entries = list(mapping.items())
    if not _follow(dump, mapping, [value for _, value in entries]):
        entries = [(key, None) for key, _ in entries]
    return type(mapping), (), None, None, iter(entries)


BY_EXACT_TYPE: dict[type, Any] = {
    weakref.ref: _reduce_reference,
    weakref.ProxyType: _reduce_proxy,
    weakref.CallableProxyType: _reduce_proxy,
    weakref.WeakMethod: _reduce_method,
    weakref.WeakKeyDictionary: _reduce_key_dictionary,
    weakref.WeakValueDictionary: _reduce_value_dictionary,
}
