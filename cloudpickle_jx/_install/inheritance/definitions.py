"""The program's functions and classes, which end up in the worker's own modules."""

from __future__ import annotations

import abc
import contextlib
import ctypes
import functools
import marshal
import sys
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType
from typing import Any

from cloudpickle_jx._core.standins import Reduction, StandIn
from cloudpickle_jx._install.inheritance.missing import Missing
from cloudpickle_jx._install.inheritance.parts import ATOMS
from cloudpickle_jx._reducers.type_hints import annotations_of

_COPIED = ("__name__", "__qualname__", "__module__", "__doc__", "__defaults__", "__kwdefaults__", "__dict__")
#: By id: the classes that the worker's import made, and that stand for the parent's.
_adopted: set[int] = set()


def names_in(code: CodeType) -> Iterator[str]:
    """Every global and attribute that the code spells out, as a name or as a string."""
    yield from code.co_names
    pending = list(code.co_consts)
    while pending:
        constant = pending.pop()
        if type(constant) is CodeType:
            yield from names_in(constant)
        elif type(constant) is str:
            yield from constant.split(".")
        elif type(constant) in (tuple, frozenset):
            pending += constant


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


class Cell(StandIn):
    """Made empty and then filled, since what it holds may lead back to it."""

    def __init__(self, cell: CellType) -> None:
        self._cell = cell

    def __reduce__(self) -> Reduction:
        try:
            return _make_cell, (), (None, {"cell_contents": self._cell.cell_contents})
        except ValueError:
            return _make_cell, ()


def _make_cell() -> CellType:
    return CellType()


def reduce_function(function: FunctionType, module: str | StandIn, cells: tuple[Cell, ...]) -> Reduction:
    """The function by value, with the worker's own `module` as its globals."""
    state = {name: getattr(function, name) for name in _COPIED}
    state["__annotations__"] = annotations_of(function)
    return _make_function, (marshal.dumps(function.__code__), module, cells), (None, state)


def _make_function(code: bytes, module: str, cells: tuple[CellType, ...]) -> FunctionType:
    return FunctionType(marshal.loads(code), vars(sys.modules[module]), None, None, cells)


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


def is_adopted(obj: Any) -> bool:
    return id(obj) in _adopted


def adopting(cls: type, module: str, reduction: Reduction) -> Reduction:
    """Has a class by value load as the one that the worker's import has made, where there is one.

    Libraries that the script's top level told of its classes know that one.
    """
    make, arguments, state, _, _, fill = (list(reduction) + [None] * 4)[:6]
    identity = module, cls.__qualname__, _outline(cls)
    if fill is None:
        return _adopt_or_make, (*identity, make, arguments), state
    return _adopt_or_make, (*identity, make, arguments), (fill, state), None, None, _fill_unless_adopted


def _outline(cls: type) -> tuple[Any, ...]:
    """What tells two classes of one name apart, and cannot be changed by setting attributes."""
    own = vars(cls)
    layout = [name for key in ("__slots__", "_fields", "_member_names_") for name in _strings(own.get(key))]
    return [base.__qualname__ for base in cls.__mro__], type(cls).__qualname__, layout


def _strings(names: Any) -> list[str]:
    return [each for each in names if type(each) is str] if type(names) in (list, tuple) else []


def _adopt_or_make(module: str, qualname: str, outline: Any, make: Any, arguments: Any) -> Any:
    found: Any = sys.modules[module]
    for name in qualname.split("."):
        found = getattr(found, "__dict__", {}).get(name)
    is_same = issubclass(type(found), type) and found.__qualname__ == qualname and _outline(found) == outline
    if not is_same or id(found) in _adopted or found.__module__ != "__mp_main__":
        return make(*arguments)
    _adopted.add(id(found))
    type.__setattr__(found, "__module__", module)
    return found


def _fill_unless_adopted(cls: type, state: tuple[Any, Any]) -> None:
    if id(cls) not in _adopted:
        state[0](cls, state[1])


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
