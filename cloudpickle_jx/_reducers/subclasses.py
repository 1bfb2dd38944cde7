"""Instances of a user's subclass of one of the standard library's containers or values.

The base's reduction knows nothing of the subclass. It may drop its attributes, call its constructor
with arguments meant for the base's, or add items through its methods before its attributes are set.
"""

from __future__ import annotations

import collections
import datetime
import functools
import inspect
import itertools
import sys
from collections.abc import Iterator
from types import FunctionType, SimpleNamespace
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.hooks import get_state, reduce_ex
from cloudpickle_jx._core.importable import is_standard
from cloudpickle_jx._core.standins import Reduction, StandIn, build_then, call
from cloudpickle_jx._reducers import shipped
from cloudpickle_jx._reducers.attributes import (
    declared_slots,
    definer,
    is_static_type,
    own_state,
    restoring,
    slot_values,
)

_CONSTRUCTOR = ("__new__", "__init__")
_IMMUTABLE = (tuple, str, bytes, int, float, complex)
_BUILT_IN = (*_IMMUTABLE, dict, list)
#: For each container, the methods through which pickle would rebuild it.
_REBUILT_THROUGH: dict[Any, tuple[str, ...]] = {
    collections.OrderedDict: (*_CONSTRUCTOR, "__setitem__"),
    collections.deque: (*_CONSTRUCTOR, "append", "extend"),
    set: _CONSTRUCTOR,
    bytearray: _CONSTRUCTOR,
    SimpleNamespace: _CONSTRUCTOR,
    dict: ("__setitem__",),
    list: ("append", "extend"),
}
#: Their reductions drop a subclass's attributes too.
_ALWAYS_REBUILT = (collections.Counter, collections.defaultdict)
_CHOOSING = ("__getstate__", "__setstate__", "items", "__iter__")
_OWN_PICKLING = ("__reduce__", "__reduce_ex__", "__getnewargs_ex__", "__getinitargs__")


def rule_for(cls: type) -> Any:
    """None if pickle's own way is right."""
    if not (issubclass(cls, _BUILT_IN) or _has_reduction(cls)):
        return None
    if _is_standard_class(cls) or _overrides(cls, *_OWN_PICKLING):
        return None
    if issubclass(cls, _ALWAYS_REBUILT):
        return _reduce_container
    if issubclass(cls, _IMMUTABLE):
        maker, describer = definer(cls, "__new__"), definer(cls, "__getnewargs__")
        is_inherited = describer in _IMMUTABLE or "_fields" in vars(describer)
        return _reduce_immutable if is_inherited and maker is not describer and _is_plain(cls) else None
    base = _container_of(cls)
    if base and _overrides(cls, *_REBUILT_THROUGH[base]):
        return _reduce_container if _is_plain(cls) else None
    rule = _reduce_value if _has_reduction(cls) else None
    if issubclass(cls, dict) and cls.__dictoffset__ and _is_plain(cls):
        return functools.partial(_reduce_dict, rule)
    return rule


def _has_reduction(cls: type) -> bool:
    return cls.__reduce__ is not object.__reduce__ or cls.__reduce_ex__ is not object.__reduce_ex__


def _is_standard_class(cls: type) -> bool:
    name = cls.__module__
    if name == "builtins":  # Also the module of a class that `exec` has made in globals with no name.
        return is_static_type(cls)
    return name in sys.builtin_module_names or is_standard(sys.modules.get(name))


def _overrides(cls: type, *names: str) -> bool:
    return not all(_is_standard_class(definer(cls, name) or object) for name in names)


def _is_plain(cls: type) -> bool:
    """Whether all that it adds to its base is Python's: no compiled constructor, and no metaclass's call."""
    added = [vars(base) for base in cls.__mro__ if not _is_standard_class(base)]
    methods = [own[name] for own in added for name in _CONSTRUCTOR if name in own]
    return definer(type(cls), "__call__") is type and all(
        type(getattr(each, "__func__", each)) is FunctionType for each in methods
    )


def _container_of(cls: type) -> Any:
    return next((base for base in _REBUILT_THROUGH if issubclass(cls, base)), None)


