"""Has this Python's standard library generate the methods of a dataclass or named tuple again.

Such methods have no source, or lean on private names that differ between versions.
"""

from __future__ import annotations

import collections
import contextlib
import dataclasses
import functools
import inspect
import itertools
import typing
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from cloudpickle_jx._core.hooks import is_python_function
from cloudpickle_jx._core.ownership import is_defined_here
from cloudpickle_jx._core.upstream import CLOUDPICKLE
from cloudpickle_jx._loaders.recompiling import cannot_load, redirect

#: The options of `dataclass` that not every version has, with the value that an older version implies.
LATER_PARAMETERS = {"match_args": True, "kw_only": False, "slots": False, "weakref_slot": False}
#: The same for `dataclasses.field`.
LATER_FIELD_OPTIONS = {"kw_only": False, "doc": None}

_HAS_KW_ONLY = hasattr(dataclasses, "KW_ONLY")
# Later versions add these to a protocol. An older one would demand them of its instances.
_NOT_MEMBERS = {
    "__firstlineno__",
    "__static_attributes__",
    "__type_params__",
    "__protocol_attrs__",
    "__callable_proto_members_only__",
    "__non_callable_proto_members__",
}
_DESCRIPTION = ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__")


def functions_in(method: Any) -> Iterator[FunctionType]:
    """The function behind a class attribute, and then those that it wraps."""
    function = method.__func__ if type(method) in (classmethod, staticmethod) else method
    seen = []
    while is_python_function(function) and function not in seen:
        seen.append(function)
        yield function
        function = vars(function).get("__wrapped__")


def generate(cls: type, recipe: dict[str, Any]) -> dict[str, Any]:
    """Methods for `cls`, by name. They are taken from a scratch class, so `cls` stays as it is."""
    if "tuple_fields" in recipe:
        scratch: Any = collections.namedtuple("Scratch", recipe["tuple_fields"], rename=True)  # type: ignore[misc]
        scratch.__new__.__defaults__ = recipe["defaults"]
        return dict(vars(scratch))
    return _dataclass_methods(cls, recipe["parameters"], recipe["fields"], recipe["post_init"])


def _dataclass_methods(cls: type, parameters: dict[str, bool], fields: Any, post_init: bool) -> Any:
    body: dict[str, Any] = {"__annotations__": {}, "__doc__": "Scratch", "__module__": "builtins"}
    if post_init:
        body["__post_init__"] = None
    # Which defaults count as mutable, and are refused, depends on the version. So each gets a placeholder.
    real: dict[int, Any] = {}
    for name, is_init_var, options in fields:
        options = dict(options)
        if "default" in options and not options["init"] and parameters["slots"] and not _HAS_KW_ONLY:
            # With slots there is no class attribute to fall back on, which 3.9 does not know.
            options["default_factory"] = itertools.repeat(options.pop("default")).__next__
        elif "default" in options:
            placeholder = object()
            real[id(placeholder)], options["default"] = options["default"], placeholder
        if not _HAS_KW_ONLY:
            del options["kw_only"]
        body["__annotations__"][name] = dataclasses.InitVar if is_init_var else object
        body[name] = dataclasses.field(**options)
    plain = type("Scratch", (), body)
    real[id(plain)] = cls
    accepted = inspect.signature(dataclasses.dataclass).parameters
    scratch: Any = dataclasses.dataclass(**{key: parameters[key] for key in parameters if key in accepted})(
        plain
    )
    real[id(scratch)] = cls
    for method in vars(scratch).values():
        for function in functions_in(method):
            if function.__code__.co_filename == "<string>":
                _substitute(function, real)
    return dict(vars(scratch))


def _substitute(function: FunctionType, real: dict[int, Any]) -> None:
    if function.__defaults__:
        function.__defaults__ = tuple(real.get(id(each), each) for each in function.__defaults__)
    if function.__kwdefaults__:
        function.__kwdefaults__ = {
            key: real.get(id(each), each) for key, each in function.__kwdefaults__.items()
        }
    for cell in function.__closure__ or ():
        cell.cell_contents = real.get(id(cell.cell_contents), cell.cell_contents)


