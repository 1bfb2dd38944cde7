"""Tells the helper which classes may take the static state that a stream carries."""

from __future__ import annotations

import threading
import weakref
from typing import Any

from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.process import launch


class NewClasses:
    """Classes that take a stream's state because its load is what initializes them.

    A load keeps this until it has read its records. Meanwhile the classes are new to the loads of other
    threads too, which would otherwise take them to be in use, and return before the state is in place.
    """

    def __init__(self, names: set[str]) -> None:
        self.names = names
        self.thread = threading.current_thread()
        _unread[id(self)] = self

    def tell(self, reader: Any) -> None:
        reader.statics.expect(" ".join(self.names))


_unread: weakref.WeakValueDictionary[int, NewClasses] = weakref.WeakValueDictionary()


def before_load(classes: str) -> NewClasses | None:
    """It has to be asked first of all: importing a module of the user's may already initialize a class."""
    java = helper()
    if launch.takes_static_state():
        java.StaticsReader.markNewJvm()
        return None
    names = set(str(java.StaticsReader.uninitialized(java.classes, classes)).split())
    for reference in _unread.valuerefs():
        if (other := reference()) and other.thread is not threading.current_thread():
            names |= other.names.intersection(classes.split())
    return NewClasses(names) if names else None
