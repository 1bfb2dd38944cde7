"""Objects that a module exports and that have no name of their own: sentinels and bound methods.

`from module import SENTINEL` leaves no trace of the module in the object, so the imported modules
are searched for it. A copy would not be the sentinel, and a copy of `random.random` would have a
generator of its own.
"""

from __future__ import annotations

import contextlib
import importlib
import sys
from types import BuiltinMethodType, MethodType, ModuleType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.importable import MAIN_NAMES
from cloudpickle_jx._core.standins import Reduced, Reducer, Reduction, call
from cloudpickle_jx._loaders.enums import compiled_base
from cloudpickle_jx._reducers.attributes import declared_slots, definer, has_own_reduce, own_state
from cloudpickle_jx._reducers.names import names_of


class _Exports:
    """An index of the imported modules. Each is read once, after its import has ended."""

    def __init__(self) -> None:
        #: By an object's id: (module name, attribute) for each export. The id may have been reused.
        self.places: dict[int, list[tuple[str, str]]] = {}
        self.sentinel_types: set[type] = set()
        #: By module name: its spec when it was read. A reload makes a new one.
        self._read: dict[str, Any] = {}
        self._imports: Any = None

    def current(self) -> _Exports:
        # A finished import moves its module to the end, so a definer comes before its importers.
        modules = sys.modules
        with contextlib.suppress(RuntimeError):  # Another thread is importing.
            last = next(reversed(modules))
            spec = _spec_of(modules.get(last))
            if self._imports == (len(modules), last, id(spec), getattr(spec, "_initializing", False)):
                return self
        snapshot = modules.copy()
        plain_types: dict[type, bool] = {}
        for name, module in snapshot.items():
            spec = _spec_of(module)
            is_new = spec is not None and self._read.get(name) is not spec
            is_importing = getattr(spec, "_initializing", False)
            if is_new and name not in MAIN_NAMES and not is_importing:
                self._add(name, _namespace_of(module).copy(), plain_types)
                self._read[name] = spec
        self._imports = len(snapshot), name, id(spec), is_importing
        return self

    def _add(self, module_name: str, namespace: dict[str, Any], plain_types: dict[type, bool]) -> None:
        for name, value in namespace.items():
            cls = type(value)
            if cls is MethodType or cls is BuiltinMethodType:
                if not (
                    _is_bound_to_instance(value)
                    and any(each is value.__self__ for each in namespace.values())
                ):
                    continue
            else:
                if type(cls).__hash__ is not type.__hash__:
                    continue
                if cls not in plain_types:
                    plain_types[cls] = _is_plain(cls)
                if not (plain_types[cls] and _is_sentinel(value, name)):
                    continue
                self.sentinel_types.add(cls)
            self.places.setdefault(id(value), []).append((module_name, name))


_EXPORTS = _Exports()


def _namespace_of(module: Any) -> dict[str, Any]:
    # Any ordinary look at a lazy module would import it.
    return vars(ModuleType)["__dict__"].__get__(module) if issubclass(type(module), ModuleType) else {}


def _spec_of(module: Any) -> Any:
    return _namespace_of(module).get("__spec__")


def _is_plain(cls: type) -> bool:
    """Whether its instances compare by identity, hold only attributes, and leave pickling to pickle."""
    return (
        definer(cls, "__eq__") is object
        and compiled_base(cls) is object
        and not has_own_reduce(cls)
        and all(definer(cls, name) in (None, object) for name in ("__getstate__", "__getattribute__"))
        and all(base is object or "__module__" in vars(base) for base in cls.__mro__)
        and (cls is object or bool(cls.__dictoffset__) or "__slots__" in vars(cls))
    )


def _is_sentinel(obj: Any, name: str) -> bool:
    """Whether its identity is all there is to it: it holds nothing, or only its own name."""
    attributes = vars(obj) if type(obj).__dictoffset__ else {}
    return all(
        type(value) is str and _letters(value.rpartition(".")[2]) == _letters(str(name))
        for value in (*attributes.values(), *declared_slots(obj).values())
    )


def _letters(text: str) -> str:
    """The same for `NOT_GIVEN` and `<not given>`."""
    return "".join(filter(str.isalnum, text)).casefold()


def _is_bound_to_instance(method: Any) -> bool:
    return method.__self__ is not None and not issubclass(type(method.__self__), (ModuleType, type))


def _export_of(dump: Dump, obj: Any) -> tuple[Any, str] | None:
    """What loads as the module that exports the object, and its name there."""
    for module_name, name in _EXPORTS.current().places.get(id(obj), ()):
        module = sys.modules.get(module_name)
        if _namespace_of(module).get(name) is obj and dump.destination.module_travels_by_name(module):  # type: ignore[arg-type]
            names = names_of(dump)
            return call(importlib.import_module, names[module_name]), names[name]
    return None


def rule_for_instances(cls: type) -> Any:
    may_be = cls.__eq__ is object.__eq__ and cls.__reduce_ex__ is object.__reduce_ex__  # type: ignore[comparison-overlap]
    may_be = may_be and cls.__reduce__ is object.__reduce__
    return _reduce_sentinel if may_be and cls in _EXPORTS.current().sentinel_types else None


def _reduce_sentinel(dump: Dump, obj: Any) -> Reduction:
    export = _export_of(dump, obj)
    if export is None or not _is_sentinel(obj, export[1]):
        return NotImplemented
    # The program may have put it in the module itself. Then the loader has something else there, or nothing.
    theirs = call(getattr, *export, None)
    copy = Reduced((object.__new__, (type(obj),), own_state(obj)))
    by_type_name = call(dict, [(call(getattr, call(type, theirs), "__name__"), theirs)])
    return dict.get, (by_type_name, names_of(dump)[type(obj).__name__], copy)


def reduce_method(registered: Reducer | None, dump: Dump, method: Any) -> Reduction:
    """`registered` is the reducer in the dispatch table, such as multiprocessing's or loky's."""
    if _is_bound_to_instance(method) and (export := _export_of(dump, method)) is not None:
        return getattr, export
    if type(method) is not MethodType:
        return NotImplemented if registered is None else registered(method)
    bound = MethodType, (method.__func__, method.__self__)
    if registered is None:
        return bound
    reduction = registered(method)
    cls = method.__self__ if isinstance(method.__self__, type) else type(method.__self__)
    owner = definer(cls, getattr(method, "__name__", ""))
    # A class by value may hold its own bound methods, which are then loaded while it is still empty.
    is_looked_up_early = reduction[0] is getattr and owner and not dump.destination.travels_by_name(owner)
    return bound if is_looked_up_early else reduction
