"""Code objects, written so that no other Python runs their bytecode, and any can compile their source.

What is stored for a code object is the same in every dump. So it is a small pickle of its own, made
once, which the stream hands to `pickle.loads`.
"""

from __future__ import annotations

import functools
import operator
import weakref
from pickle import loads
from types import CodeType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reduction, call, last_of
from cloudpickle_jx._reducers.code.assembly import pickle_of
from cloudpickle_jx._reducers.code.reach import reach_of
from cloudpickle_jx._reducers.code.source import note_sent, source_of

_NOT_IN_MESSAGES = "a message to a worker carries no source"
_NOT_FOUND = "its source was not to be found at the dump, or had been edited since it ran"
_LITERALS = frozenset({type(None), type(...), bool, int, float, complex, str, bytes, slice})


class Known:
    """What dumps have worked out about one code object. It lasts as long as that does."""

    def __init__(self, code: CodeType) -> None:
        self.reach = reach_of(code)
        #: What loads as the code, by what else went into it.
        self.stand_ins: dict[Any, Any] = {}
        # No Python code may run as the code dies. `recompiling.attach` says why.
        self.reference = weakref.ref(code, functools.partial(_known.pop, id(code)))


_known: dict[int, Known] = {}


def known_of(code: CodeType) -> Known:
    known = _known.get(id(code))
    # PyPy may give an id again before it calls the dead object's callbacks.
    if known is None or known.reference() is not code:
        known = _known[id(code)] = Known(code)
    return known


def mark_generated(dump: Dump, code: CodeType) -> None:
    """For a method that another version generates for itself, and so needs no source."""
    dump.notes("generated")[id(code)] = code


def code_for(dump: Dump, code: CodeType, qualname: str, namespace: dict[str, Any]) -> Any:
    """What loads as a code object for the loader's own Python. `namespace` is its function's globals."""
    if dump.destination.is_fingerprint:
        return code
    stand_ins, is_generated = known_of(code).stand_ins, id(code) in dump.notes("generated")
    key = (qualname, bool(namespace), is_generated) if dump.is_stored else qualname
    if key in stand_ins:
        return stand_ins[key]
    if not _is_literal(code.co_consts):
        # A library has put objects among its constants, and those belong to the graph.
        bare = code_for(dump, code.replace(co_consts=(None,) * len(code.co_consts)), qualname, namespace)
        return call(operator.methodcaller("replace", co_consts=code.co_consts), bare)
    source: Any = _NOT_IN_MESSAGES
    if dump.is_stored:
        source = source_of(code, qualname, namespace) or (None if is_generated else _NOT_FOUND)
    else:
        note_sent(code)
    return stand_ins.setdefault(key, call(loads, pickle_of(code, qualname, source)))


def reduce_code(dump: Dump, code: CodeType) -> Reduction:
    if dump.destination.is_fingerprint:
        return NotImplemented
    return last_of(code_for(dump, code, getattr(code, "co_qualname", code.co_name), {}))


def reduce_code_alone(code: CodeType) -> Reduction:
    """For a pickler that is not ours."""
    qualname = getattr(code, "co_qualname", code.co_name)
    return loads, (pickle_of(code, qualname, source_of(code, qualname, {}) or _NOT_FOUND),)


def _is_literal(value: Any) -> bool:
    kind = type(value)
    if kind is CodeType:
        return _is_literal(value.co_consts)
    return all(map(_is_literal, value)) if kind in (tuple, frozenset) else kind in _LITERALS