def _accepts(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # A compiled one, with no signature to read.
        return True
    return True


def _may_rely_on_pickle(cls: type, count: int) -> bool:
    """A class that chooses its own state or items may count on its own code to make the rest."""
    is_constructed = _container_of(cls) not in (dict, list)
    return _overrides(cls, *_CHOOSING) and (not is_constructed or _accepts(cls, count))


def _is_own_namespace(obj: Any) -> bool:
    """After `self.__dict__ = self`, its items are its attributes. Pickle would make two sets of them."""
    return bool(type(obj).__dictoffset__) and object.__getattribute__(obj, "__dict__") is obj


def _reduce_dict(otherwise: Any, dump: Dump, obj: Any) -> Reduction:
    if _is_own_namespace(obj):
        return _reduce_container(dump, obj)
    return NotImplemented if otherwise is None else otherwise(dump, obj)


def _reduce_container(dump: Dump, obj: Any) -> Reduction:
    """As pickle treats any other instance: `__new__`, no `__init__`, and the contents as they are."""
    cls: Any = type(obj)
    base = _container_of(cls)
    count = 2 * (obj.maxlen is not None) if base is collections.deque else base in (set, bytearray)
    if not issubclass(cls, _ALWAYS_REBUILT) and _may_rely_on_pickle(cls, count):
        return NotImplemented
    has_own_new = _overrides(cls, "__new__") and _accepts(cls.__new__, 1)
    new = call(getattr, cls if has_own_new else base, "__new__")
    # Where it can, pickle adds the items itself, which takes no copy of them.
    is_streamed = base is dict and not _overrides(cls, "__setitem__")
    steps = [] if is_streamed else list(_filling(base, obj))
    if _is_own_namespace(obj) and not _overrides(cls, "__getstate__", "__setstate__"):
        steps += call(object.__setattr__, obj, "__dict__", obj), *restoring(obj, (None, declared_slots(obj)))
    else:
        steps += restoring(obj, own_state(obj))
    if isinstance(obj, collections.defaultdict):
        factory = vars(collections.defaultdict)["default_factory"].__get__(obj)
        steps.insert(0, call(collections.defaultdict.__init__, obj, factory))
    function, arguments, state, _, _, setter = build_then(new, (cls,), steps)
    return function, arguments, state, None, iter(dict.items(obj)) if is_streamed else None, setter


def _filling(base: Any, obj: Any) -> Iterator[StandIn]:
    """Steps that put the contents back without any method of the subclass."""
    if base is collections.OrderedDict:
        items = {key: dict.__getitem__(obj, key) for key in base.__iter__(obj)}
        # Its `update` would call the subclass's __setitem__.
        yield call(
            list, call(map, base.__setitem__, call(itertools.repeat, obj), items, call(dict.values, items))
        )
    elif base is dict:
        yield call(dict.update, obj, dict(dict.items(obj)))
    elif base is collections.deque:
        yield call(base.__init__, obj, list(base.__iter__(obj)), base.maxlen.__get__(obj))
    elif base is not SimpleNamespace:
        yield call(base.__init__, obj, base(obj))


def _reduce_immutable(dump: Dump, obj: Any) -> Reduction:
    """A tuple, a string or a number, whose class has a `__new__` but has not said what to pass to it."""
    cls = type(obj)
    base: Any = next(base for base in _IMMUTABLE if issubclass(cls, base))
    arguments = (cls, base, base.__getnewargs__(obj), obj.__getnewargs__())
    return shipped.CREATE_VALUE, arguments, own_state(obj)


def _reduce_value(dump: Dump, obj: Any) -> Reduction:
    """A date, a decimal, a path or the like. Its base's reduction has the value, and the rest is added."""
    cls = type(obj)
    users = [base for base in cls.__mro__ if "__slots__" in vars(base) and not _is_standard_class(base)]
    attributes = getattr(obj, "__dict__", {})
    slots = {descriptor.__name__: value for descriptor, value in slot_values(obj, users)}
    has_constructor = _overrides(cls, *_CONSTRUCTOR) and _is_plain(cls)
    if not (attributes or slots or has_constructor):
        return NotImplemented
    reduction = reduce_ex(obj, dump.protocol)
    if isinstance(reduction, str):
        return reduction
    function, arguments, *rest = reduction
    if getattr(definer(cls, "__getstate__"), "__module__", None) == "random":
        # The state that Random gives is that of the generator alone.
        steps = [*restoring(obj, rest[0]), call(dict.update, call(vars, obj), attributes)]
    elif not rest:
        has_own_state = definer(cls, "__getstate__") not in (None, object)
        state = get_state(obj) if has_own_state else (attributes, slots) if slots else attributes
        steps = list(restoring(obj, state))
    elif isinstance(obj, (frozenset, datetime.tzinfo, functools.partial)):
        steps = list(restoring(obj, rest[0]))
    else:
        return reduction
    if has_constructor and function is cls and not _may_rely_on_pickle(cls, len(arguments)):
        # Among the standard bases, a mixin such as an ABC has no reduction of its own.
        base: Any = next(each for each in cls.__mro__ if _is_standard_class(each) and _has_reduction(each))
        function, arguments = shipped.CREATE_VALUE, (cls, base, arguments, arguments)
    return build_then(function, arguments, steps)
