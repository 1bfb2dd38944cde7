"""Weak references, which are right only if something else in the graph holds their target."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx.errors import refusal, type_name

# Before 3.10 the class cannot be found by its own name.
_REFERENCE = call(getattr, weakref, "ref")


def send_empty(dump: Dump, cache: Any) -> None:
    """Leaves out the entries of this weak dictionary."""
    dump.notes("sent empty")[id(cache)] = cache


def _lives_on(dump: Dump, target: Any) -> bool:
    if isinstance(target, ModuleType):
        return dump.destination.module_travels_by_name(target) or dump.holds(target)
    is_named = isinstance(target, (type, FunctionType)) and dump.destination.travels_by_name(target)
    return is_named or dump.holds(target)


def _require_alive(dump: Dump, holder: Any, targets: Iterable[Any]) -> None:
    for target in targets:
        if not _lives_on(dump, target):
            raise refusal(
                type_name(type(holder)),
                f"nothing else in the graph holds its target, a {type_name(type(target))}",
                "Dump the target with it, or leave the weak reference out",
            )


def _dead(make: Any) -> Reduction:
    # The target is an empty set that nothing else holds, so the reference is dead once the load ends.
    return make, (set(),)


def _reduce_reference(dump: Dump, reference: Any) -> Reduction:
    target = reference()
    if target is None or not dump.follows_weak:
        return _dead(_REFERENCE)
    _require_alive(dump, reference, [target])
    return _REFERENCE, (target, reference.__callback__)


def _reduce_proxy(dump: Dump, proxy: Any) -> Reduction:
    try:
        # A proxy forwards every lookup, so this method is bound to the target.
        target = getattr(proxy.__reduce_ex__, "__self__", None)
    except ReferenceError:
        return _dead(weakref.proxy)
    if not dump.follows_weak:
        return _dead(weakref.proxy)
    # Pickle's own rule for a proxy is a copy of the target, which serves where nothing holds that.
    return (weakref.proxy, (target,)) if target is not None and _lives_on(dump, target) else NotImplemented


def _reduce_method(dump: Dump, reference: Any) -> Reduction:
    method = reference()
    if method is None or not dump.follows_weak:
        return _dead(_REFERENCE)
    _require_alive(dump, reference, [method.__self__])
    # A WeakMethod holds the function weakly too. Looked up on the loaded object, it is the one in its class.
    return weakref.WeakMethod, (call(getattr, method.__self__, method.__name__),)


def _reduce_dictionary(dump: Dump, mapping: Any) -> Reduction:
    entries = [] if id(mapping) in dump.notes("sent empty") else list(mapping.items())
    weak = 0 if isinstance(mapping, weakref.WeakKeyDictionary) else 1
    if not dump.follows_weak:
        return list, ([entry[1 - weak] for entry in entries],)
    _require_alive(dump, mapping, [entry[weak] for entry in entries])
    return type(mapping), (), None, None, iter(entries)


BY_EXACT_TYPE: dict[type, Any] = {
    weakref.ref: _reduce_reference,
    weakref.ProxyType: _reduce_proxy,
    weakref.CallableProxyType: _reduce_proxy,
    weakref.WeakMethod: _reduce_method,
    weakref.WeakKeyDictionary: _reduce_dictionary,
    weakref.WeakValueDictionary: _reduce_dictionary,
}
