"""Tells the classes that this process defined from those that it received.

cloudpickle's loaders find a class that they have met before and overwrite its attributes. In a
worker that is how a newer definition arrives. In the defining process it resets the live class.
"""

from __future__ import annotations

import functools
import os
import sys
import weakref
from types import FunctionType
from typing import Any, Callable

from cloudpickle_jx._core import upstream as names
from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.reading import old_bytecode
from cloudpickle_jx._core.upstream import CLOUDPICKLE, Upstream

CHECKED_LOADERS = frozenset({names.FUNCTION_MAKER, names.CLASS_MAKER, names.ENUM_MAKER, names.CLASS_FILLER})

#: Class to whether it was defined here.
_origins: weakref.WeakKeyDictionary[type, bool] = weakref.WeakKeyDictionary()


def tracking_id(upstream: Upstream, cls: type) -> str:
    """The id by which every process recognises this class."""
    if (known := upstream.tracked_by_class.get(cls)) is not None:
        return known  # type: ignore[no-any-return]
    _origins.setdefault(cls, True)
    return upstream.tracking_id(cls)


def note_received(cls: type) -> None:
    _origins.setdefault(cls, False)


def is_defined_here(cls: type) -> bool:
    if cls in _origins:
        return _origins[cls]
    # Stock cloudpickle has dumped or loaded it. A loaded class is tied to no live module.
    module = sys.modules.get(cls.__module__)
    namespace = getattr(module, "__dict__", {})
    return namespace.get(cls.__name__) is cls or any(
        type(value) is FunctionType and value.__globals__ is namespace
        for value in own_attributes(cls).values()
    )


@functools.cache
def with_checks(loader: Any) -> Callable[..., Any]:
    """One of cloudpickle's loaders, made to leave live classes alone and to refuse foreign bytecode."""
    module = sys.modules.get(getattr(loader, "__module__", ""))
    if module is None or hasattr(loader, "__wrapped__") or not names.is_compatible(module):
        return loader
    if loader.__name__ == names.FUNCTION_MAKER:
        return old_bytecode.checking(loader)
    tracked = getattr(module, names.NAMES["tracked_by_id"])

    def fill(cls: type, state: Any) -> Any:
        return cls if is_defined_here(cls) else loader(cls, state)

    def make(*arguments: Any) -> Any:
        # A second skeleton, though thrown away, would have run its bases' __init_subclass__.
        cls = tracked.get(arguments[names.TRACKING_ID_POSITION])
        if cls is None:
            cls = loader(*arguments)
            note_received(cls)
        return cls

    return functools.wraps(loader)(fill if loader.__name__ == names.CLASS_FILLER else make)


def _become_worker() -> None:
    for cls in [*_origins, *CLOUDPICKLE.tracked_by_class]:
        _origins[cls] = False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_become_worker)
