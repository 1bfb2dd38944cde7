"""Notices another Python's bytecode in a stream that does not say which Python wrote it.

Those are the streams of cloudpickle itself, and of format version 1. Running such code crashes the
process, or computes something else. Only what this Python's compiler cannot have made is refused,
so very short code, which may be valid in two versions, passes.
"""

from __future__ import annotations

import dis
import functools
import inspect
import opcode
import pickle
import sys
import weakref
from types import CodeType
from typing import Any, Callable

_OPCODE: Any = opcode
_PROLOGUE = ("COPY_FREE_VARS", "MAKE_CELL", "RETURN_GENERATOR", "POP_TOP", "NOP", "EXTENDED_ARG")
_BEFORE_RESUME = bytes(dis.opmap[name] for name in _PROLOGUE if name in dis.opmap)
_SUSPENDING = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR

#: By id. Running changes a code object's instructions, so each is judged once, as it arrives.
#: A WeakValueDictionary would run Python code as one dies, which `recompiling.attach` explains is unsafe.
_passed: dict[int, weakref.ref[CodeType]] = {}


def _refusal(what: str) -> pickle.UnpicklingError:
    running = "{}.{}".format(*sys.version_info)
    return pickle.UnpicklingError(
        f"cannot load {what} on Python {running}: it was pickled by another version of Python, without its "
        "source. Load it with that version and dump it again with cloudpickle_jx, where its source file is"
    )


def raise_if_foreign(error: TypeError) -> None:
    """Raises if `error` came from the constructor of code objects, whose arguments changed in 3.11."""
    if str(error).startswith(("code expected", "code() argument", "code() takes")):
        raise _refusal("a function") from error


def checking(make_function: Any) -> Callable[..., Any]:
    """cloudpickle's function maker, made to refuse such code."""

    @functools.wraps(make_function)
    def make(code: Any, *arguments: Any) -> Any:
        if _is_foreign(code):
            raise _refusal(f"function {code.co_name}")
        return make_function(code, *arguments)

    return make


def _is_foreign(code: Any) -> bool:
    if type(code) is not CodeType or id(code) in _passed:
        return False
    is_foreign = _has_foreign_lines(code) if sys.version_info < (3, 11) else _has_foreign_instructions(code)
    if is_foreign or any(map(_is_foreign, code.co_consts)):
        return True
    _passed[id(code)] = weakref.ref(code, functools.partial(_passed.pop, id(code)))
    return False


def _has_foreign_lines(code: Any) -> bool:
    """3.9 lists where each line starts. 3.10 lists the length of each, and those add up to the whole."""
    if sys.version_info < (3, 10):
        lines = code.co_lnotab
        return sum(lines[::2]) == len(code.co_code) and lines[0] != 0
    if sum(code.co_linetable[::2]) == len(code.co_code):
        return False
    # Code that a library has assembled may have no lines at all. Only these differ in meaning.
    jumps = {*dis.hasjrel, *dis.hasjabs}
    return bool(code.co_linetable or code.co_flags & _SUSPENDING or jumps.intersection(code.co_code[::2]))


def _has_foreign_instructions(code: Any) -> bool:
    # Reading co_code rewrites the instructions by this version's rules, which may overrun the buffer.
    operations = code._co_code_adaptive[::2]
    if operations.lstrip(_BEFORE_RESUME)[:1] != bytes([dis.opmap["RESUME"]]):
        return True
    if code.co_freevars and operations[0] == dis.opmap["RESUME"]:
        return True  # A closure starts with COPY_FREE_VARS, whose number in 3.11 is RESUME's in 3.13.
    # 3.11 and 3.12 number RESUME alike, but leave different room for caches after other instructions.
    return sys.version_info < (3, 13) and not _leaves_room_for_caches(operations)


def _leaves_room_for_caches(operations: bytes) -> bool:
    seen, position = set(), 0
    while position < len(operations):
        operation = operations[position]
        seen.add(operation)
        end = position + 1 + _OPCODE._inline_cache_entries[operation]
        # Caches are zero, but for the first, where 3.12 puts a counter.
        if end > len(operations) or any(operations[position + 2 : end]):
            return False
        position = end
    if "END_FOR" in dis.opmap and dis.opmap["FOR_ITER"] in seen and dis.opmap["END_FOR"] not in seen:
        return False
    known: Any = vars(dis)["_all_opmap" if "END_FOR" in dis.opmap else "opmap"]
    return dis.opmap["CACHE"] not in seen and seen <= set(known.values())
