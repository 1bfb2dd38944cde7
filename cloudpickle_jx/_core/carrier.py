"""The way for a foreign runtime's objects into an ordinary dump."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from typing import Any, Callable

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reducer, StandIn
from cloudpickle_jx._core.tracing.findings import Finding


class Carrier:
    """Takes one library's objects out of an ordinary dump, so that users need no `backend=`.

    One carrier serves one dump. Its reductions call `anchor`, which loads as whatever its `opener`
    loads as. The opener is loaded before anything else in the stream.
    """

    #: The carrier takes part in a dump once this module is imported.
    module = ""
    #: If not, the anchor cannot be in the stream, which then needs no search for it.
    _anchor_was_read = False
    _remainder_was_given = False

    def __init__(self, dump: Dump, anchor: StandIn) -> None:
        self.dump = dump
        self.__anchor = anchor

    @property
    def anchor(self) -> StandIn:
        self._anchor_was_read = True
        return self.__anchor

    @classmethod
    def begin(cls, dump: Dump, anchor: StandIn) -> Carrier:
        """Makes the carrier for one dump. Override it to import the real one only when it is needed."""
        return cls(dump, anchor)

    @classmethod
    def guard(cls) -> contextlib.AbstractContextManager[Any]:
        """Held during another backend's dump, to make it refuse what it would write wrongly."""
        return contextlib.nullcontext()

    @classmethod
    def alone(cls, obj: Any) -> Any:
        """A short cut for `dumps(obj)`: its stream's opcodes as bytes, or else the object to dump."""
        return obj

    def reducer_for(self, cls: type) -> Reducer | None:
        """The reducer for objects of exactly this type, or None if they are not this library's."""
        return None

    def opener(self) -> Any:
        """An object that plain pickle can write without a memo; None if the anchor was not used."""
        return None

    def closer(self) -> Any:
        """An object to load after everything else, or None. It is asked for before the opener."""
        return None

    def fingerprint(self, obj: Any) -> Any:
        """What `cloudpickle_jx.fingerprint` hashes in place of an object that this carrier takes.

        Objects are shown in an order that every process agrees on. The result must tell which of them are
        one object. With NotImplemented, the object's reduction is hashed.
        """
        return NotImplemented

    def fingerprint_remainder(self) -> Any:
        """What else belongs to the objects shown since the last call. It is asked until it is None."""
        if self._remainder_was_given or not self._anchor_was_read:
            return None
        self._remainder_was_given = True
        return self.closer(), self.opener()

    def findings(self, path_of: Callable[[Any], str]) -> Iterable[Finding]:
        """For `explain`: what copies will lack. `path_of` takes an object that was given to a reducer."""
        return ()

    def commit(self) -> None:
        """The dump has reached the file of a pickler that may dump again."""
