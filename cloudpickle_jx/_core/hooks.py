"""Lets a dump look ahead without calling any object's __reduce__ or __getstate__ a second time.

Such a hook may be slow, or may count, drain or close something. So the dump, and not pickle, calls the
hooks that are written in Python, and keeps their results for its other passes over the graph.
"""

from __future__ import annotations

import itertools
import sys
import weakref
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodDescriptorType
from typing import Any, Callable

from cloudpickle_jx._core.importable import is_standard

PICKLING_HOOKS = ("__reduce__", "__reduce_ex__", "__getstate__", "__getnewargs__", "__getnewargs_ex__")
#: The fourth and fifth parts of a reduction that has no iterators.
_NO_ITEMS = ((), (None, None), (None,))

_answers: weakref.WeakKeyDictionary[type, bool] = weakref.WeakKeyDictionary()


def is_static_type(cls: type) -> bool:
    """Whether it is compiled into Python or an extension, and was not made as the program ran."""
    return not cls.__flags__ & (1 << 9)


def is_python_function(obj: Any) -> bool:
    """On PyPy, built-in methods have the same type."""
    return type(obj) is FunctionType and type(obj.__code__) is CodeType


def has_hooks(cls: type) -> bool:
    """Whether reducing an instance runs a method that is neither compiled nor the standard library's."""
    if is_static_type(cls) or issubclass(cls, type):
        return False
    if cls not in _answers:
        hooks = (vars(base)[name] for base in cls.__mro__ for name in PICKLING_HOOKS if name in vars(base))
        _answers[cls] = not all(map(_is_harmless, hooks))
    return _answers[cls]


def _is_harmless(hook: Any) -> bool:
    if is_python_function(hook):
        # A named tuple's __getnewargs__ is one of the standard library's, though its class is not.
        return is_standard(sys.modules.get(hook.__globals__.get("__name__", "")))
    return type(hook) is MethodDescriptorType


def call_once(results: dict[int, Any], writer: object, hook: Callable[[Any], Any], obj: Any) -> Any:
    """`hook(obj)`. `writer` identifies the pass that asks, and is None for one that writes nothing.

    `results` has, by id: an object, what its hook returned, what it raised, and the last pass that wrote it.
    """
    kept = results.get(id(obj))
    # Pickle asks again if a reduction's arguments lead back to its object. The old result could
    # then hold a container that is only half loaded, so no pass writes a result twice.
    if kept is None or (writer is not None and kept[3] is writer):
        try:
            result = hook(obj)
        except Exception as error:
            if not isinstance(error, RecursionError):  # That tells of the pass, and not of the object.
                results[id(obj)] = obj, None, error, writer
            raise
    elif kept[2] is not None:
        raise kept[2]
    else:
        result, writer = kept[1], writer or kept[3]
    spare = result
    if type(result) is tuple and result[3:5] not in _NO_ITEMS:
        result, spare = zip(*map(_twice, itertools.count(), result))
    results[id(obj)] = obj, spare, None, writer
    return result


def _twice(position: int, part: Any) -> tuple[Any, ...]:
    """A reduction's items come as iterators, which would be used up by the first pass."""
    return itertools.tee(part) if position in (3, 4) and isinstance(part, Iterator) else (part, part)
