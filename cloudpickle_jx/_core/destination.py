"""What a dump may assume about the process that will load it."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from cloudpickle_jx._core.importable import ImportCheck
from cloudpickle_jx._core.standins import StandIn, call
from cloudpickle_jx._core.upstream import CLOUDPICKLE, Upstream


class Destination:
    """Any process at any later time, unless a subclass knows better. Each dump makes its own."""

    #: The copy of cloudpickle whose loaders the stream names.
    upstream: Upstream = CLOUDPICKLE
    #: Whether the stream is a message that goes straight to or from a worker, and is never stored.
    is_worker = False
    #: Whether the pickle is a part of another, whose load can do without it.
    is_apart = False
    #: Whether the graph is only hashed. Then nothing may depend on the process, or on where code stands.
    is_fingerprint = False
    _imports: ImportCheck | None = None

    def __init__(self) -> None:
        #: By name: each module that has come up, and whether the loader is to import it.
        self.modules: dict[str, bool] = {}
        #: The modules that functions by value import when they are called.
        self.imported_later: set[str] = set()
        #: The modules that go by name though a fresh import would not find them. A copy goes along.
        self.unimportable: set[str] = set()

    def travels_by_name(self, obj: Any, name: str | None = None) -> bool:
        """Whether the loader is to look this function, class or other named object up in its module."""
        home, path = getattr(obj, "__module__", None), name or getattr(obj, "__qualname__", "")
        if home == "__main__" or "<locals>" in path:
            return False
        module = sys.modules.get(home) if type(home) is str else None
        # The usual case, in a fifth of the time that cloudpickle's search takes.
        if type(module) is ModuleType and vars(module).get(path) is obj:
            return self.module_travels_by_name(module)
        found = self.upstream.find_name(obj, name)
        return found is not None and self.module_travels_by_name(found[0])

    def module_travels_by_name(self, module: ModuleType) -> bool:
        name = module.__name__
        if name not in self.modules:
            is_named = name in sys.modules and not (
                self.upstream.by_value_modules and self.upstream.is_registered_by_value(module)
            )
            self.modules[name] = is_named and (name == "__main__" or self._can_import(name))
            if is_named and not (self.modules[name] or self.is_apart or self.is_fingerprint):
                self.unimportable.add(name)
        return self.modules[name] or name in self.unimportable

    def _can_import(self, name: str) -> bool:
        self._imports = self._imports or ImportCheck.current()
        return self._imports.can_import(name)

    def may_lack_modules(self) -> bool:
        """Whether the loader may lack a module that this process has, and that no import would find."""
        return True

    def optional_call(self, function: Any, *arguments: Any) -> StandIn:
        """A call that loads a part which the load can do without."""
        return call(function, *arguments)
