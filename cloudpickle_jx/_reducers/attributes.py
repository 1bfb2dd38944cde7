"""Reading an object's own attributes, and the steps that put them back."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Iterator
from types import BuiltinFunctionType, MemberDescriptorType, WrapperDescriptorType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.hooks import is_python_function
from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import StandIn, call

_COMPILED = (BuiltinFunctionType, WrapperDescriptorType)


def definer(cls: type, name: str) -> type | None:
    """The class in the MRO that gives `cls` this attribute."""
    for base in cls.__mro__:
        if name in vars(base):
            return base
    return None


def has_compiled_constructor(cls: type) -> bool:
    """Whether this very class has one. Only that can set up the state which it keeps."""
    methods = [vars(cls)[name] for name in ("__new__", "__init__") if name in vars(cls)]
    return any(isinstance(each, _COMPILED) and not is_python_function(each) for each in methods)


def accepts(cls: type, count: int) -> bool:
    """Whether the class can be called with this many arguments."""
    try:
        inspect.signature(cls).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # A compiled one, with no signature to read.
        return True
    return True


def has_own_reduce(cls: type, *library: type) -> bool:
    """Whether a class other than `library` and the built-in ones says how `cls` is pickled."""
    definers = (definer(cls, "__reduce__"), definer(cls, "__reduce_ex__"))
    return any(base and base not in library and base.__module__ != "builtins" for base in definers)


def slot_values(obj: Any, classes: Any) -> Iterator[tuple[Any, Any]]:
    """(descriptor, value) for each slot of these classes that is set on `obj`."""
    for base in classes:
        for descriptor in own_attributes(base).values():
            if type(descriptor) is MemberDescriptorType and descriptor.__objclass__ is base:
                with contextlib.suppress(AttributeError):
                    yield descriptor, descriptor.__get__(obj)


def declared_slots(obj: Any) -> dict[str, Any]:
    classes = [base for base in type(obj).__mro__ if "__slots__" in vars(base)]
    return {descriptor.__name__: value for descriptor, value in slot_values(obj, classes)}


def own_state(obj: Any, dump: Dump | None = None) -> Any:
    """The state that pickle would take, which it refuses to for a subclass of a compiled type.

    With `dump`, the object's __getstate__ runs once for all of that dump's passes.
    """
    if definer(type(obj), "__getstate__") not in (None, object):
        return obj.__getstate__() if dump is None else dump.getstate(obj)
    attributes, slots = getattr(obj, "__dict__", None) or None, declared_slots(obj)
    return (attributes, slots) if slots else attributes


def restoring(obj: Any, state: Any) -> Iterator[StandIn]:
    """The steps that pickle's BUILD would take, except that no __setattr__ runs."""
    if state is None:
        return
    if definer(type(obj), "__setstate__") not in (None, BaseException):
        yield call(call(getattr, obj, "__setstate__"), state)
        return
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    for name, value in {**(attributes or {}), **slots}.items():
        if name in getattr(obj, "__dict__", ()):
            yield Labelled(f".{name}", call(dict.__setitem__, call(vars, obj), name, value))
        else:
            yield Labelled(f".{name}", call(object.__setattr__, obj, name, value))


class Labelled(StandIn):
    """A step that an error path shows by name."""

    def __init__(self, label: str, step: StandIn) -> None:
        self.label = label
        self._step = step

    def __reduce__(self) -> Any:
        return self._step.__reduce__()
