"""A module's functions and classes by value, which a worker loads only if it gives up the module's import.

They take the place of what the import would have made. The parent's globals then follow as for any module.
"""

from __future__ import annotations

import copy
import enum
import functools
from typing import Any, Callable

from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._install.fork_state import reader
from cloudpickle_jx._install.fork_state.modules import Modules, callables_in, is_definition
from cloudpickle_jx._install.fork_state.pickler import Pickler
from cloudpickle_jx._install.fork_state.variables import attributes_of, globals_of, is_small_and_plain

#: By module: the definitions that were pickled for an earlier worker, and the result.
_earlier: dict[str, tuple[list[Any], Callable[[], None]]] = {}


def fallback_for(name: str, modules: Modules, replaced: dict[int, Reduction]) -> Callable[[], None]:
    defined = list(filter(is_definition, globals_of(modules.by_name[name]).values()))
    if name not in _earlier or list(map(id, _earlier[name][0])) != list(map(id, defined)):
        without_import = copy.copy(modules)
        without_import.imported = modules.imported - {name}
        _earlier[name] = defined, _FallbackPickler(without_import, replaced).write(modules.by_name[name])
    return _earlier[name][1]


def _is_data(value: Any) -> bool:
    """As against what a definition may need in order to be made."""
    is_constant = type(value) is object or issubclass(type(value), enum.Enum)
    return not (is_constant or callables_in(value) or is_small_and_plain(value))


class _FallbackPickler(Pickler):
    """Leaves out the data that classes hold. That is sent once, as part of a variable."""

    def write(self, module: Any) -> Callable[[], None]:
        self._left_out: set[int] = set()
        variables = globals_of(module).items()
        steps = [call(reader.assign, module, name, value) for name, value in variables if not _is_data(value)]
        for step in steps if self._write("", steps) else ():
            self._write("", step)
        return functools.partial(reader.load_fallback, self._file.getvalue(), len(self._labels))

    def persistent_id(self, obj: Any) -> Any:
        return True if id(obj) in self._left_out else None

    def _reduce_class(self, cls: Any) -> Reduction:
        reduction = super()._reduce_class(cls)
        if type(reduction) is not tuple or not self._modules.is_own(cls):
            return reduction
        self._left_out.update(map(id, filter(_is_data, attributes_of(cls, self._modules).values())))
        make, arguments, state, _, _, fill = (*reduction, None, None, None, None)[:6]
        made = reader.kept_or_new, (cls.__module__, cls.__qualname__, make, arguments)
        return (*made, state) if fill is None else (*made, (fill, state), None, None, reader.fill_if_new)
