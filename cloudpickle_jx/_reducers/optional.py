"""Parts of an object that cloudpickle leaves out. They must not make a dump or a load fail."""

from __future__ import annotations

from typing import Any, Callable

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._reducers import shipped

ATOMS = frozenset({type(None), bool, int, float, str, bytes})


def can_carry(dump: Dump, value: Any) -> bool:
    """Whether to write an optional part."""
    kind = type(value)
    if kind in ATOMS or (kind in (list, tuple, set) and ATOMS.issuperset(map(type, value))):
        return True
    if dump.tracing and not dump.surveying:
        # It cannot be the cause of a failure, but the graph does hold it.
        return not dump.follows_weak
    return dump.can_pickle(value)


def loaded_apart(dump: Dump, value: Any, default: Any, shares: Callable[[Any], bool]) -> Any:
    """What loads as `value`, or as `default` where that fails. Raises if `value` cannot be pickled.

    The objects in it that `shares` accepts are loaded with the rest of the graph.
    """
    from cloudpickle_jx._core.apart import ApartPickler

    pickler = ApartPickler(dump, shares)
    data = pickler.dumps(value)
    return dump.destination.optional_call(shipped.LOAD_APART, data, tuple(pickler.shared), default)
