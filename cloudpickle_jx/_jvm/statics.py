"""Tells the helper which classes may take the static state that a stream carries."""

from __future__ import annotations

from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.process import launch


def before_load(classes: str) -> str:
    """Those of a stream's classes that take its state because this load is what initializes them.

    It has to be asked first of all: importing a module of the user's may already initialize a class.
    """
    java = helper()
    if launch.takes_static_state():
        java.StaticsReader.markNewJvm()
        return ""
    return str(java.StaticsReader.uninitialized(java.classes, classes))
