"""Reading an object's own attributes, and the steps that put them back."""

from __future__ import annotations

import contextlib
import inspect
from types import BuiltinFunctionType, MemberDescriptorType, WrapperDescriptorType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.hooks import PICKLING_HOOKS, is_python_function
from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import Reduced, Reduction, StandIn, call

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


def has_pickling_hook(cls: type) -> bool:
    return any(definer(cls, name) not in (None, object) for name in PICKLING_HOOKS)


def declared_slots(obj: Any, classes: Any = None) -> dict[str, Any]:
    """The values of the slots that are set on `obj`: all, or those that these classes declare."""
    slots = {}
    for base in type(obj).__mro__ if classes is None else classes:
        for descriptor in own_attributes(base).values() if "__slots__" in vars(base) else ():
            if type(descriptor) is MemberDescriptorType and descriptor.__objclass__ is base:
                with contextlib.suppress(AttributeError):
                    slots[descriptor.__name__] = descriptor.__get__(obj)
    return slots


def captured_by(function: Any) -> dict[str, Any]:
    """The variables in its closure that have a value."""
    contents = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        try:  # noqa: SIM105 (`suppress` takes as long as all the rest)
            contents[name] = cell.cell_contents
        except ValueError:
            pass
    return contents


def own_state(obj: Any, dump: Dump | None = None) -> Any:
    """The state that pickle would take, which it refuses to for a subclass of a compiled type.

    With `dump`, the object's __getstate__ runs once for all of that dump's passes.
    """
    if definer(type(obj), "__getstate__") not in (None, object):
        return obj.__getstate__() if dump is None else dump.getstate(obj)
    attributes, slots = getattr(obj, "__dict__", None) or None, declared_slots(obj)
    return (attributes, slots) if slots else attributes


def restoring(obj: Any, state: Any) -> list[StandIn]:
    """The steps that pickle's BUILD would take, except that no __setattr__ runs."""
    if state is not None and definer(type(obj), "__setstate__") not in (None, BaseException):
        return [call(call(getattr, obj, "__setstate__"), state)]
    return setting(obj, state)


def setting(obj: Any, state: Any) -> list[StandIn]:
    """Steps that run none of the object's code. `state` is its attributes, or those and its slots."""
    attributes, slots = state if isinstance(state, tuple) else (state, None)
    return [
        Labelled(f".{name}", (dict.__setitem__, (call(vars, obj), name, value)))
        if name in getattr(obj, "__dict__", ())
        else Labelled(f".{name}", (object.__setattr__, (obj, name, value)))
        for name, value in {**(attributes or {}), **(slots or {})}.items()
    ]


class Labelled(Reduced):
    """A step that an error path shows by name."""

    def __init__(self, label: str, reduction: Reduction) -> None:
        self.label, self.reduction = label, reduction
