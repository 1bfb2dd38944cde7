"""What a code object does, apart from where it was written and how its lines were laid out."""

from __future__ import annotations

import bisect
import dis
import inspect
from collections.abc import Iterator
from types import CodeType
from typing import Any

_BEHAVIOUR_FLAGS = (
    inspect.CO_VARARGS
    | inspect.CO_VARKEYWORDS
    | inspect.CO_GENERATOR
    | inspect.CO_COROUTINE
    | inspect.CO_ITERABLE_COROUTINE
    | inspect.CO_ASYNC_GENERATOR
)
# Which of these the compiler emits depends on line breaks, and on what the module imports.
_PADDING = {"NOP", "EXTENDED_ARG", "PUSH_NULL", "NOT_TAKEN"}
_SYNONYMS = {"LOAD_METHOD": "LOAD_ATTR", "CALL_METHOD": "CALL_FUNCTION", "LOAD_FAST_BORROW": "LOAD_FAST"}
_JUMPS = frozenset({*dis.hasjrel, *dis.hasjabs})
_NAMING = frozenset({*dis.hasname, *dis.haslocal, *dis.hasfree})
# A class body stores its own place in the file under these names.
_PLACE = {("STORE_NAME", "__qualname__"), ("STORE_NAME", "__firstlineno__")}


def essence_of(code: CodeType) -> tuple[Any, ...]:
    """Equal for two code objects of this Python only if they behave alike."""
    offsets, steps = [], []
    for offset, step in steps_of(code):
        offsets.append(offset)
        steps.append(step)

    def position(offset: int) -> int:
        return bisect.bisect_left(offsets, offset)

    for index, (operation, argument) in enumerate(steps):
        if dis.opmap.get(operation) in _JUMPS:
            steps[index] = operation, position(argument)
        elif (operation, argument) in _PLACE or (
            # Before 3.11, the constant that comes just before is the inner function's qualified name.
            operation == "MAKE_FUNCTION" and not hasattr(code, "co_qualname")
        ):
            steps[index - 1] = "LOAD_CONST", None
    handlers = tuple(
        (position(each.start), position(each.end), position(each.target), each.depth, each.lasti)
        for each in getattr(dis.Bytecode(code), "exception_entries", ())
        if position(each.start) != position(each.end)
    )
    first = code.co_consts[0] if code.co_consts and code.co_flags & inspect.CO_OPTIMIZED else None
    docstring = first if type(first) is str else None
    signature = code.co_argcount, code.co_posonlyargcount, parameters_of(code)
    flags = code.co_flags & _BEHAVIOUR_FLAGS
    return code.co_name, signature, flags, code.co_freevars, docstring, tuple(steps), handlers


def parameters_of(code: CodeType) -> tuple[str, ...]:
    starred = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]


def steps_of(code: CodeType) -> Iterator[tuple[int, tuple[str, Any]]]:
    """(offset, (operation, argument)) for each instruction, with names and constants in place of indexes."""
    for instruction in dis.get_instructions(code):
        opcode, offset, argument = instruction.opcode, instruction.offset, instruction.argval
        operation = _SYNONYMS.get(instruction.opname, instruction.opname)
        if operation in _PADDING:
            continue
        if opcode in dis.hasconst:
            yield offset, (operation, _constant(code.co_consts[instruction.arg or 0]))
        elif opcode in _NAMING and isinstance(argument, tuple):
            # From 3.13 on, two loads or stores on one line are one instruction: STORE_FAST_LOAD_FAST.
            halves = operation.replace("_BORROW", "").split("_")[::2]
            yield from ((offset, (f"{half}_FAST", name)) for half, name in zip(halves, argument))
        else:
            yield offset, (operation, argument if opcode in _NAMING or opcode in _JUMPS else instruction.arg)


def _constant(value: Any) -> Any:
    """Tells apart what == does not: 1, 1.0 and True, and 0.0 and -0.0."""
    kind = type(value)
    if kind is CodeType:
        return essence_of(value)
    if kind in (tuple, frozenset):
        return kind.__name__, kind(map(_constant, value))
    return kind.__name__, repr(value) if kind in (float, complex, slice) else value
