"""NewType, type parameters and aliases, which pickle knows only by name."""

from __future__ import annotations

import functools
import operator
import sys
import typing
from typing import Any

from cloudpickle_jx import format
from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.importable import MAIN_NAMES
from cloudpickle_jx._core.standins import Reduction, build_then, call, last_of
from cloudpickle_jx._reducers.unimportable import by_name
from cloudpickle_jx._reducers.versions import SET_IF_KNOWN, by_version

_BIND = by_version(functools.partial, format.bind_known_options)
_JOIN = by_version(functools.reduce, format.join_types)
# Before 3.12 a type parameter keeps its constructor's arguments as attributes. Later they are read-only.
_GIVEN = {"__name__", "__bound__", "__constraints__", "__covariant__", "__contravariant__"}
_FORWARD_OPTIONS = ("__forward_module__", "__forward_is_argument__", "__forward_is_class__", "__owner__")


def annotations_of(obj: Any) -> dict[str, Any]:
    try:
        return obj.__annotations__
    except NameError:
        # From 3.14 on they are evaluated on demand, and may name what only a type checker imports.
        import annotationlib

        return annotationlib.get_annotations(obj, format=annotationlib.Format.STRING)


def _tracked(dump: Dump, obj: Any, made: Any) -> tuple[Any, tuple[Any, ...]]:
    """Loads as the object that this process already has for it, if it has one."""
    return dump.upstream.track, (dump.upstream.tracking_id(obj), made)


def _reduce_new_type(dump: Dump, new_type: Any) -> Reduction:
    if dump.destination.travels_by_name(new_type):
        return by_name(dump, new_type)
    made = call(typing.NewType, new_type.__name__, new_type.__supertype__)
    return (*_tracked(dump, new_type, made), dict(vars(new_type)))


def _reduce_parameter(dump: Dump, parameter: Any) -> Reduction:
    name = parameter.__name__
    if dump.destination.travels_by_name(parameter, name):
        if (reduction := by_name(dump, parameter, name)) is not NotImplemented:
            return reduction
        return getattr, (sys.modules[parameter.__module__], name)
    if (alias := dump.notes("aliases by parameter").get(parameter)) is not None:
        position = alias.__type_params__.index(parameter)
        return operator.getitem, (call(getattr, alias, "__type_params__"), position)
    parts = _parts_of(parameter)
    # Only the syntax can make one whose bound leads back to it.
    if parts and _is_from_syntax(parameter) and (dump.tracing or dump.leads_to(parts, parameter)):
        box: dict[str, Any] = {}
        made = call(format.make_lazy_type, format.VERSION, None, "", [_shape_of(parameter)], box)
        return build_then(*_tracked(dump, parameter, made), [call(dict.update, box, _boxed([parameter]))])
    constraints = parts.pop("constraints", ())
    for flag in ("covariant", "contravariant", "infer_variance"):
        if getattr(parameter, f"__{flag}__", False):
            parts[flag] = True
    kind: Any = type(parameter)
    bound: Any = functools.partial(kind, **parts)
    if dump.is_stored and {"infer_variance", "default"} & parts.keys():
        bound = call(functools.partial(_BIND, kind, **parts))
    made = call(bound, name, *constraints)
    attributes = getattr(parameter, "__dict__", {})
    steps = [call(setattr, parameter, key, value) for key, value in attributes.items() if key not in _GIVEN]
    return build_then(*_tracked(dump, parameter, made), steps)


def _reduce_alias(dump: Dump, alias: Any) -> Reduction:
    if dump.destination.travels_by_name(alias, alias.__name__):
        return by_name(dump, alias, alias.__name__)
    parameters = alias.__type_params__
    if not all(map(_is_from_syntax, parameters)):
        kind: Any = type(alias)
        return functools.partial(kind, type_params=parameters), (alias.__name__, alias.__value__)
    # Loading the alias makes its parameters too. Where its value mentions one, it must get that very object.
    dump.notes("aliases by parameter").update(dict.fromkeys(parameters, alias))
    box: dict[str, Any] = {}
    arguments = format.VERSION, alias.__name__, alias.__module__, list(map(_shape_of, parameters)), box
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
    return getattr, (part.__origin__, dump.names[type(part).__name__.removeprefix("ParamSpec").lower()])


def reduce_union(dump: Dump, union: Any) -> Reduction:
    """`int | None`, which 3.9 can only spell with typing.Union."""
    return _JOIN if dump.is_stored else functools.reduce, (operator.or_, union.__args__)


def _reduce_forward_reference(dump: Dump, reference: Any) -> Reduction:
    """A ForwardRef also holds its text as bytecode, which no other Python can run. So it is made anew."""
    made = call(call(getattr, typing, "ForwardRef"), reference.__forward_arg__)
    options = {name: getattr(reference, name, None) for name in _FORWARD_OPTIONS}
    if options["__forward_module__"] in MAIN_NAMES:
        # The loader's script is another. With no module, it resolves through the class that holds it.
        del options["__forward_module__"]
    steps = [call(SET_IF_KNOWN, reference, *option) for option in options.items() if option[1] is not None]
    function, arguments = last_of(made)
    return build_then(function, arguments, steps)


# Which of these exist, and as classes, depends on the Python version.
BY_EXACT_TYPE: dict[type, Any] = {
    getattr(typing, name): rule
    for name, rule in {
        "ForwardRef": _reduce_forward_reference,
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
