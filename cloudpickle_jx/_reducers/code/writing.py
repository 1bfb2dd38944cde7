"""Code objects, written so that no other Python runs their bytecode, and any can compile their source."""

from __future__ import annotations

import functools
import importlib
import inspect
import marshal
import operator
import types
import weakref
from types import CodeType
from typing import Any

from cloudpickle_jx import format
from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reduced, Reduction, StandIn, call, last_of
from cloudpickle_jx._loaders.recompiling import SOURCES_ATTRIBUTE
from cloudpickle_jx._reducers.code.source import note_sent, source_of
from cloudpickle_jx._reducers.names import names_of
from cloudpickle_jx._reducers.versions import PYTHON, by_version, is_stored

_CONSTRUCTOR = by_version(call(getattr, types, "CodeType"), format.ignore_code)
_SELECT = by_version(operator.getitem, format.recompile_code)
_SOURCES = call(
    dict.setdefault, call(vars, call(importlib.import_module, "linecache")), SOURCES_ATTRIBUTE, {}
)
_FORGET_SOURCE = call(getattr, _SOURCES, "pop")
_NOT_IN_MESSAGES = "a message to a worker carries no source"
_NOT_FOUND = "its source was not to be found at the dump, or had been edited since it ran"


class _Written(dict[int, "Code"]):
    """For a session, by id: the code that it has met. Closures of one function share theirs."""


class _Generated(dict[int, CodeType]):
    """For a dump, by id: the code of the methods that another version generates for itself."""


class _Blobs(dict[bytes, bytes]):
    """For a dump: one object for equal bytes, as `Names` has for strings."""


def code_for(dump: Dump, code: CodeType, qualname: str, namespace: dict[str, Any]) -> Code:
    written = dump.session.state(_Written)
    if id(code) not in written:
        written[id(code)] = Code(dump, code, qualname, namespace)
    return written[id(code)]


def reduce_code(dump: Dump, code: CodeType) -> Reduction:
    return last_of(code_for(dump, code, getattr(code, "co_qualname", code.co_name), {}))


def reduce_code_alone(code: CodeType) -> Reduction:
    """For a pickler that is not ours. The writer's own Python gets the code back just as it is."""
    found = source_of(code, {})
    source = _NOT_FOUND if found is None else tuple(found)
    qualname = getattr(code, "co_qualname", code.co_name)
    recipe = PYTHON, qualname, code.co_name, code.co_freevars, code.co_flags, source
    built = call(by_version(marshal.loads, format.ignore_code), marshal.dumps(code))
    return _SELECT, ((recipe, built), -1)


def mark_generated(dump: Dump, code: CodeType) -> None:
    dump.state(_Generated)[id(code)] = code


class Code(StandIn):
    """Loads as a code object for the loader's own Python."""

    def __init__(self, dump: Dump, code: CodeType, qualname: str, namespace: dict[str, Any]) -> None:
        self.code = code
        names = names_of(dump)
        source: Any = _NOT_IN_MESSAGES
        if is_stored(dump):
            found = source_of(code, namespace)
            if found is not None:
                source = tuple(map(names.of, found))
            else:
                source = None if id(code) in dump.state(_Generated) else _NOT_FOUND
        freevars = tuple(map(names.of, code.co_freevars))
        recipe = PYTHON, names[qualname], names[code.co_name], freevars, code.co_flags, source
        self._parts = recipe, _built(dump, code, source if type(source) is tuple else None)

    def __reduce__(self) -> Reduction:
        return _SELECT, (self._parts, -1)


def _built(dump: Dump, code: CodeType, source: tuple[Any, ...] | None) -> StandIn:
    """The writer's bytecode. Each function in it gets the source attached, as `attach` does."""
    if dump.destination.is_worker:
        note_sent(code)
    _, arguments = dump.destination.upstream.reducers[CodeType](code)
    built = call(_CONSTRUCTOR, *_unshared(dump, arguments, source))
    if source is None or not _is_def_or_lambda(code):
        return built
    key = call(id, built)
    reference = call(weakref.ref, built, call(functools.partial, _FORGET_SOURCE, key))
    return Reduced(last_of(call(operator.setitem, _SOURCES, key, (reference, source)), built))


def _unshared(dump: Dump, value: Any, source: tuple[Any, ...] | None) -> Any:
    """Which constants are one object is the compiler's choice, and a load does not repeat it."""
    kind = type(value)
    if kind is str:
        return names_of(dump)[value]
    if kind is tuple:
        return tuple([each if type(each) is int else _unshared(dump, each, source) for each in value])
    if kind is frozenset:
        return call(frozenset, [_unshared(dump, each, source) for each in sorted(value, key=repr)])
    if kind is bytes:
        return dump.state(_Blobs).setdefault(value, bytes(bytearray(value)))
    return _built(dump, value, source) if kind is CodeType else value


def _is_def_or_lambda(code: CodeType) -> bool:
    # A comprehension has one argument, of this name.
    return bool(code.co_flags & inspect.CO_OPTIMIZED) and code.co_varnames[:1] != (".0",)
