"""Takes a Python object apart for a comparison."""

from __future__ import annotations

import array
import builtins
import collections
import contextlib
import copyreg
import dis
import enum
import pickle
import sys
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from cloudpickle_jx._core.importable import is_standard
from cloudpickle_jx._core.tracing import spelling
from cloudpickle_jx._fingerprint import fingerprint
from cloudpickle_jx._fingerprint.parts import without_layout
from cloudpickle_jx._testing.outline import NO_VALUE, Entry, Node, Text, finds, numbers_in
from cloudpickle_jx.errors import RefusedError, type_name

_ATOMS = (type(None), bool, float, complex, str, bytes)
#: The compiled classes whose whole state `_add_contents` reads.
_CONTAINERS = (object, list, tuple, dict, set, frozenset)


def python_text(obj: Any) -> str | None:
    """The text of an object that has no parts, and None for any other."""
    if type(obj) in _ATOMS:
        return repr(obj)
    if type(obj) is int:
        # Python refuses to write a very long integer in decimal.
        return repr(obj) if obj.bit_length() < 2000 else hex(obj)
    if isinstance(obj, ModuleType):
        return f"module {obj.__name__}"
    if isinstance(obj, enum.Enum):
        return f"{type_name(type(obj))}.{obj.name or obj.value}"
    if isinstance(obj, type):
        return f"class {type_name(obj)}"
    if type(obj) is FunctionType and _is_imported(obj):
        return f"function {obj.__module__}.{obj.__qualname__}"
    return None


def _is_imported(function: FunctionType) -> bool:
    found: Any = sys.modules.get(function.__module__)
    for name in function.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is function and function.__module__ != "__main__"


def python_node(obj: Any) -> Node:
    cls = type(obj)
    node = Node(type_name(cls), has_identity=not _is_value(obj))
    if cls is FunctionType:
        node.parts = dict(_function_parts(obj))
    elif _is_array_of_numbers(obj):
        node.numbers = numbers_in(obj)
    elif (portable := without_layout(obj)) is not None:
        node.parts = {".<contents>": tuple(portable.children)}
    elif _has_hidden_state(cls):
        _add_reduction(node, obj)
    else:
        # Not by __getstate__, which may leave out the very attribute that a copy lacks.
        _add_contents(node, obj)
        node.parts = attributes_of(obj)
    return node


def _is_value(obj: Any) -> bool:
    """Tuples, dates and bound methods are. By Python's convention, what hashes by value does not change."""
    cls = type(obj)
    hashes_by_value = cls.__hash__ is not None and cls.__hash__ is not object.__hash__
    return hashes_by_value and not hasattr(obj, "__dict__") or callable(obj) and hasattr(cls, "__self__")


def _is_array_of_numbers(obj: Any) -> bool:
    if type(obj) is getattr(sys.modules.get("numpy"), "ndarray", None):
        return obj.dtype.kind in "biuf"
    return type(obj) in (bytearray, array.array, pickle.PickleBuffer)


def _has_hidden_state(cls: type) -> bool:
    """Whether attributes say too little, as of a compiled class, or too much, as of a Path with caches."""
    if cls in _CONTAINERS:
        return False
    is_compiled = any(
        type(vars(base).get("__new__")) is BuiltinFunctionType
        for base in cls.__mro__
        if base not in _CONTAINERS
    )
    return is_compiled or is_standard(sys.modules.get(cls.__module__))


def attributes_of(obj: Any) -> dict[str, Any]:
    """By step: the object's instance attributes and the slots that are set."""
    found = dict(getattr(obj, "__dict__", {}))
    for cls in type(obj).__mro__:
        if "__slots__" in vars(cls):
            for name, slot in vars(cls).items():
                if type(slot) is MemberDescriptorType:
                    with contextlib.suppress(AttributeError):
                        found[name] = slot.__get__(obj)
    return {spelling.attribute(name): value for name, value in found.items()}


def _add_contents(node: Node, obj: Any) -> None:
    if isinstance(obj, dict):
        node.is_ordered = True
        pairs = obj.items() if isinstance(obj, collections.OrderedDict) else dict.items(obj)
        node.entries = [Entry(key, value, finds(dict.keys(obj), key)) for key, value in pairs]
    elif isinstance(obj, (set, frozenset)):
        node.entries = [Entry(member, NO_VALUE, finds(obj, member)) for member in obj]
    elif isinstance(obj, (list, tuple)):
        node.items = list(obj)


def _add_reduction(node: Node, obj: Any) -> None:
    # First, since asking for a __dict__ makes one, which a partial's state shows.
    attributes = attributes_of(obj)
    reducer = copyreg.dispatch_table.get(type(obj))  # type: ignore[attr-defined]
    try:
        reduction: Any = reducer(obj) if reducer else obj.__reduce_ex__(4)
    except Exception:
        node.parts = {**attributes, ".<state>": digest_of(obj)}
        return
    if isinstance(reduction, str):
        node.parts = {".__name__": reduction}
        return
    _, arguments, state, items, pairs, *_ = tuple(reduction) + (None,) * 3
    _add_contents(node, obj)
    if not isinstance(obj, _CONTAINERS[1:]):
        node.items = list(items or ())
        node.entries, node.is_ordered = [Entry(key, value, True) for key, value in pairs or ()], True
    if not isinstance(obj, (set, frozenset, collections.Counter)):
        node.parts = {f".<argument {index}>": each for index, each in enumerate(arguments)}
    if type(state) is dict:
        node.parts.update({spelling.attribute(name): value for name, value in state.items()})
    elif state is not None:
        node.parts[".<state>"] = state
    if not is_standard(sys.modules.get(type(obj).__module__)):
        node.parts.update(attributes)


def digest_of(obj: Any) -> Text:
    """For an object that has no parts to show. Those that cannot be copied, such as locks, are all alike."""
    try:
        return Text(f"<fingerprint {fingerprint(obj)[:16]}>")
    except RefusedError:
        return Text("<cannot be copied>")


def _function_parts(function: FunctionType) -> Iterator[tuple[str, Any]]:
    yield ".__code__", digest_of(function.__code__)
    yield ".__defaults__", function.__defaults__
    yield ".__kwdefaults__", function.__kwdefaults__
    yield from attributes_of(function).items()
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # The cell is empty.
            yield f".__closure__[{name!r}]", cell.cell_contents
    for name in _names_in(function.__code__):
        # dill copies the built-ins that a function uses into its globals.
        if name in function.__globals__ and function.__globals__[name] is not vars(builtins).get(name, ...):
            yield f".__globals__[{name!r}]", function.__globals__[name]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname.endswith("_GLOBAL"))
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _names_in(constant)