def fill_class(cls: Any, attributes: dict[str, Any], recipe: dict[str, Any]) -> None:
    """cloudpickle's class filler, with this version's methods in place of the generated ones."""
    if is_defined_here(cls):
        return
    if "generated" in recipe:
        attributes = _with_new_methods(cls, attributes, recipe)
    if attributes.get("_is_protocol"):
        attributes = {name: value for name, value in attributes.items() if name not in _NOT_MEMBERS}
    CLOUDPICKLE.fill_class(cls, (attributes, {}))
    if "fields" in recipe:
        _complete(cls.__dataclass_params__, LATER_PARAMETERS)
        for field in cls.__dataclass_fields__.values():
            _complete(field, LATER_FIELD_OPTIONS)
    if vars(cls).get("_is_protocol"):
        _list_protocol_members(cls)


def _with_new_methods(cls: type, attributes: dict[str, Any], recipe: dict[str, Any]) -> dict[str, Any]:
    if not _HAS_KW_ONLY and any(options["kw_only"] for _, _, options in recipe.get("fields", ())):
        reason = "keyword-only fields need Python 3.10 or later"
        raise cannot_load(f"{cls.__name__}.__init__", recipe["python"], reason)
    methods = generate(cls, recipe)
    replacements = {}
    for name in recipe["generated"]:
        old = attributes[name]
        # What this version does not generate, such as __replace__, it has no use for.
        new = replacements[id(old)] = methods.get(name)
        for old_function, new_function in zip(functions_in(old), functions_in(new)):
            _describe_like(old_function, new_function)
    # A decorator's wrapper, or another class, may hold the old function itself.
    for name, function in recipe["functions"]:
        if new_functions := list(functions_in(methods.get(name))):
            _describe_like(function, new_functions[-1])
            redirect(function, new_functions[-1])
    replaced = {}
    for name, value in attributes.items():
        # By identity, because a class may hold a generated method under a second name.
        if id(value) not in replacements:
            replaced[name] = value
        elif replacements[id(value)] is not None:
            replaced[name] = replacements[id(value)]
    for name in recipe["borrowed"]:
        if replaced.get(name) is None:
            replaced.pop(name, None)
            replaced.update(_state_methods() if name == "__getstate__" else {})
    return replaced


def _describe_like(old: FunctionType, new: FunctionType) -> None:
    for part in _DESCRIPTION:
        setattr(new, part, getattr(old, part))


def _state_methods() -> dict[str, Any]:
    """From 3.10 on, an instance of a frozen dataclass with slots is pickled as a list of its fields.

    These are local functions so that a later dump takes them by value, and does not name this module.
    """

    def get_state(self: Any) -> list[Any]:
        return [getattr(self, field.name) for field in dataclasses.fields(self)]

    def set_state(self: Any, state: list[Any]) -> None:
        for field, value in zip(dataclasses.fields(self), state):
            object.__setattr__(self, field.name, value)

    return {"__getstate__": get_state, "__setstate__": set_state}


def fill_single_dispatch(function: Any, state: tuple[Any, ...]) -> None:
    """cloudpickle's function filler, with this version's `register` and `dispatch`."""
    CLOUDPICKLE.fill_function(function, state)
    fresh = functools.singledispatch(function.registry[object])
    for cls, implementation in function.registry.items():
        fresh.register(cls, implementation)
    for name in ("register", "dispatch", "registry", "_clear_cache"):
        setattr(function, name, getattr(fresh, name))
    function.__closure__[function.__code__.co_freevars.index("dispatch")].cell_contents = fresh.dispatch


def _complete(obj: Any, defaults: dict[str, Any]) -> None:
    for name, value in defaults.items():
        if not hasattr(obj, name):
            with contextlib.suppress(AttributeError):  # This version lacks it.
                setattr(obj, name, value)


def _list_protocol_members(cls: Any) -> None:
    """From 3.12 on, isinstance goes by lists that were made while the class was still empty."""
    if isinstance(cls, type(typing.Protocol)) and "__init__" in vars(type(typing.Protocol)):
        vars(type(typing.Protocol))["__init__"](cls, cls.__name__, cls.__bases__, dict(vars(cls)))
        if vars(cls).get("_is_runtime_protocol"):
            typing.runtime_checkable(cls)
