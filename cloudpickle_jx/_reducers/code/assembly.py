"""The pickle of one code object. docs/format.md shows what it does.

It is put together opcode by opcode, because no pickler can write a name that the loader chooses, and
choosing by calls would make a load several times slower.
"""

from __future__ import annotations

import importlib.util
import inspect
import pickle
from types import CodeType
from typing import Any

from cloudpickle_jx import format
from cloudpickle_jx._core.upstream import CLOUDPICKLE
from cloudpickle_jx._loaders.recompiling import SOURCES_ATTRIBUTE
from cloudpickle_jx._reducers.versions import PYTHON

# Its places in the memo. Pickle uses the first few within each literal.
_GETATTR, _MAGIC, _SOURCE, _SOURCES, _CODE, _KEY = range(100, 106)


def pickle_of(code: CodeType, qualname: str, source: Any) -> bytes:
    """`source` is a `Source`, or else what `format.recompile_code` takes in the place of one."""
    has_source = isinstance(source, tuple)
    description = PYTHON, qualname, code.co_name, code.co_freevars, code.co_flags
    stored = _value(tuple(source) if has_source else source) + _keep(_SOURCE)
    recipe = _tuple(*map(_value, description), _get(_SOURCE))
    arguments = _choice(_arguments(code, has_source), _tuple(_tuple(recipe, pickle.NONE), _value(-1)))
    built = _MAKE + arguments + pickle.REDUCE
    return _START + stored + (_OPEN_SOURCES + built + _ATTACH if has_source else built) + pickle.STOP


def _arguments(code: CodeType, has_source: bool) -> bytes:
    return _value(CLOUDPICKLE.reducers[CodeType](code)[1], has_source)


def _value(value: Any, has_source: bool = False) -> bytes:
    """No two values share a place in the memo, since which are one object differs from process to process."""
    kind = type(value)
    if kind is tuple:
        return _tuple(*[_value(each, has_source) for each in value])
    if kind is frozenset:
        return b"".join([pickle.MARK, *sorted(map(_value, value)), pickle.FROZENSET])
    if kind is CodeType:
        built = _MAKE_INNER + _arguments(value, has_source) + pickle.REDUCE
        return built + _ATTACH if has_source and _is_def_or_lambda(value) else built
    if kind is slice:
        return _call(_named("builtins", "slice"), *map(_value, (value.start, value.stop, value.step)))
    if kind is str and len(text := value.encode("utf-8", "surrogatepass")) < 256:
        return pickle.SHORT_BINUNICODE + bytes([len(text)]) + text
    return pickle.dumps(value, 3)[2:-1]


def _is_def_or_lambda(code: CodeType) -> bool:
    # A comprehension has one argument, of this name.
    return bool(code.co_flags & inspect.CO_OPTIMIZED) and code.co_varnames[:1] != (".0",)


def _put(place: int) -> bytes:
    return pickle.BINPUT + bytes([place])


def _keep(place: int) -> bytes:
    return _put(place) + pickle.POP


def _get(place: int) -> bytes:
    return pickle.BINGET + bytes([place])


def _named(module: str, name: str) -> bytes:
    return pickle.GLOBAL + f"{module}\n{name}\n".encode()


def _tuple(*items: bytes) -> bytes:
    return b"".join([pickle.MARK, *items, pickle.TUPLE])


def _call(function: bytes, *arguments: bytes) -> bytes:
    return function + _tuple(*arguments) + pickle.REDUCE


def _attribute(owner: bytes, name: str) -> bytes:
    return _call(_get(_GETATTR), owner, _value(name))


def _choice(same: bytes, other: bytes) -> bytes:
    """`same` on the writer's Python, and `other` on any other."""
    by_magic = pickle.EMPTY_DICT + _value(importlib.util.MAGIC_NUMBER) + same + pickle.SETITEM
    return _call(_attribute(by_magic, "get"), _get(_MAGIC), other)


def _code_type_or(other: Any) -> bytes:
    module = _choice(_value("types"), _value(format.__name__))
    return module + _choice(_value("CodeType"), _value(other.__name__)) + pickle.STACK_GLOBAL


_START = b"".join(
    [
        pickle.PROTO + b"\x04",
        _named("builtins", "getattr") + _keep(_GETATTR),
        _named("importlib.util", "MAGIC_NUMBER") + _keep(_MAGIC),
    ]
)
_MAKE, _MAKE_INNER = _code_type_or(format.recompile_code), _code_type_or(format.ignore_code)
_ADD_TO_LINECACHE = _attribute(_named("linecache", "__dict__"), "setdefault")
_OPEN_SOURCES = _call(_ADD_TO_LINECACHE, _value(SOURCES_ATTRIBUTE), pickle.EMPTY_DICT) + _keep(_SOURCES)
_FORGET = _call(_named("functools", "partial"), _attribute(_get(_SOURCES), "pop"), _get(_KEY))
#: Does what `recompiling.attach` does, for the code on top of the stack.
_ATTACH = b"".join(
    [
        _put(_CODE) + _get(_SOURCES) + _call(_named("builtins", "id"), _get(_CODE)) + _put(_KEY),
        _tuple(_call(_named("weakref", "ref"), _get(_CODE), _FORGET), _get(_SOURCE)),
        pickle.SETITEM + pickle.POP,
    ]
)
