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

# Its places in the memo. Pickle uses the first few within each literal.
_CHOOSE, _MAGIC, _CONSTRUCTOR, _SOURCE, _SOURCES, _CODE, _KEY = range(100, 107)


def _put(place: int) -> bytes:
    return pickle.BINPUT + bytes([place])


def _get(place: int) -> bytes:
    return pickle.BINGET + bytes([place])


def _named(module: str, name: str) -> bytes:
    return pickle.GLOBAL + f"{module}\n{name}\n".encode()


def _tuple(*items: bytes) -> bytes:
    return b"".join([pickle.MARK, *items, pickle.TUPLE])


def _call(function: bytes, *arguments: bytes) -> bytes:
    return function + _tuple(*arguments) + pickle.REDUCE


def _value(value: Any, has_source: bool = False) -> bytes:
    """No two values share a place in the memo, since which are one object differs from process to process."""
    kind = type(value)
    if kind is tuple:
        return _tuple(*[_value(each, has_source) for each in value])
    if kind is frozenset:
        return b"".join([pickle.MARK, *sorted(map(_value, value)), pickle.FROZENSET])
    if kind is CodeType:
        built = _get(_CONSTRUCTOR) + _value(CLOUDPICKLE.reducers[CodeType](value)[1], has_source)
        return built + pickle.REDUCE + (_ATTACH if has_source and _is_def_or_lambda(value) else b"")
    if kind is slice:
        return _call(_named("builtins", "slice"), *map(_value, (value.start, value.stop, value.step)))
    return pickle.dumps(value, 3)[2:-1].removesuffix(_put(0) if kind in (str, bytes) else b"")


def _by_version(module: str, name: str, other: Any) -> bytes:
    """This name on the writer's Python, and `other`, a function of format.py, on any other."""
    choices = (
        _call(
            _get(_CHOOSE), pickle.EMPTY_DICT + _value(_OWN_MAGIC) + same + pickle.SETITEM, _get(_MAGIC), rest
        )
        for same, rest in (map(_value, (module, format.__name__)), map(_value, (name, other.__name__)))
    )
    return b"".join(choices) + pickle.STACK_GLOBAL


_OWN_MAGIC = importlib.util.MAGIC_NUMBER
_START = b"".join(
    [
        pickle.PROTO + b"\x04",
        _named("builtins", "dict.get") + _put(_CHOOSE) + pickle.POP,
        _named("importlib.util", "MAGIC_NUMBER") + _put(_MAGIC) + pickle.POP,
        _by_version("types", "CodeType", format.ignore_code) + _put(_CONSTRUCTOR) + pickle.POP,
        _by_version("operator", "getitem", format.recompile_code),
    ]
)
_OPEN_SOURCES = _call(
    _named("builtins", "dict.setdefault"),
    _named("linecache", "__dict__"),
    _value(SOURCES_ATTRIBUTE),
    pickle.EMPTY_DICT,
)
_FORGET = _call(_named("functools", "partial"), _named("builtins", "dict.pop"), _get(_SOURCES), _get(_KEY))
#: Does what `recompiling.attach` does, for the code on top of the stack.
_ATTACH = b"".join(
    [
        _put(_CODE) + _get(_SOURCES) + _call(_named("builtins", "id"), _get(_CODE)) + _put(_KEY),
        _tuple(_call(_named("weakref", "ref"), _get(_CODE), _FORGET), _get(_SOURCE)),
        pickle.SETITEM + pickle.POP,
    ]
)


def pickle_of(code: CodeType, description: tuple[Any, ...], source: Any) -> bytes:
    """`description` and `source` make up the recipe that `format.recompile_code` takes."""
    has_source = isinstance(source, tuple)
    stored = _value(tuple(source) if has_source else source) + _put(_SOURCE)
    recipe = _tuple(*map(_value, description), stored)
    opening = _OPEN_SOURCES + _put(_SOURCES) + pickle.POP if has_source else b""
    return _call(_START + opening, _tuple(recipe, _value(code, has_source)), _value(-1)) + pickle.STOP


def _is_def_or_lambda(code: CodeType) -> bool:
    # A comprehension has one argument, of this name.
    return bool(code.co_flags & inspect.CO_OPTIMIZED) and code.co_varnames[:1] != (".0",)
