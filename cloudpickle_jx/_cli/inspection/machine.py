"""Follows a pickle's opcodes on a stack of descriptions, in place of objects.

A string is its UTF-8 `bytes`, bytes are a `memoryview`, integers and tuples are themselves, and what a name
or a call gives is up to the listener. Any other value is None.
"""

from __future__ import annotations

import pickle
import pickletools
from typing import Any, Protocol

from cloudpickle_jx.errors import damaged

_LINE = pickletools.UP_TO_NEWLINE
_LENGTH_WIDTHS = {
    pickletools.TAKEN_FROM_ARGUMENT1: 1,
    pickletools.TAKEN_FROM_ARGUMENT4: 4,
    pickletools.TAKEN_FROM_ARGUMENT4U: 4,
    pickletools.TAKEN_FROM_ARGUMENT8U: 8,
}
_ACTIONS = {
    "inert": "BINFLOAT FLOAT NONE NEWTRUE NEWFALSE EMPTY_DICT EMPTY_LIST EMPTY_SET LONG1 LONG4 STRING",
    "text": "SHORT_BINUNICODE BINUNICODE BINUNICODE8 SHORT_BINSTRING BINSTRING",
    "bytes": "SHORT_BINBYTES BINBYTES BINBYTES8 BYTEARRAY8",
    "integer": "BININT BININT1 BININT2",
    "get": "BINGET LONG_BINGET GET",
    "put": "BINPUT LONG_BINPUT PUT",
    "fill": "APPENDS SETITEMS ADDITEMS POP_MARK",
    "drop": "APPEND BUILD",
    "call": "REDUCE NEWOBJ",
}
#: By code: the action, or else the opcode's name; the size of its argument; and pickletools' description.
_OPCODES = {
    ord(opcode.code): (
        next((action for action, names in _ACTIONS.items() if opcode.name in names.split()), opcode.name),
        opcode.arg.n if opcode.arg else 0,
        opcode,
    )
    for opcode in pickletools.opcodes
}


class Listener(Protocol):
    def name(self, module: Any, name: Any) -> Any: ...
    def call(self, function: Any, arguments: Any) -> Any: ...
    def outside(self, opcode: str, argument: bytes) -> None:
        """For an opcode whose value the loader has to supply."""


class Machine:
    """Reads from bytes or a memory map, so a false length allocates nothing."""

    def __init__(self, data: Any, listener: Listener) -> None:
        self._data, self._view, self._listener = data, memoryview(data), listener
        self.protocol = 0
        self._memo: dict[int, Any] = {}

    def run(self, start: int) -> int:
        """Follows the pickle that starts here, and returns where it ends."""
        try:
            if self._memo and not self._uses_earlier_memo(start):
                self._memo = {}
            return self._run(start)
        except (IndexError, KeyError, ValueError) as error:
            raise damaged("its opcodes do not fit together") from error

    def _uses_earlier_memo(self, start: int) -> bool:
        """Whether a pickle continues its predecessor's Pickler. Only a trial without that memo can tell."""
        try:
            Machine(self._data, type(self._listener)())._run(start)
        except KeyError:
            return True
        return False

    def _run(self, position: int) -> int:
        """The commonest opcodes come first, and call nothing."""
        data, end, memo = self._data, len(self._data), self._memo
        stack: list[Any] = []
        #: The height of the stack at each open mark.
        marks: list[int] = []
        while position < end:
            if data[position] not in _OPCODES:
                raise damaged(f"byte 0x{data[position]:02x} is not a pickle opcode")
            action, size, opcode = _OPCODES[data[position]]
            start = position + 1
            if size < 0:
                start, size = self._argument_at(start, size, opcode.name)
            position = start + size
            if position > end:
                break
            if not self.protocol and opcode.proto:
                self.protocol = 1
            if action == "MEMOIZE":
                memo[len(memo)] = stack[-1]
            elif action in ("get", "put"):
                argument = data[start:position]
                index = int.from_bytes(argument, "little") if opcode.proto else int(argument[:24])
                if action == "get":
                    stack.append(memo[index])
                else:
                    memo[index] = stack[-1]
            elif action == "text":
                stack.append(data[start:position])
            elif action == "inert":
                stack.append(None)
            elif action == "integer":
                stack.append(int.from_bytes(data[start:position], "little", signed=size == 4))
            elif action == "MARK":
                marks.append(len(stack))
            elif action == "fill":
                del stack[marks.pop() :]
            elif action == "drop":
                stack.pop()
            elif action == "call":
                stack[-2:] = [self._listener.call(stack[-2], stack[-1])]
            elif action == "bytes":
                stack.append(self._view[start:position])
            elif action == "POP":
                (marks if marks[-1:] == [len(stack)] else stack).pop()
            else:
                value = self._value(action, data[start:position], _operands(opcode, stack, marks))
                if action == "STOP":
                    return position
                stack += [value] * len(opcode.stack_after)
        raise pickle.UnpicklingError("the stream is cut short (truncated)")

    def _argument_at(self, start: int, kind: int, name: str) -> tuple[int, int]:
        """Where an argument of variable size begins, and its size."""
        if kind != _LINE:
            after = start + _LENGTH_WIDTHS[kind]
            return after, int.from_bytes(self._data[start:after], "little")
        end = start
        for _ in range(2 if name in ("GLOBAL", "INST") else 1):
            end = self._data.find(b"\n", end) + 1 or len(self._data) + 1
        return start, end - start

    def _value(self, name: str, argument: bytes, operands: list[Any]) -> Any:
        if "TUPLE" in name:
            return tuple(operands)
        if name in ("GLOBAL", "INST", "STACK_GLOBAL"):
            found = self._listener.name(*(argument.split(b"\n")[:2] if argument else operands))
            return None if name == "INST" else found
        if name == "UNICODE":
            return argument[:-1].decode("raw-unicode-escape", "replace").encode(errors="replace")
        if name in ("INT", "LONG") and len(argument) < 24:
            return int(argument.rstrip(b"L\r\n"))
        if name == "PROTO":
            if argument[0] > pickle.HIGHEST_PROTOCOL:
                raise damaged(f"protocol {argument[0]} is unknown")
            self.protocol = max(self.protocol, argument[0])
        elif name.startswith("EXT") or name.endswith("PERSID") or name == "NEXT_BUFFER":
            self._listener.outside(name, argument)
        return operands[0] if name in ("DUP", "READONLY_BUFFER") else None


def _operands(opcode: Any, stack: list[Any], marks: list[int]) -> list[Any]:
    before = opcode.stack_before
    first = marks.pop() if pickletools.markobject in before else len(stack) - len(before)
    if not (marks[-1] if marks else 0) <= first <= len(stack):
        raise IndexError
    operands = stack[first:]
    del stack[first:]
    return operands
