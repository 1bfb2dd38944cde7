"""Follows a pickle with pickle's own Python code for each opcode, less all that imports, calls or hashes.

On the stack, bytes are a `memoryview`, containers other than tuples stay empty, and what a name or a call
gives is up to the listener.
"""

from __future__ import annotations

import io
import pickle
import pickletools
import struct
from typing import Any, Callable

from cloudpickle_jx.errors import damaged

_PurePythonUnpickler: Any = pickle._Unpickler
_BINARY_OPCODES = {ord(opcode.code) for opcode in pickletools.opcodes if opcode.proto}


def _bytes(width: int) -> Callable[[Machine], None]:
    """In place of a copy, so that a false length allocates nothing, and a large array is never read."""

    def load(machine: Machine) -> None:
        size = int.from_bytes(machine.read(width), "little")
        machine.append(view := machine.view[machine.file.tell() :][:size])
        machine.file.seek(len(view), io.SEEK_CUR)

    return load


class Machine(_PurePythonUnpickler):  # type: ignore[misc]
    """Takes bytes or a memory map. The listener is a `Needs`."""

    dispatch = {
        **_PurePythonUnpickler.dispatch,
        **dict.fromkeys(pickle.APPEND + pickle.BUILD, lambda self: self.stack.pop()),
        **dict.fromkeys(pickle.APPENDS + pickle.SETITEMS + pickle.ADDITEMS, lambda self: self.pop_mark()),
        **dict.fromkeys(pickle.DICT + pickle.FROZENSET, _PurePythonUnpickler.load_list),
        **dict.fromkeys(pickle.REDUCE + pickle.NEWOBJ, lambda self: self.combine(self.listener.call)),
        **dict.fromkeys(pickle.BINBYTES8 + pickle.BYTEARRAY8, _bytes(8)),
        ord(pickle.BINBYTES): _bytes(4),
        ord(pickle.SHORT_BINBYTES): _bytes(1),
        **dict.fromkeys(pickle.SETITEM + pickle.NEWOBJ_EX, lambda self: (self.stack.pop(), self.stack.pop())),
        ord(pickle.STACK_GLOBAL): lambda self: self.combine(self.listener.name),
        ord(pickle.NEXT_BUFFER): lambda self: self.append(self.listener.supplied("out_of_band_buffers")),
        ord(pickle.FRAME): lambda self: self.read(8),
    }

    def __init__(self, data: Any, listener: Any) -> None:
        self.data, self.view, self.listener = data, memoryview(data), listener
        self.file = data if hasattr(data, "seek") else io.BytesIO(data)
        super().__init__(self.file, encoding="latin-1")
        self.read, self.readline, self.find_class = self.file.read, self.file.readline, listener.name

    def run(self, start: int) -> int:
        """Follows the pickle that starts here, and returns where it ends."""
        if self.memo and not self._uses_earlier_memo(start):
            self.memo.clear()
        self.stack: list[Any] = []
        self.metastack: list[Any] = []
        self.append = self.stack.append
        self.file.seek(start)
        read, dispatch, stop, seen = self.read, self.dispatch, ord(pickle.STOP), set()
        try:
            while (code := read(1)[0]) != stop:
                seen.add(code)
                dispatch[code](self)
        except (pickle.PickleError, LookupError, ValueError, TypeError, OverflowError, struct.error) as error:
            if self.file.tell() == len(self.data):
                raise pickle.UnpicklingError("the stream is cut short (truncated)") from None
            # An error about a call is the listener's, and says more.
            is_explained = code in pickle.REDUCE + pickle.NEWOBJ and isinstance(error, pickle.PickleError)
            raise (error if is_explained else damaged("its opcodes do not fit together")) from None
        if not self.stack:
            raise damaged("it holds no object")
        self.proto: int = self.proto or int(not seen.isdisjoint(_BINARY_OPCODES))
        return int(self.file.tell())

    def _uses_earlier_memo(self, start: int) -> bool:
        """Whether a pickle continues its predecessor's Pickler. Only a trial without that memo can tell."""
        try:
            Machine(self.data, type(self.listener)()).run(start)
        except pickle.UnpicklingError:
            return True
        return False

    def combine(self, function: Callable[[Any, Any], Any]) -> None:
        self.stack[-2:] = [function(self.stack[-2], self.stack[-1])]

    def persistent_load(self, pid: Any) -> Any:
        return self.listener.supplied("persistent_ids")

    def get_extension(self, code: int) -> None:
        self.append(self.listener.name("<copyreg extension>", str(code)))

    def _instantiate(self, cls: Any, arguments: Any) -> None:
        self.append(None)
