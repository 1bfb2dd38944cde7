"""Joins the graph's pickle with what has to be loaded before and after it. See docs/format.md."""

from __future__ import annotations

import contextlib
import functools
import pickle
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cloudpickle_jx._core.stream.chunks import Chunks
from cloudpickle_jx._core.stream.seal import add_seal
from cloudpickle_jx.errors import BackendError

_SMALL = 512
_MOST_RENUMBERED = 256 << 10
_GETS = frozenset(pickle.BINGET + pickle.LONG_BINGET)


def unmemoized(obj: Any, protocol: int, kind: Any = pickle.Pickler, **options: Any) -> Chunks:
    """A pickle that leaves the reader's memo alone. It can hold no sharing and no cycle."""
    chunks = Chunks()
    pickler = kind(chunks, protocol, **options)
    pickler.fast = True
    pickler.dump(obj)
    return chunks


@contextlib.contextmanager
def discarding_next(chunks: Chunks) -> Iterator[None]:
    """Makes the next pickle in `chunks` part of the previous one, loaded for its effects alone."""
    # STOP may be inside a frame of fixed length, so it is replaced by None, which is popped again.
    chunks.replace_stop(pickle.NONE)
    yield
    chunks.replace_stop(pickle.POP)
    chunks.append(pickle.POP + pickle.STOP)


def drop_reserved(body: Chunks, protocol: int, count: int, is_compiled: bool, is_compared: bool) -> bool:
    """Rids a pickle of its unused reserved memo indexes where that is worth the time, and says if it has.

    Small pickles get compared and used as keys, so they should be the same bytes with and without
    JPype imported. CPython's own tests of pickle expect that too.
    """
    # The compiled pickler follows a short chunk only with the raw data of one large value.
    opcodes = body[::2] if is_compiled and protocol >= 4 else body
    is_small = (opcodes is not body or len(body) == 1) and sum(map(len, opcodes)) < _SMALL
    # From protocol 4 on indexes are implicit, and matter only to a GET.
    if is_small and protocol >= 4 and _GETS.isdisjoint(b"".join(opcodes)):
        return True
    if not (is_small and protocol < 4) and not (is_compared and body.size() <= _MOST_RENUMBERED):
        return False
    from cloudpickle_jx._core.stream.opcodes import lower_memo_indexes

    body[:] = [lower_memo_indexes(b"".join(body.read()), count)]
    return True


def fill_reserved(body: Chunks, protocol: int, count: int) -> None:
    """Keeps the reader's memo in step where indexes were reserved for carriers that carried nothing."""
    if protocol < 4:
        return  # Each entry says where it goes.
    filler = (pickle.NONE + pickle.MEMOIZE + pickle.POP) * count
    if count > 1 or body[0][2:3] != pickle.FRAME:
        # Pickle leaves at most three bytes in a row outside a frame.
        filler = pickle.MARK + filler + pickle.POP_MARK
        filler = pickle.FRAME + len(filler).to_bytes(8, "little") + filler
    body[0] = body[0][:2] + filler + body[0][2:]


def assemble(body: Chunks, protocol: int, openers: Mapping[int, Any], fresh: Iterable[int]) -> None:
    """Starts the body with what puts each opener's result at its index in the memo, and seals the whole."""
    opening = Chunks()
    for index in sorted({*openers, *fresh}):
        try:
            opening += unmemoized(openers.get(index), protocol)
        except (AttributeError, TypeError, ValueError, pickle.PicklingError) as error:
            raise BackendError(
                f"a carrier's opener cannot be pickled ({error}): it may hold only what plain pickle can "
                "write, and no cycle. Put anything else in the arguments of its reductions"
            ) from error
        opening.replace_stop(pickle.NONE)
        opening.append(_put(index, protocol))
    body[:0] = opening
    add_seal(body, protocol)


@functools.cache
def _put(index: int, protocol: int) -> bytes:
    put = b"p%d\n" % index if protocol == 0 else pickle.LONG_BINPUT + index.to_bytes(4, "little")
    return pickle.POP + put + pickle.POP
