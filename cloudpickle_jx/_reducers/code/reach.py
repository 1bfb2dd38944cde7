"""Which globals and submodules a piece of code can reach."""

from __future__ import annotations

import dis
from types import CodeType
from typing import NamedTuple

_GLOBAL_ACCESS = {"LOAD_GLOBAL", "STORE_GLOBAL", "DELETE_GLOBAL"}
# A class body tries its own namespace first, and then the globals.
_CLASS_BODY_READ = {"LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
_JUMPS = frozenset({*dis.hasjrel, *dis.hasjabs})


class Reach(NamedTuple):
    globals: tuple[str, ...]
    #: Names that a class body reads after it may have bound them itself.
    maybe_globals: tuple[str, ...]
    #: Every name in the code, attributes included.
    names: tuple[str, ...]
    #: The modules in its own import statements.
    imports: tuple[str, ...]


def reach_of(code: CodeType) -> Reach:
    """Covers nested code too. The order is the code's own, which keeps streams reproducible."""
    parts = [_own_reach(code), *(reach_of(inner) for inner in code.co_consts if isinstance(inner, CodeType))]
    return Reach(*(tuple(dict.fromkeys(name for names in field for name in names)) for field in zip(*parts)))


def _own_reach(code: CodeType) -> Reach:
    certain, maybe, imports = [], [], []
    #: Whether the body has bound each name on every path to here.
    bound = {"__annotations__": True}
    straight = True
    for instruction in dis.get_instructions(code):
        name = instruction.argval
        if instruction.opname in _GLOBAL_ACCESS:
            certain.append(name)
        elif instruction.opname in _CLASS_BODY_READ:
            if name not in bound:
                certain.append(name)
            elif not bound[name]:
                maybe.append(name)
        elif instruction.opname == "STORE_NAME":
            bound[name] = straight or bound.get(name, False)
        elif instruction.opname == "DELETE_NAME":
            bound[name] = False
        elif instruction.opname == "IMPORT_NAME":
            imports.append(name)
        straight = straight and instruction.opcode not in _JUMPS and instruction.opname != "PUSH_EXC_INFO"
    return Reach(tuple(certain), tuple(maybe), code.co_names, tuple(imports))
