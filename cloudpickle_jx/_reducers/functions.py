"""Functions by value: made empty, then filled, so that they may refer to themselves."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from cloudpickle_jx import format
from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reduction, call, last_of
from cloudpickle_jx._core.upstream import SUBMODULES_KEY
from cloudpickle_jx._reducers.annotations import entries_for, reduce_annotating
from cloudpickle_jx._reducers.attributes import captured_by
from cloudpickle_jx._reducers.code.writing import code_for, known_of
from cloudpickle_jx._reducers.modules import namespace_for
from cloudpickle_jx._reducers.type_hints import annotations_of
from cloudpickle_jx._reducers.unimportable import by_name
from cloudpickle_jx._reducers.versions import by_lasting_name, by_version
from cloudpickle_jx._reducers.weak import send_empty

#: Its cells and functions have a __setstate__ of their own.
_IS_PYPY = sys.implementation.name == "pypy"


def reduce_function(dump: Dump, function: FunctionType) -> Reduction:
    code, namespace, destination = function.__code__, function.__globals__, dump.destination
    if namespace is dump.upstream.namespace and namespace.get(function.__name__) is function:
        return NotImplemented  # One of cloudpickle's loaders, of which every stream names several.
    if destination.travels_by_name(function):
        is_missing = function.__module__ in destination.unimportable
        return by_name(dump, function) if is_missing else by_lasting_name(function)
    if type(code) is not CodeType:  # One of PyPy's built-in methods, whose code it pickles by name.
        return FunctionType, (code, {}, function.__name__, function.__defaults__)
    if code.co_name == "__annotate__" and sys.version_info >= (3, 14):
        return reduce_annotating(function)
    reach, names = known_of(code).reach, dump.names
    if reach.imports:
        destination.imported_later.update(reach.imports)
    used = {}
    for name in reach.globals:
        if name in namespace:
            used[names[name]] = namespace[name]
    for name in reach.maybe_globals:
        if name in namespace and name not in used and dump.can_carry(namespace[name]):
            used[names[name]] = namespace[name]
    portable_code = code_for(dump, code, function.__qualname__, namespace)
    loaded_namespace = namespace_for(dump, namespace)
    effects: list[Any] = []
    if reach.names and (used or function.__closure__) and not destination.is_fingerprint:
        effects += _submodules([*used.values(), *captured_by(function).values()], reach.names)
    if annotations := annotations_of(function):
        entries = entries_for(dump, annotations, namespace, used)
        effects += (call(dict.update, loaded_namespace, entry) for entry in entries)
    return function_by_value(dump, function, portable_code, loaded_namespace, used, effects)


def function_by_value(
    dump: Dump,
    function: FunctionType,
    code: Any,
    namespace: Any,
    used: dict[str, Any],
    effects: Iterable[Any] = (),
) -> Reduction:
    """`code` and `namespace` load as the function's code and globals, to which the load adds `used`.

    `effects` are only to be loaded, as is a submodule that the code reaches through its package.
    """
    upstream, names, cells = dump.upstream, dump.names, function.__closure__
    members = {
        "__qualname__": names[function.__qualname__],
        "__module__": names.of(function.__module__),
        "__doc__": names.of(function.__doc__),
    }
    if function.__defaults__:
        members["__defaults__"] = function.__defaults__
    if function.__kwdefaults__:
        members["__kwdefaults__"] = names.listed(function.__kwdefaults__)
    if (parameters := getattr(function, "__type_params__", None)) and dump.can_carry(parameters):
        members["__type_params__"] = parameters
    if annotations := annotations_of(function):
        members["__annotations__"] = names.listed(annotations)

    attributes, fill = function.__dict__, upstream.fill_function
    if cells and function.__globals__.get("__name__") == "functools":
        captured = captured_by(function)
        if "dispatch_cache" in captured:
            # Single dispatch remembers every class that it has seen. It arrives empty.
            send_empty(dump, captured["dispatch_cache"])
        if "dispatch" in captured and "registry" in attributes and dump.is_stored:
            fill = by_version(fill, format.fill_single_dispatch)
    empty_cells = cells and tuple([_empty_twin(dump, cell) for cell in cells])
    arguments = code, namespace, names[function.__name__], None, empty_cells
    state = names.keyed(attributes) if attributes else {}, members
    if not (used or cells or effects or _IS_PYPY):
        return upstream.make_function, arguments, state  # Pickle sets all these by itself.
    members.update({"__globals__": used, "__closure__": cells, SUBMODULES_KEY: tuple(effects)})
    return upstream.make_function, arguments, state, None, None, fill


def reduce_cell(dump: Dump, cell: CellType) -> Reduction:
    """A function is made with an empty twin of each cell. The cell loads as that twin, so it stays shared."""
    function, arguments = last_of(_empty_twin(dump, cell))
    try:
        contents = cell.cell_contents
    except ValueError:
        return function, arguments
    return function, arguments, (contents,) if _IS_PYPY else (None, {"cell_contents": contents})


def _empty_twin(dump: Dump, cell: CellType) -> Any:
    twins = dump.session.notes("cells")  # Each entry holds its cell, which keeps the id taken.
    if id(cell) not in twins:
        twins[id(cell)] = cell, call(dump.upstream.make_cell)
    return twins[id(cell)][1]


def _submodules(values: Iterable[Any], names: tuple[str, ...]) -> Iterator[Any]:
    """The imported submodules that the code spells out, such as xml.etree after `import xml.etree`.

    Asking sys.modules for each name in the code, instead of scanning it, needs no cache.
    """
    # This package imports its public submodules by itself, and a stored stream must name no others.
    packages = [
        value.__name__
        for value in values
        if issubclass(type(value), ModuleType) and value.__name__ != "cloudpickle_jx"
    ]
    while packages:
        package = packages.pop()
        for name in names:
            module = sys.modules.get(f"{package}.{name}")
            if issubclass(type(module), ModuleType):
                packages.append(f"{package}.{name}")
                yield module
