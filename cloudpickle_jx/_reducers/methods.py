"""Bound methods and descriptors whose reduction looks them up in their class.

A class by value is made empty and then filled, so what it holds is loaded before any such look-up works.
"""

from __future__ import annotations

from types import MethodType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reducer, Reduction
from cloudpickle_jx._reducers.attributes import definer, own_state


def reduce_method(registered: Reducer, dump: Dump, method: Any) -> Reduction:
    """`registered` is the reducer in the dispatch table, such as multiprocessing's or loky's."""
    reduction = registered(method)
    cls = method.__self__ if isinstance(method.__self__, type) else type(method.__self__)
    owner = definer(cls, getattr(method, "__name__", ""))
    is_looked_up_early = reduction[0] is getattr and owner and not dump.destination.travels_by_name(owner)
    return (MethodType, (method.__func__, method.__self__)) if is_looked_up_early else reduction


def reduce_descriptor(dump: Dump, descriptor: Any) -> Reduction:
    reduction = dump.reduce_ex(descriptor)
    if type(reduction) is not tuple or not _is_look_up(dump, descriptor, *reduction[:2]):
        return reduction
    dump.notes("copied descriptors")[id(descriptor)] = descriptor
    return object.__new__, (type(descriptor),), own_state(descriptor, dump)


def _is_look_up(dump: Dump, descriptor: Any, function: Any, arguments: tuple[Any, ...]) -> bool:
    """Whether the call finds this very object, in a holder that is not filled until the object is loaded."""
    if isinstance(function, type):
        return False
    for holder in (getattr(function, "__self__", None), *arguments):
        is_filled_later = id(holder) in dump.notes("copied descriptors") or (
            isinstance(holder, type) and not dump.destination.travels_by_name(holder)
        )
        if is_filled_later and any(value is descriptor for value in vars(holder).copy().values()):
            return function(*arguments) is descriptor
    return False
