"""The iterators of itertools, which Python no longer pickles from 3.14 on.

These are the ones whose whole state shows in their repr and in the objects that they refer to.
"""

from __future__ import annotations

import gc
import itertools
import operator
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reduction, call


def _parts(iterator: Any) -> list[Any]:
    return gc.get_referents(iterator)[1:]  # The first is its class.


def _reduce_compress(dump: Dump, compress: Any) -> Reduction:
    return itertools.compress, tuple(_parts(compress))


def _reduce_applying(dump: Dump, iterator: Any) -> Reduction:
    items, function = _parts(iterator)
    return type(iterator), (function, items)


def _reduce_count(dump: Dump, count: Any) -> Reduction:
    parts = _parts(count)
    # A count by one keeps its next number as a machine integer, and refers only to its step.
    return itertools.count, (tuple(parts) if len(parts) == 2 else (int(repr(count)[len("count(") : -1]),))


def _reduce_repeat(dump: Dump, repeat: Any) -> Reduction:
    times = operator.length_hint(repeat, -1)
    return itertools.repeat, (*_parts(repeat), *([times] if times >= 0 else []))


def _reduce_chain(dump: Dump, chain: Any) -> Reduction:
    # It refers to the iterables that are yet to come, and then to the one that it has begun.
    later, *begun = _parts(chain) or [()]
    return itertools.chain.from_iterable, (call(itertools.chain, begun, later),)


def _reduce_cycle(dump: Dump, cycle: Any) -> Reduction:
    *unread, seen = _parts(cycle)
    if unread:
        return itertools.cycle, (call(itertools.chain, *unread, seen),)
    # Going round once shows where it is, and leaves it there.
    return itertools.cycle, (list(itertools.islice(cycle, len(seen))),)


BY_EXACT_TYPE: dict[type, Any] = {
    itertools.chain: _reduce_chain,
    itertools.count: _reduce_count,
    itertools.cycle: _reduce_cycle,
    itertools.repeat: _reduce_repeat,
    itertools.compress: _reduce_compress,
    itertools.filterfalse: _reduce_applying,
    itertools.starmap: _reduce_applying,
}
