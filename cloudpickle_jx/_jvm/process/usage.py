"""Whether importing a module, or running its code, may call on JPype."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from types import FunctionType, ModuleType

from cloudpickle_jx._jvm import internals
from cloudpickle_jx.extend import module_origin

#: By module name: (the number of its globals, the modules that they come from).
_sources: dict[str, tuple[int, frozenset[str]]] = {}


def any_uses_java(names: Iterable[str]) -> bool:
    """Follows the user's own modules all the way, and installed ones only where they are named."""
    pending = list(names)
    seen = set(pending)
    while pending:
        name = pending.pop()
        if internals.is_jpype_module(name):
            return True
        for source in _sources_of(name) - seen:
            seen.add(source)
            if source.startswith("jpype") or module_origin(source) == "program":
                pending.append(source)
    return False


def _sources_of(name: str) -> frozenset[str]:
    namespace = getattr(sys.modules.get(name), "__dict__", {})
    if _sources.get(name, (None,))[0] != len(namespace):
        sources = set()
        for value in list(namespace.values()):
            if issubclass(type(value), internals.handed_out_types()):
                sources.add("jpype")
            elif issubclass(type(value), ModuleType):
                sources.add(value.__name__)
            elif issubclass(type(value), (type, FunctionType)):
                sources.add(str(value.__module__))
        _sources[name] = len(namespace), frozenset(sources)
    return _sources[name][1]
