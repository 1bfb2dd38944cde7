"""The stream of a Java object that is dumped by itself, made with no pickler.

Setting one up takes longer than writing a small game does.
"""

from __future__ import annotations

import copyreg
import functools
import pickle
import struct
from typing import Any

import jpype

from cloudpickle_jx import format
from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.embedded import packing
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects import reductions
from cloudpickle_jx._jvm.objects.batches import batch_in_inbox, inbox
from cloudpickle_jx._jvm.objects.registered import is_customized, java_reducers
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx.extend import is_installed

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]
#: Their wrappers say more than which Java object they are.
_SPECIAL = (internals.ARRAY, BaseException, int, float, str)
#: What follows the records: their checksum, whether install() is in force, and then the two calls.
_ENDING = struct.Struct("<2sQc")
_LONG_OF_8_BYTES = pickle.LONG1 + b"\x08"
_CALLS = pickle.TUPLE + pickle.REDUCE + pickle.BININT1 + b"\0" + pickle.TUPLE1 + pickle.REDUCE + pickle.STOP


class Begun:
    """Hands a pickler an object that is written to a port already, so that its hooks do not run again."""

    def __init__(self, obj: Any, port: Any) -> None:
        self.obj = obj
        self.port = port


def dumps_alone(obj: Any) -> Any:
    """The opcodes of `open_java(...)(0)`, if that is all that it needs. Otherwise what to dump."""
    cls: Any = type(obj)
    if not _is_plain_wrapper(cls) or not status.is_usable() or packing.has_jars():
        return obj
    if obj.__dict__ or is_customized(cls) or java_reducers(_COPYREG):
        return obj
    java = helper()
    try:
        port = java.Port.dumpAlone(java.classes, obj, cls, inbox.address)
    except jpype.JException:
        return obj  # The ordinary dump meets the same error, and explains it.
    if port is not None:
        return Begun(obj, port)
    batch = batch_in_inbox()
    records, installed = batch.records, pickle.NEWTRUE if is_installed() else pickle.NEWFALSE
    opening = _opening(reductions.requirements(batch)) + len(records).to_bytes(4, "little")
    ending = _ENDING.pack(_LONG_OF_8_BYTES, batch.checksum, installed) + _CALLS
    size = len(opening) + len(records) + len(ending)
    return b"".join((pickle.FRAME, size.to_bytes(8, "little"), opening, records, ending))


@functools.cache
def _is_plain_wrapper(cls: type) -> bool:
    return issubclass(cls, internals.OBJECT) and not issubclass(cls, _SPECIAL)


@functools.lru_cache(maxsize=64)
def _opening(requirements: tuple[Any, ...]) -> bytes:
    """The opcodes up to the length of the records."""
    function = f"{format.__name__}\n{format.open_java.__name__}\n".encode()
    # The slice leaves out PROTO and STOP, and protocol 3 has no frames.
    arguments = b"".join(pickle.dumps(each, 3)[2:-1] for each in (format.VERSION, *requirements))
    return pickle.GLOBAL + function + pickle.MARK + arguments + pickle.BINBYTES
