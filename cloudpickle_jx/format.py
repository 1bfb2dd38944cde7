"""The stream format's version, and every function that a stream may name.

Stored streams call these for ever: none is renamed or removed. Each takes the version first, so
that a newer stream is told apart before its arguments are. docs/format.md has the recipe for
changing one. Their bodies are imported on use, because most streams need only one.
"""

from __future__ import annotations

import functools
import importlib
import pickle
from typing import Any

from cloudpickle_jx.errors import damaged

VERSION = 1


def check_version(version: object) -> None:
    if not isinstance(version, int) or version < 1:
        raise damaged("its format version is not a positive number")
    if version > VERSION:
        raise pickle.UnpicklingError(
            f"this stream has format version {version}, and this cloudpickle_jx reads up to "
            f"version {VERSION}: upgrade cloudpickle_jx"
        )


@functools.cache
def _find(module: str, name: str) -> Any:
    return getattr(importlib.import_module(f"{__package__}.{module}"), name)


def _run(version: int, module: str, name: str, arguments: tuple[Any, ...]) -> Any:
    check_version(version)
    return _find(module, name)(*arguments)


def open_backend(version: int, *arguments: Any) -> Any:
    """Hands a payload to the unpickler of the backend that wrote it."""
    return _run(version, "_core.envelope", "load_payload", arguments)


def open_java(version: int, *arguments: Any) -> Any:
    """Makes sure that a JVM runs, and returns the table of the stream's Java objects."""
    return _run(version, "_jvm.objects.table", "open_table", arguments)


def start_java(version: int, *arguments: Any) -> None:
    """Makes sure that a JVM runs."""
    _run(version, "_jvm.process.launch", "ensure_started", arguments)


def expect_java(version: int, *arguments: Any) -> None:
    """Arranges for a JVM to start when JPype first needs one."""
    _run(version, "_jvm.process.on_demand", "start_on_demand", arguments)


def follow_sender(version: int, *arguments: Any) -> None:
    """Calls install() if this process is a worker, so that results find their way back."""
    _run(version, "_install.installation", "install_if_worker", arguments)


def make_enum(version: int, *arguments: Any) -> Any:
    """An enum class and its members, with no __new__ or __init__ of the user's run."""
    return _run(version, "_reducers.enums", "make_enum", arguments)


def fill_enum(cls: Any, state: tuple[Any, ...]) -> None:
    """The attributes of an enum class and of its members. Pickle calls it as a state setter."""
    _run(state[0], "_reducers.enums", "fill_enum", (cls, *state[1:]))


def make_lazy_type(version: int, *arguments: Any) -> Any:
    """A type parameter or alias of the 3.12 syntax, whose parts may refer back to it."""
    return _run(version, "_reducers.type_hints", "make_lazy_type", arguments)
