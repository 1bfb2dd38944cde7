"""NewType, type parameters and aliases, which pickle knows only by name."""

from __future__ import annotations

import functools
import operator
import sys
import typing
from typing import Any

from cloudpickle_jx import format
from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reduction, build_then, call


class _AliasParameters(dict[int, tuple[Any, Any, int]]):
    """For a dump, by a type parameter's id: the parameter, the alias that makes it, and its position."""


def annotations_of(obj: Any) -> dict[str, Any]:
    try:
        return obj.__annotations__
    except NameError:
        # From 3.14 on they are evaluated on demand, and may name what only a type checker imports.
        import annotationlib

        return annotationlib.get_annotations(obj, format=annotationlib.Format.STRING)


def _tracked(dump: Dump, obj: Any, made: Any) -> tuple[Any, tuple[Any, ...]]:
    """Loads as the object that this process already has for it, if it has one."""
    return dump.destination.upstream.track, (dump.destination.upstream.tracking_id(obj), made)


def _reduce_new_type(dump: Dump, new_type: Any) -> Reduction:
    if dump.destination.travels_by_name(new_type):
        return NotImplemented
    made = call(typing.NewType, new_type.__name__, new_type.__supertype__)
    return (*_tracked(dump, new_type, made), dict(vars(new_type)))


def _reduce_parameter(dump: Dump, parameter: Any) -> Reduction:
    name = parameter.__name__
    if dump.destination.travels_by_name(parameter, name):
        return getattr, (sys.modules[parameter.__module__], name)
    if id(parameter) in dump.state(_AliasParameters):
        _, alias, position = dump.state(_AliasParameters)[id(parameter)]
        return operator.getitem, (call(getattr, alias, "__type_params__"), position)
    parts = _parts_of(parameter)
    if parts and _is_from_syntax(parameter):
        box: dict[str, Any] = {}
        made = call(format.make_lazy_type, format.VERSION, None, "", [_shape_of(parameter)], box)
        return build_then(*_tracked(dump, parameter, made), [call(dict.update, box, _boxed([parameter]))])
    constraints = parts.pop("constraints", ())
    for flag in ("covariant", "contravariant", "infer_variance"):
        if getattr(parameter, f"__{flag}__", False):
            parts[flag] = True
    kind: Any = type(parameter)
    made = call(functools.partial(kind, **parts), name, *constraints)
    attributes = getattr(parameter, "__dict__", {})
    steps = [call(setattr, parameter, key, value) for key, value in attributes.items()]
    return build_then(*_tracked(dump, parameter, made), steps)


def _reduce_alias(dump: Dump, alias: Any) -> Reduction:
    if dump.destination.travels_by_name(alias, alias.__name__):
        return NotImplemented
    parameters = alias.__type_params__
    if not all(map(_is_from_syntax, parameters)):
        kind: Any = type(alias)
        return functools.partial(kind, type_params=parameters), (alias.__name__, alias.__value__)
    # The syntax makes an alias's parameters with it, so the value has to be told of them.
    for position, parameter in enumerate(parameters):
        dump.state(_AliasParameters)[id(parameter)] = parameter, alias, position
    box: dict[str, Any] = {}
    arguments = (
        format.VERSION,
        alias.__name__,
        alias.__module__,
        [_shape_of(each) for each in parameters],
        box,
    )
    contents = {**_boxed(parameters), "value": alias.__value__}
    return build_then(format.make_lazy_type, arguments, [call(dict.update, box, contents)])


def _is_from_syntax(parameter: Any) -> bool:
    return sys.version_info >= (3, 12) and parameter.__module__ == "typing"


def _parts_of(parameter: Any) -> dict[str, Any]:
    parts = {}
    if getattr(parameter, "__bound__", None) not in (None, type(None)):
        parts["bound"] = parameter.__bound__
    if getattr(parameter, "__constraints__", ()):
        parts["constraints"] = parameter.__constraints__
    if sys.version_info >= (3, 13) and parameter.has_default():
        parts["default"] = parameter.__default__
    return parts


def _shape_of(parameter: Any) -> tuple[str, str, list[str]]:
    return type(parameter).__name__, parameter.__name__, list(_parts_of(parameter))


def _boxed(parameters: Any) -> dict[str, Any]:
    return {f"{each.__name__}.{key}": part for each in parameters for key, part in _parts_of(each).items()}


def _reduce_parameter_part(dump: Dump, part: Any) -> Reduction:
    return getattr, (part.__origin__, "args" if type(part).__name__ == "ParamSpecArgs" else "kwargs")


# Which of these exist, and as classes, depends on the Python version.
BY_EXACT_TYPE: dict[type, Any] = {
    getattr(typing, name): rule
    for name, rule in {
        "NewType": _reduce_new_type,
        "TypeVar": _reduce_parameter,
        "TypeVarTuple": _reduce_parameter,
        "ParamSpec": _reduce_parameter,
        "ParamSpecArgs": _reduce_parameter_part,
        "ParamSpecKwargs": _reduce_parameter_part,
        "TypeAliasType": _reduce_alias,
    }.items()
    if isinstance(getattr(typing, name, None), type)
}
