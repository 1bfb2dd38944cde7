"""A load's part in static state: which classes are new to it, and its warnings."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from typing import Any

from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx.errors import StaticStateWarning, printable

_NOT_CALLERS = ("cloudpickle_jx", "pickle")


def new_classes(classes: str) -> str:
    """Those not yet initialized. Ask first of all: importing a module of the user's may initialize one."""
    java = helper()
    return str(java.StaticsReader.uninitialized(java.classes, classes))


def pass_on_warnings(reader: Any) -> None:
    for field, message in reader.statics.takeWarnings().items():
        warn([message])
        # Only now, so that a warning which is turned into an error stops the next load too.
        helper().StaticsReader.noteWarned(field)


def warn(messages: Iterable[Any]) -> None:
    """Blames the first caller that is neither this package nor pickle."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _NOT_CALLERS:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(printable(str(message)), StaticStateWarning, stacklevel=level)
