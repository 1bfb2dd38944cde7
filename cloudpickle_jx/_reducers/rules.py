"""Which reducer takes each type of object other than a function."""

from __future__ import annotations

import enum
import functools
import sys
import types
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.hooks import is_static_type
from cloudpickle_jx._core.standins import Reducer
from cloudpickle_jx._reducers import (
    classes,
    enums,
    exceptions,
    functions,
    generated,
    methods,
    modules,
    sentinels,
    stdlib,
    subclasses,
    type_hints,
    weak,
)
from cloudpickle_jx._reducers.attributes import definer, has_own_reduce, has_pickling_hook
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
if sys.version_info >= (3, 14):
    from cloudpickle_jx._reducers import iterators

    _BY_EXACT_TYPE.update(iterators.BY_EXACT_TYPE)


def reducer_for(dump: Dump, cls: type, registered: Reducer | None) -> Reducer | None:
    rule: Any
    # As in cloudpickle, no dispatch table has a say on classes.
    if issubclass(cls, type):
        rule = enums.reduce_enum if issubclass(cls, enum.EnumMeta) else classes.reduce_class
    elif cls is types.MethodType and registered is not None:
        rule = functools.partial(methods.reduce_method, registered)
    elif cls is _UNION and getattr(registered, "__module__", None) == "copyreg":
        rule = type_hints.reduce_union
    elif registered is not None:
        return registered
    elif cls in _BY_EXACT_TYPE:
        rule = _BY_EXACT_TYPE[cls]
    elif issubclass(cls, types.ModuleType) and not has_own_reduce(cls):
        rule = modules.reduce_special_module
    elif issubclass(cls, BaseException):
        return exceptions.ExceptionClass(dump, cls).reduce
    elif issubclass(cls, enum.Enum):
        rule = enums.rule_for_members(dump, cls)
    elif cls in dump.upstream.reducers or (is_static_type(cls) and cls is not object):
        return None
    elif (rule := stdlib.rule_for_subclass(cls)) is None:
        if (reducer := subclasses.reducer_for(dump, cls)) is not None:
            return reducer
        if definer(cls, "__get__") and has_own_reduce(cls):
            rule = methods.reduce_descriptor
        elif sentinels.is_stateless(cls):
            rule = sentinels.reduce_sentinel
        elif (
            dump.protocol < 2
            and not has_pickling_hook(cls)
            and not any(map(is_static_type, cls.__mro__[:-1]))
        ):
            rule = _check_as_protocol_2
    return None if rule is None else functools.partial(rule, dump)


def _check_as_protocol_2(dump: Dump, obj: Any) -> Any:
    """Protocols 0 and 1 would write a database connection or a regex match as an empty object."""
    obj.__reduce_ex__(2)
    return NotImplemented
