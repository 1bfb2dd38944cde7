"""Python objects by value, where we do better than cloudpickle."""

from __future__ import annotations

import enum
import functools
import types
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reducer
from cloudpickle_jx._reducers import (
    classes,
    enums,
    exceptions,
    functions,
    generated,
    modules,
    old_protocols,
    singletons,
    stdlib,
    type_hints,
    weak,
)
from cloudpickle_jx._reducers.attributes import has_own_reduce
from cloudpickle_jx._reducers.code.writing import reduce_code

_UNION = getattr(types, "UnionType", None)
_BY_EXACT_TYPE: dict[type, Any] = {
    types.CellType: functions.reduce_cell,
    types.CodeType: reduce_code,
    types.ModuleType: modules.reduce_module,
    **generated.BY_EXACT_TYPE,
    **stdlib.BY_EXACT_TYPE,
    **type_hints.BY_EXACT_TYPE,
    **weak.BY_EXACT_TYPE,
}


def reducer_for(dump: Dump, cls: type, registered: Reducer | None) -> Reducer | None:
    """Our reducer for this type, or the one that the user has registered, or None."""
    rule: Any
    # As in cloudpickle, no dispatch table has a say on classes and functions.
    if issubclass(cls, enum.EnumMeta):
        rule = enums.reduce_enum
    elif issubclass(cls, type):
        rule = classes.reduce_class
    elif cls is types.FunctionType:
        rule = functions.reduce_function
    elif cls is types.MethodType or cls is types.BuiltinMethodType:
        rule = functools.partial(singletons.reduce_method, registered)
    elif cls is _UNION and getattr(registered, "__module__", None) == "copyreg":
        rule = type_hints.reduce_union
    elif registered is not None:
        return registered
    elif cls in _BY_EXACT_TYPE:
        rule = _BY_EXACT_TYPE[cls]
    elif issubclass(cls, types.ModuleType) and not has_own_reduce(cls):
        rule = modules.reduce_special_module
    elif issubclass(cls, BaseException):
        rule = exceptions.reduce_exception
    elif issubclass(cls, enum.Enum):
        rule = enums.rule_for_members(dump, cls)
    else:
        rule = stdlib.rule_for_subclass(cls)
        if rule is None and cls not in dump.destination.upstream.reducers:
            rule = singletons.rule_for_instances(cls)
            if rule is None and dump.protocol < 2:
                rule = old_protocols.rule_for(cls)
    return None if rule is None else functools.partial(rule, dump)
