"""Functions by value: made empty, then filled, so that they may refer to themselves."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterable, Iterator
from types import CellType, FunctionType, ModuleType
from typing import Any

from cloudpickle_jx import format
from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reduction, call, last_of
from cloudpickle_jx._core.upstream import SUBMODULES_KEY
from cloudpickle_jx._reducers.code.reach import reach_of
from cloudpickle_jx._reducers.code.writing import code_for
from cloudpickle_jx._reducers.modules import namespace_for
from cloudpickle_jx._reducers.names import names_of
from cloudpickle_jx._reducers.type_hints import annotations_of
from cloudpickle_jx._reducers.versions import by_lasting_name, by_version, is_stored
from cloudpickle_jx._reducers.weak import send_empty

_ALWAYS = ("__name__", "__qualname__", "__module__", "__doc__")
_IF_SET = ("__defaults__", "__kwdefaults__", "__type_params__")


def reduce_function(dump: Dump, function: FunctionType) -> Reduction:
    code, namespace, upstream = function.__code__, function.__globals__, dump.destination.upstream
    if namespace is vars(upstream.module) and namespace.get(function.__name__) is function:
        return NotImplemented  # One of cloudpickle's loaders, of which every stream names several.
    if dump.destination.travels_by_name(function):
        return by_lasting_name(function)
    reach, names = reach_of(code), names_of(dump)
    dump.destination.imported_later.update(reach.imports)
    used = {names[name]: namespace[name] for name in reach.globals if name in namespace}
    for name in reach.maybe_globals:
        if (
            name in namespace
            and name not in used
            and (dump.tracing or dump.lookahead.can_pickle(namespace[name]))
        ):
            used[names[name]] = namespace[name]
    reached = [*used.values(), *(value for _, value in _contents(function))]
    submodules = () if dump.destination.is_fingerprint else _submodules(reached, reach.names)
    portable_code = code_for(dump, code, function.__qualname__, namespace)
    return function_by_value(dump, function, portable_code, namespace_for(dump, namespace), used, submodules)


def function_by_value(
    dump: Dump,
    function: FunctionType,
    code: Any,
    namespace: Any,
    used: dict[str, Any],
    submodules: Iterable[ModuleType] = (),
) -> Reduction:
    """`code` and `namespace` load as the function's code and globals, to which the load adds `used`."""
    upstream, names, cells = dump.destination.upstream, names_of(dump), function.__closure__
    captured = dict(_contents(function)) if function.__globals__.get("__name__") == "functools" else {}
    if "dispatch_cache" in captured:
        # Single dispatch remembers every class that it has seen. It arrives empty.
        send_empty(dump, captured["dispatch_cache"])

    members = {name: names.of(getattr(function, name)) for name in _ALWAYS}
    for name in _IF_SET:
        if getattr(function, name, None):
            members[name] = getattr(function, name)
    if "__kwdefaults__" in members:
        members["__kwdefaults__"] = names.listed(members["__kwdefaults__"])
    if annotations := annotations_of(function):
        members["__annotations__"] = names.listed(annotations)
    members[SUBMODULES_KEY] = list(submodules)
    members["__globals__"] = used
    members["__closure__"] = cells

    empty_cells = cells and tuple([_empty_twin(dump, cell) for cell in cells])
    state = names.keyed(vars(function)), members
    fill = upstream.fill_function
    if "dispatch" in captured and "registry" in state[0] and is_stored(dump):
        fill = by_version(fill, format.fill_single_dispatch)
    return upstream.make_function, (code, namespace, None, None, empty_cells), state, None, None, fill


def reduce_cell(dump: Dump, cell: CellType) -> Reduction:
    """A function is made with an empty twin of each cell. The cell loads as that twin, so it stays shared."""
    twin = last_of(_empty_twin(dump, cell))
    try:
        return (*twin, (None, {"cell_contents": cell.cell_contents}))
    except ValueError:
        return twin


class _Twins(dict[int, tuple[CellType, Any]]):
    """For a session, by a cell's id: the cell, which keeps the id taken, and its empty twin."""


def _empty_twin(dump: Dump, cell: CellType) -> Any:
    twins = dump.session.state(_Twins)
    if id(cell) not in twins:
        twins[id(cell)] = cell, call(dump.destination.upstream.make_cell)
    return twins[id(cell)][1]


def _contents(function: FunctionType) -> Iterator[tuple[str, Any]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):
            yield name, cell.cell_contents


def _submodules(values: Iterable[Any], names: tuple[str, ...]) -> Iterator[Any]:
    """The imported submodules that the code spells out, such as xml.etree after `import xml.etree`.

    Asking sys.modules for each name in the code, instead of scanning it, needs no cache.
    """
    packages = [value.__name__ for value in values if issubclass(type(value), ModuleType)]
    # This package imports its public submodules by itself, and a stored stream must name no others.
    packages = [name for name in packages if name != "cloudpickle_jx"]
    while packages:
        package = packages.pop()
        for name in names:
            module = sys.modules.get(f"{package}.{name}")
            if issubclass(type(module), ModuleType):
                packages.append(f"{package}.{name}")
                yield module
