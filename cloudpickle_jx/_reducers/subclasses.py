"""Instances of a user's subclass of one of the standard library's containers or values.

Pickle calls the subclass's constructor and adds the items through its methods, which may rebuild a lock
or a link back. So do we. But the base's reduction knows nothing of the subclass: it may drop its
attributes, and give that code arguments that it takes for something else, or items that it changes a
second time. So the copy then gets the original's contents and attributes.
"""

from __future__ import annotations

import contextlib
import copyreg
import sys
from collections import OrderedDict, defaultdict, deque
from typing import Any

from cloudpickle_jx._core.dump import ATOMS, Dump
from cloudpickle_jx._core.hooks import has_hooks, is_static_type
from cloudpickle_jx._core.importable import is_standard
from cloudpickle_jx._core.standins import Reducer, Reduction, build_then, call
from cloudpickle_jx._reducers import attributes, shipped
from cloudpickle_jx._reducers.attributes import definer, restoring, setting

_NEW_OBJECT = copyreg.__newobj__  # type: ignore[attr-defined]
_CONSTRUCTOR = ("__new__", "__init__")
_BUILT_IN = (tuple, str, bytes, int, float, complex, dict, list)
_CONTAINERS = (OrderedDict, defaultdict, deque, dict, list, set, bytearray)
_OWN_PICKLING = ("__reduce__", "__reduce_ex__", "__getnewargs_ex__", "__getinitargs__")


def reducer_for(dump: Dump, cls: type) -> Reducer | None:
    """None if pickle's own way is right."""
    if not (issubclass(cls, _BUILT_IN) or _has_reduction(cls)):
        return None
    if _is_standard_class(cls) or _overrides(cls, *_OWN_PICKLING):
        return None
    subclass = _Subclass(dump, cls)
    if subclass.is_called or subclass.has_constructor or subclass.has_adder:
        return subclass.reduce
    if subclass.may_be_own_namespace:
        return lambda obj: subclass.reduce(obj) if _namespace_of(obj) is obj else NotImplemented
    return None


