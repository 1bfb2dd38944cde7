"""Dataclasses and named tuples: what another Python needs to generate their methods again."""

from __future__ import annotations

import builtins
import dataclasses
import weakref
from types import FunctionType, MappingProxyType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import Reduction, build_then, call
from cloudpickle_jx._loaders.generated import LATER_FIELD_OPTIONS, LATER_PARAMETERS, functions_in, generate
from cloudpickle_jx._reducers.attributes import captured_by, declared_slots
from cloudpickle_jx._reducers.code.essence import essence_of
from cloudpickle_jx._reducers.code.writing import mark_generated
from cloudpickle_jx._reducers.versions import PYTHON, SET_IF_KNOWN

_PRIVATE: Any = dataclasses
_PARAMETERS = ("init", "repr", "eq", "order", "unsafe_hash", "frozen")
_FIELD_OPTIONS = ("default", "default_factory", "init", "repr", "hash", "compare")

#: By class: the code of its methods when it was last looked at, and what `_compare` made of it.
_known: weakref.WeakKeyDictionary[type, tuple[Any, ...]] = weakref.WeakKeyDictionary()


def recipe_for(dump: Dump, cls: Any, attributes: dict[str, Any]) -> dict[str, Any]:
    """Empty for a class with no generated methods. Also makes `attributes` loadable on any version."""
    own = vars(cls)
    if "__dataclass_params__" in own and "__dataclass_fields__" in own:
        recipe = _dataclass_recipe(dump, cls)
    elif issubclass(cls, tuple) and "_field_defaults" in own and "_fields" in own:
        recipe = {
            "tuple_fields": dump.names.listed(cls._fields),
            "defaults": getattr(cls.__new__, "__defaults__", None) or None,
        }
    else:
        return {}
    names = dump.names
    borrowed = [name for name, value in attributes.items() if _is_borrowed(value)]
    for name in borrowed:
        attributes[name] = call(getattr, dataclasses, names[own[name].__name__], None)
    unchanged, functions = _generated_methods(cls, recipe)
    recipe["generated"] = [names[name] for name in unchanged if name not in borrowed]
    recipe["functions"] = [(names[name], function) for name, function in functions if name not in borrowed]
    for _, function in recipe["functions"]:
        mark_generated(dump, function.__code__)
    return names.keyed({**recipe, "python": PYTHON, "borrowed": borrowed})


def _is_borrowed(method: Any) -> bool:
    """Whether it is one of the private functions of `dataclasses`, which another version may lack."""
    return type(method) is FunctionType and vars(dataclasses).get(method.__name__) is method


def _dataclass_recipe(dump: Dump, cls: Any) -> dict[str, Any]:
    names = dump.names
    parameters = {name: getattr(cls.__dataclass_params__, name) for name in _PARAMETERS}
    parameters["slots"] = "__slots__" in vars(cls)
    fields = []
    for field in cls.__dataclass_fields__.values():
        if field._field_type is not _PRIVATE._FIELD_CLASSVAR:
            options = {name: getattr(field, name) for name in _FIELD_OPTIONS}
            options = {name: value for name, value in options.items() if value is not dataclasses.MISSING}
            options["kw_only"] = getattr(field, "kw_only", False) is True
            is_init_var = field._field_type is _PRIVATE._FIELD_INITVAR
            fields.append((names[field.name], is_init_var, names.keyed(options)))
    post_init = hasattr(cls, "__post_init__")
    return {"parameters": names.keyed(parameters), "fields": fields, "post_init": post_init}


def _generated_methods(cls: type, recipe: dict[str, Any]) -> tuple[list[str], list[tuple[str, FunctionType]]]:
    """What the recipe gives again, here and now. The rest is the user's own.

    Returns the names of the methods that are as generated, and by name each generated function, which
    a decorator may since have wrapped.
    """
    within = {name: _functions_within(value) for name, value in sorted(own_attributes(cls).items())}
    code = {name: [each.__code__ for each in functions] for name, functions in within.items() if functions}
    known = _known.get(cls)
    if known is None or known[0] != code:
        known = _known[cls] = code, *_compare(cls, recipe, code)
    return known[1], [(name, within[name][position]) for name, position in known[2]]


def _functions_within(method: Any) -> list[FunctionType]:
    """A decorator that does not use functools.wraps has the wrapped function only in its closure."""
    functions = list(functions_in(method))
    for value in captured_by(functions[-1]).values() if functions else ():
        functions += functions_in(value)
    return functions


def _compare(cls: type, recipe: dict[str, Any], code: dict[str, list[Any]]) -> tuple[list[str], list[Any]]:
    try:
        again = generate(cls, recipe)
    except (TypeError, ValueError):
        return [], []  # Another library has made it, by rules of its own.
    unchanged, positions = [], []
    for name in filter(again.__contains__, code):
        expected = [essence_of(each.__code__) for each in functions_in(again[name])]
        found = [essence_of(each) for each in code[name]]
        if expected and expected[-1] in found:
            positions.append((name, found.index(expected[-1])))
            if found[: len(expected)] == expected:
                unchanged.append(name)
    return unchanged, positions


def _reduce_options(dump: Dump, options: Any) -> Reduction:
    """A field, or a dataclass's parameters. Later versions have more of both."""
    if not dump.is_stored:
        return NotImplemented
    names = dump.names
    slots = declared_slots(options)
    if type(slots.get("metadata")).__name__ == "frozendict":  # A class that is new in 3.15.
        kind = call(getattr, builtins, "frozendict", MappingProxyType)
        slots["metadata"] = call(kind, dict(slots["metadata"]))
    if "name" in slots:
        slots["name"] = names.of(slots["name"])
    setters = dict.fromkeys((*LATER_FIELD_OPTIONS, *LATER_PARAMETERS), SET_IF_KNOWN)
    steps = [call(setters.get(name, setattr), options, names[name], slots[name]) for name in slots]
    return build_then(object.__new__, (type(options),), steps)


BY_EXACT_TYPE: dict[type, Any] = dict.fromkeys(
    (dataclasses.Field, _PRIVATE._DataclassParams), _reduce_options
)
