"""A module's functions and classes by value, which a worker loads only if it gives up the module's import.

They take the place of what the import would have made. The parent's globals then follow as for any module.
"""

from __future__ import annotations

import enum
import io
import sys
from types import FunctionType
from typing import Any

from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._install.fork_state import definitions, parts, reader
from cloudpickle_jx._install.fork_state.modules import Modules
from cloudpickle_jx._install.fork_state.pickler import Pickler

#: By module: the definitions that were pickled for an earlier worker, and the pickle.
_earlier: dict[str, tuple[list[Any], bytes]] = {}
#: In a worker, by id: the classes that an import made before it was given up.
_kept: set[int] = set()


def spare_of(name: str, modules: Modules, library_globals: dict[int, Reduction]) -> bytes:
    variables = definitions.globals_of(modules.by_name[name])
    defined = [each for each in variables.values() if definitions.is_definition(each)]
    if name not in _earlier or list(map(id, _earlier[name][0])) != list(map(id, defined)):
        file = io.BytesIO()
        _SparePickler(file, modules.without_import_of(name), library_globals).write(name, variables)
        _earlier[name] = defined, file.getvalue()
    return _earlier[name][1]


def _is_light(value: Any) -> bool:
    """Whether it is what a definition may need in order to be made, as against the program's data."""
    return (
        type(value) is object
        or issubclass(type(value), enum.Enum)
        or any(map(definitions.is_definition, definitions.callables_in(value)))
        or parts.is_small_and_plain(value)
    )


class _SparePickler(Pickler):
    def __init__(self, *arguments: Any) -> None:
        self._left_out: dict[int, Any] = {}
        super().__init__(*arguments)

    def write(self, module: str, variables: dict[str, Any]) -> None:
        # A value comes twice, since the second mention of one that is left half made loads as Missing.
        assignments = [
            (value, call(reader.assign, module, None, name, value))
            for name, value in variables.items()
            if _is_light(value)
        ]
        for each in assignments if self._try(assignments) else ():
            self._try(each)
        self.dump(reader.End([], []))

    def persistent_id(self, obj: Any) -> Any:
        return True if id(obj) in self._left_out else None

    def _leave_out_data(self, values: Any) -> None:
        """It is sent once, as part of a variable."""
        self._left_out.update({id(each): each for each in values if not _is_light(each)})

    def _note_function(self, function: FunctionType) -> None:
        if not self._modules.is_own(function) or definitions.is_stateless(function):
            return
        named = definitions.find(sys.modules.get(function.__module__), function.__qualname__)
        # Where a library's decorator has taken its name, the function is not sent again.
        if named is None or function in definitions.functions_in(named):
            self._leave_out_data(parts.held_by(function))

    def _reduce_class(self, cls: Any) -> Reduction:
        reduction = super()._reduce_class(cls)
        if type(reduction) is not tuple or definitions.is_array_type(cls):
            return reduction
        self._leave_out_data(definitions.attributes_of(cls, self._modules.is_own).values())
        make, arguments, state, _, _, fill = (*reduction, None, None, None, None)[:6]
        made = _kept_or_new, (cls.__module__, cls.__qualname__, make, arguments)
        return (*made, state) if fill is None else (*made, (fill, state), None, None, _fill_if_new)


def _kept_or_new(module: str, qualname: str, make: Any, arguments: Any) -> Any:
    """Libraries, and the modules that derive classes from it, know the class that the import has made."""
    found = definitions.find(sys.modules.get(module), qualname)
    if issubclass(type(found), type) and (found.__module__, found.__qualname__) == (module, qualname):
        _kept.add(id(found))
        return found
    return make(*arguments)


def _fill_if_new(cls: type, state: tuple[Any, Any]) -> None:
    if id(cls) not in _kept:
        state[0](cls, state[1])
