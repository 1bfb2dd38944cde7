"""What the program's functions and classes are made of, and how classes are set up in a worker."""

from __future__ import annotations

import abc
import contextlib
import ctypes
import enum
import functools
from types import FunctionType, ModuleType
from typing import Any, Callable

from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import Reduction
from cloudpickle_jx._install.fork_state.missing import Missing
from cloudpickle_jx._install.fork_state.parts import ATOMS

_SET_BY_IMPORT = ("__name__", "__file__", "__cached__", "__package__", "__annotate__")


def find(holder: Any, qualname: str) -> Any:
    """What a module holds under a qualified name, or None. No code of the user's runs."""
    for name in qualname.split("."):
        holder = vars(holder).get(name) if issubclass(type(holder), (ModuleType, type)) else None
    return holder


def functions_in(attribute: Any) -> list[FunctionType]:
    return [each for each in callables_in(attribute) if type(each) is FunctionType]


def callables_in(attribute: Any) -> list[Any]:
    """The attribute itself, or what a method decorator holds."""
    cls = type(attribute)
    if cls in (classmethod, staticmethod):
        return [attribute.__func__]
    if cls is property:
        return [attribute.fget, attribute.fset, attribute.fdel]
    return [attribute.func if cls is functools.cached_property else attribute]


def is_stateless(function: FunctionType) -> bool:
    """Whether running its `def` again gives a function that behaves the same."""
    defaults = *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()
    return (
        function.__code__.co_freevars in ((), ("__class__",))
        and vars(function).keys() <= {"__isabstractmethod__"}
        and ATOMS.issuperset(map(type, defaults))
    )


def is_definition(value: Any) -> bool:
    """A module, class or function, decorated or not. Messages refer to these by name."""
    if issubclass(type(value), (type, ModuleType, FunctionType, type(len))):
        return True
    try:
        return callable(value) and "__qualname__" in object.__getattribute__(value, "__dict__")
    except AttributeError:
        return False


def globals_of(module: ModuleType) -> dict[str, Any]:
    """Those that the program has bound, such as `__version__`, and not the import system."""
    return {
        name: value
        for name, value in own_attributes(module).items()
        if not _is_dunder(name)
        or (name not in (*_SET_BY_IMPORT, "__all__") and type(value) in (str, int, tuple, FunctionType))
    }


def attributes_of(cls: type, is_own: Callable[[Any], bool]) -> dict[str, Any]:
    """Those that the program has bound, and not Python or a metaclass, which make theirs with the class."""

    def is_bound(name: str, value: Any) -> bool:
        if issubclass(cls, enum.Enum) and (name in cls.__members__ or name[0] == name[-1] == "_" != name[1]):
            return False
        if functions := functions_in(value):
            return any(map(is_own, functions))
        if _is_dunder(name) or name in ("_abc_impl", "_fields_"):
            return False
        held = callables_in(value)
        return not hasattr(type(value), "__get__") or any(
            is_own(each) or is_definition(each) for each in held
        )

    return {name: value for name, value in own_attributes(cls).items() if is_bound(name, value)}


def _is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_array_type(cls: Any) -> bool:
    """Such as `c_int * 3`, which has no name to be found by."""
    if cls is ctypes.Array or not issubclass(type(cls), type(ctypes.Array)):
        return False
    return cls._type_ * cls._length_ is cls


def reduce_structure(cls: type) -> Reduction:
    """A ctypes structure, as shared values often are. Its methods and constants follow as variables."""
    layout = "_fields_", "_pack_", "_anonymous_", "_align_", "_layout_", "__module__"
    body = {name: vars(cls)[name] for name in layout if name in vars(cls)}
    return _make_structure, (cls.__name__, cls.__bases__, {**body, "__qualname__": cls.__qualname__})


def _make_structure(name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
    return type(bases[0])(name, bases, body)


def settle_class(cls: Any, names: list[str], virtual_subclasses: list[type]) -> None:
    """Does to a class that the worker's import made what the parent has done since, beside assignments."""
    if type(cls) is Missing:
        return
    for name in vars(cls).keys() - names:
        if not (name.startswith("_") and name.endswith("_")):
            with contextlib.suppress(TypeError):
                type.__delattr__(cls, name)
    for each in virtual_subclasses:
        if type(each) is not Missing:
            abc.ABCMeta.register(cls, each)