class _Subclass:
    """What one dump knows of one such class."""

    def __init__(self, dump: Dump, cls: Any) -> None:
        self._dump, self._cls, self._has_hooks = dump, cls, has_hooks(cls)
        container = self._container = next((base for base in _CONTAINERS if issubclass(cls, base)), None)
        added = [each for each in cls.__mro__ if not _is_standard_class(each)]
        #: Whether pickle calls the class. Otherwise it calls only `__new__`.
        self.is_called = _has_reduction(cls)
        self.has_constructor = _overrides(cls, *_CONSTRUCTOR) and not any(
            map(attributes.has_compiled_constructor, added)
        )
        if self.is_called:
            base = container or next(filter(_has_reduction, filter(_is_standard_class, cls.__mro__)))
        else:
            # The arguments are meant for the class that gives them, which may be a named tuple.
            base = definer(cls, "__getnewargs__") or container
            is_inherited = base in _BUILT_IN or "_fields" in vars(base)
            self.has_constructor &= is_inherited and definer(cls, "__new__") is not base
        # What a class shows as its items may be only a part, with its own code to make the rest.
        shows_contents = container is not None and not _overrides(cls, "items", "__iter__")
        self.has_adder = shows_contents and _overrides(
            cls, "__setitem__" if dict in cls.__mro__ else "extend"
        )
        self._plan = cls, base, self.is_called, self.is_called and shows_contents
        self._has_getstate, has_setstate = _overrides(cls, "__getstate__"), _overrides(cls, "__setstate__")
        self._has_namespace = definer(cls, "__dict__") is not None
        self.may_be_own_namespace = (
            issubclass(cls, dict) and self._has_namespace and not (self._has_getstate or has_setstate)
        )
        # The state that Random gives is that of the generator alone.
        is_random = getattr(definer(cls, "__getstate__"), "__module__", None) == "random"
        self._drops_attributes = container is defaultdict or is_random
        self._slotted = [each for each in added if "__slots__" in vars(each)]
        # Pickle would hand attributes to a __setstate__ that never had them, and set slots by setattr.
        self._takes_attributes = not (
            self._slotted or is_random or has_setstate or _overrides(cls, "__getattr__", "__getattribute__")
        )

    def reduce(self, obj: Any) -> Reduction:
        cls, dump = self._cls, self._dump
        reduction = dump.reduce_ex(obj) if self._has_hooks else obj.__reduce_ex__(dump.protocol)
        if type(reduction) is str:
            return reduction
        arguments: Any
        function, arguments, state, items, pairs = (*reduction, None, None, None)[:5]
        steps: list[Any] = []
        is_complete = True
        if self.may_be_own_namespace and _namespace_of(obj) is obj:
            # After `self.__dict__ = self`, its items are its attributes. Pickle would make two sets of them.
            state, slots = None, attributes.declared_slots(obj)
            steps += call(object.__setattr__, obj, "__dict__", obj), *setting(obj, (None, slots))
        elif function is cls and (len(reduction) == 2 or self._drops_attributes):
            dropped, is_complete = self._dropped_state(obj, len(arguments))
            if self._takes_attributes:
                state = dropped
            else:
                steps += (restoring if self._has_getstate else setting)(obj, dropped)
        elif function is cls and self._container and sys.version_info < (3, 11):
            state = attributes.own_state(obj, dump)  # These reductions heed neither slots nor __getstate__.
        if pairs is not None and arguments and getattr(arguments[0], "__self__", None) is obj:
            # A defaultdict's factory is a method of its own, which cannot be loaded before it.
            steps.append(call(defaultdict.__init__, obj, arguments[0]))
            arguments = ()
        if self.has_constructor and (function is cls or function is _NEW_OBJECT):
            own_arguments = arguments if function is cls else arguments[1:]
            function, arguments = shipped.CONSTRUCT, (self._plan, is_complete, *own_arguments)
        filling: list[Any] = []
        if self.has_adder and (items is not None or pairs is not None):
            (items, filling), pairs = self._filling(obj, items, pairs, state), None
        if not (steps or filling):
            return function, arguments, state, items, pairs
        return build_then(function, arguments, [*filling, *restoring(obj, state), *steps], items, pairs)

    def _dropped_state(self, obj: Any, argument_count: int) -> tuple[Any, bool]:
        """The state that pickle would take from any other object, and whether that is all of it.

        What cannot be pickled is left for the constructor to rebuild, provided that pickle can call that.
        """
        dump = self._dump
        if self._has_getstate:
            with contextlib.suppress(Exception):  # Pickle never calls it here.
                if dump.can_carry(state := dump.getstate(obj)):
                    return state, True
            is_rebuilt = attributes.accepts(self._cls, argument_count)
            return (None, False) if is_rebuilt else (dump.getstate(obj), True)
        own = obj.__dict__ if self._has_namespace else {}
        if not self._slotted and ATOMS.issuperset(map(type, own.values())):
            return own or None, True
        parts = [own, attributes.declared_slots(obj, self._slotted)]
        kept = [{name: value for name, value in part.items() if dump.can_carry(value)} for part in parts]
        is_complete = list(map(len, kept)) == list(map(len, parts))
        if not is_complete and not attributes.accepts(self._cls, argument_count):
            kept, is_complete = parts, True
        return (tuple(kept) if kept[1] else kept[0] or None), is_complete

    def _filling(self, obj: Any, items: Any, pairs: Any, state: Any) -> tuple[Any, list[Any]]:
        """The list items of the reduction, and the steps that give the container its contents."""
        keys, values = (None, list(items)) if pairs is None else tuple(zip(*pairs)) or ((), ())
        refill = call(shipped.REFILL, obj, self._container, keys, values)
        own = state.values() if type(state) is dict and not self._has_getstate else ()
        nested = [each for each in (*values, *own) if type(each) not in ATOMS]
        is_plain = self._has_namespace and not _overrides(self._cls, "__getattribute__")
        if not (nested and is_plain and type(_namespace_of(obj)) is dict):
            return None, [*nested, refill]
        # A step takes more stack than a list item, so the graph could not nest as deep as under pickle.
        # The objects therefore go first as list items, which the load hands to a harmless `extend`.
        namespace = call(vars, obj)
        ignoring = call(dict.update, namespace, {"append": id, "extend": id})
        heeding = [call(dict.pop, namespace, name) for name in ("append", "extend")]
        return iter([ignoring, *nested]), [*heeding, refill]


def _has_reduction(cls: type) -> bool:
    return cls.__reduce__ is not object.__reduce__ or cls.__reduce_ex__ is not object.__reduce_ex__


def _is_standard_class(cls: type) -> bool:
    name = cls.__module__
    if name == "builtins":  # Also the module of a class that `exec` has made in globals with no name.
        return is_static_type(cls)
    return name in sys.builtin_module_names or is_standard(sys.modules.get(name))


def _overrides(cls: type, *names: str) -> bool:
    return any(owner and not _is_standard_class(owner) for owner in (definer(cls, name) for name in names))


def _namespace_of(obj: Any) -> Any:
    return object.__getattribute__(obj, "__dict__")
