"""The names that a piece of the program's code spells out, its nested functions included."""

from __future__ import annotations

import dis
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from cloudpickle_jx._reducers.code.cache import CodeCache

_STORES = frozenset({dis.opmap["STORE_ATTR"], dis.opmap["STORE_GLOBAL"]})


class Mentions(NamedTuple):
    #: Globals and attributes.
    names: set[str]
    #: The words of its strings, which may be names for `getattr`.
    words: set[str]
    #: Such as ("a", "b", "c") for `a.b.c = 1`, and ("a",) for the assignment of a global.
    assigned: list[tuple[str, ...]]


_cache: CodeCache[Mentions] = CodeCache()


def mentions_of(code: CodeType) -> Mentions:
    found = _cache.get(code)
    if found is None:
        found = Mentions(set(code.co_names), set(), list(_assigned(code)))
        constants = list(code.co_consts)
        for constant in constants:
            if type(constant) is CodeType:
                inner = mentions_of(constant)
                found.names.update(inner.names)
                found.words.update(inner.words)
                found.assigned.extend(inner.assigned)
            elif type(constant) is str:
                found.words.update(constant.split("."))
            elif type(constant) in (tuple, frozenset):
                constants += constant
        _cache[code] = found
    return found


def _assigned(code: CodeType) -> Iterator[tuple[str, ...]]:
    if _STORES.isdisjoint(code.co_code[::2]):
        return  # Taking code apart is slow.
    path: tuple[str, ...] = ()
    for instruction in dis.get_instructions(code):
        operation, name = instruction.opname, instruction.argval
        if operation in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF") or "LOAD_FAST" in operation:
            path = (name[-1] if type(name) is tuple else name,)  # One instruction may load two locals.
        elif operation == "LOAD_ATTR" and path:
            path += (name,)
        elif operation != "EXTENDED_ARG":
            if operation == "STORE_GLOBAL":
                yield (name,)
            elif operation == "STORE_ATTR" and path:
                yield (*path, name)
            path = ()
