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

# Its places in the memo. Pickle itself uses the first few within each literal.
_GETATTR, _WRITERS, _LOADERS, _CHOICES, _CHOOSE = (bytes([n]) for n in range(8, 13))
_BUILTIN, _SOURCE, _SOURCES, _CODE, _KEY = (bytes([n]) for n in range(13, 18))
_PUT, _GET = pickle.BINPUT, pickle.BINGET
_SHORT_TUPLES = pickle.EMPTY_TUPLE, pickle.TUPLE1, pickle.TUPLE2, pickle.TUPLE3


def pickle_of(code: CodeType, qualname: str, source: Any) -> bytes:
    """`source` is a `Source`, or else what `format.recompile_code` takes in the place of one."""
    has_source = isinstance(source, tuple)
    description = PYTHON, qualname, code.co_name, code.co_freevars, code.co_flags
    recipe = _tuple(*map(_value, description), _GET + _SOURCE)
    arguments = _choice(_arguments(code, has_source), _tuple(_tuple(recipe, pickle.NONE), _value(-1)))
    built = _MAKE + arguments + pickle.REDUCE
    start = _START + _keep(_value(tuple(source) if has_source else source), _SOURCE)
    return start + (_OPEN_SOURCES + built + _ATTACH if has_source else built) + pickle.STOP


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
        # A class body or a comprehension never becomes a function that could be dumped.
        is_function = value.co_flags & inspect.CO_OPTIMIZED and value.co_varnames[:1] != (".0",)
        return built + _ATTACH if has_source and is_function else built
    if kind is slice:
        return _call(_named("builtins", "slice"), *map(_value, (value.start, value.stop, value.step)))
    if kind is str and len(text := value.encode("utf-8", "surrogatepass")) < 256:
        return pickle.SHORT_BINUNICODE + bytes([len(text)]) + text
    return pickle.dumps(value, 3)[2:-1]


def _keep(value: bytes, place: bytes) -> bytes:
    return value + _PUT + place + pickle.POP


def _named(module: str, name: str) -> bytes:
    return pickle.GLOBAL + f"{module}\n{name}\n".encode()


def _tuple(*items: bytes) -> bytes:
    if len(items) < len(_SHORT_TUPLES):
        return b"".join([*items, _SHORT_TUPLES[len(items)]])
    return b"".join([pickle.MARK, *items, pickle.TUPLE])


def _call(function: bytes, *arguments: bytes) -> bytes:
    return function + _tuple(*arguments) + pickle.REDUCE


def _attribute(owner: bytes, name: str) -> bytes:
    return _call(_GET + _GETATTR, owner, _value(name))


def _choice(same: bytes, other: bytes) -> bytes:
    """`same` on the writer's Python, and `other` on any other."""
    offer = _GET + _CHOICES + _GET + _WRITERS + same + pickle.SETITEM + pickle.POP
    return offer + _call(_GET + _CHOOSE, _GET + _LOADERS, other)


def _code_type_or(other: Any) -> bytes:
    module = _choice(_value("types"), _value(format.__name__))
    return module + _choice(_value("CodeType"), _value(other.__name__)) + pickle.STACK_GLOBAL


_START = (
    (pickle.PROTO + b"\x04")
    # Each name costs an import, so one serves for all the built-in functions.
    + _keep(_call(_named("builtins", "__dict__.get") + _PUT + _BUILTIN, _value("getattr")), _GETATTR)
    + _keep(_named("importlib.util", "MAGIC_NUMBER"), _LOADERS)
    + _keep(_value(importlib.util.MAGIC_NUMBER), _WRITERS)
    + _keep(_attribute(pickle.EMPTY_DICT + _PUT + _CHOICES, "get"), _CHOOSE)
)
_MAKE, _MAKE_INNER = _code_type_or(format.recompile_code), _code_type_or(format.ignore_code)
_ADD_TO_LINECACHE = _named("linecache", "__dict__.setdefault")
_OPEN_SOURCES = _keep(_call(_ADD_TO_LINECACHE, _value(SOURCES_ATTRIBUTE), pickle.EMPTY_DICT), _SOURCES)
_FORGET = _call(_named("functools", "partial"), _attribute(_GET + _SOURCES, "pop"), _GET + _KEY)
#: Does what `recompiling.attach` does, for the code on top of the stack.
_ATTACH = (
    (_PUT + _CODE + _GET + _SOURCES)
    + (_call(_call(_GET + _BUILTIN, _value("id")), _GET + _CODE) + _PUT + _KEY)
    + _tuple(_call(_named("weakref", "ref"), _GET + _CODE, _FORGET), _GET + _SOURCE)
    + (pickle.SETITEM + pickle.POP)
)
