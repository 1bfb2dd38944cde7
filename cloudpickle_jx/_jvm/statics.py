"""Tells the helper which classes may take the static state that a stream carries."""

from __future__ import annotations

from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.process import launch

_MOST_REMEMBERED = 256
#: Lists of classes about which there is nothing more to say, since a class never stops being initialized.
_settled: set[str] = set()


def before_load(classes: str) -> str:
    """Those of a stream's classes that take its state because this load is what initializes them.

    It has to be asked first of all: importing a module of the user's may already initialize a class.
    """
    if classes in _settled:
        return ""
    java = helper()
    if launch.takes_static_state():
        java.StaticsReader.markNewJvm()
    elif uninitialized := str(java.StaticsReader.uninitialized(java.classes, classes)):
        return uninitialized
    if len(_settled) == _MOST_REMEMBERED:
        _settled.clear()
    _settled.add(classes)
    return ""
