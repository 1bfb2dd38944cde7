"""The stream format's version, and every function that a stream may name.

Stored streams call these for ever: none is renamed or removed, and each only gains arguments that
have defaults. docs/format.md has the recipe.

Writers import this module to name its functions. The bodies that lie above them, such as the JVM's, are
found by name at their first use, as a backend or a host is.
"""

from __future__ import annotations

import functools
import importlib
import pickle
from types import CodeType
from typing import Any, Callable, TypeVar, cast

from cloudpickle_jx._loaders import enums, generated, payload, recompiling, type_hints
from cloudpickle_jx.errors import damaged

VERSION = 3

_Function = TypeVar("_Function", bound=Callable[..., Any])


def check_version(version: object) -> None:
    if not isinstance(version, int) or version < 1:
        raise damaged("its format version is not a positive number")
    if version > VERSION:
        raise pickle.UnpicklingError(
            f"this stream has format version {version}, and this cloudpickle_jx reads up to "
            f"version {VERSION}: upgrade cloudpickle_jx"
        )


def _versioned(function: _Function) -> _Function:
    """Checks the version before Python checks the arguments, of which a newer stream may have more."""

    @functools.wraps(function)
    def checked(version: int, *arguments: Any) -> Any:
        check_version(version)
        return function(version, *arguments)

    return cast(_Function, checked)


@functools.cache
def _body(module: str, name: str) -> Any:
    return getattr(importlib.import_module(f"cloudpickle_jx.{module}"), name)


@_versioned
def open_backend(
    version: int,
    name: str,
    data: bytes,
    checksum: int,
    buffers: list[Any],
    tag: str,
    user_objects: list[Any],
    preparation: object,
) -> Any:
    """Hands a payload to the unpickler of the backend that wrote it. `preparation` has only to be loaded."""
    return payload.load_payload(name, data, checksum, buffers, tag, user_objects)


@_versioned
def open_java(
    version: int,
    description: str,
    classes: str,
    modules: str,
    text_checksum: int,
    records: bytes,
    records_checksum: int,
    was_installed: bool = False,
) -> Any:
    """Makes sure that a JVM runs, and returns the table of the stream's Java objects.

    With `was_installed`, it first does what `follow_sender` does.
    """
    if was_installed:
        _body("_install.installation", "install_if_worker")()
    open_table = _body("_jvm.objects.table", "open_table")
    return open_table(version, description, classes, modules, text_checksum, records, records_checksum)


@_versioned
def open_statics(version: int, state: Any) -> Any:
    """What `statics` returned, around its Java object."""
    return _body("_jvm.statics", "StaticState")(state)


@_versioned
def embed_java(
    version: int, description: str, modules: str, text_checksum: int, jars: tuple[tuple[str, bytes, str], ...]
) -> None:
    """Makes sure that a JVM runs and has the classes in these jars. Each has a name, bytes and a SHA-256."""
    _body("_jvm.embedded.unpacking", "add_jars")(description, modules, text_checksum, jars)


@_versioned
def start_java(version: int, description: str) -> None:
    """Makes sure that a JVM runs."""
    _body("_jvm.process.launch", "ensure_started")(description)


@_versioned
def expect_java(version: int, description: str) -> None:
    """Arranges for a JVM to start when JPype first needs one."""
    _body("_jvm.process.on_demand", "start_on_demand")(description)


@_versioned
def follow_sender(version: int) -> None:
    """Calls install() if this process is a worker, so that results find their way back."""
    _body("_install.installation", "install_if_worker")()


@_versioned
def make_enum(
    version: int,
    track: Callable[[str, type], type],
    tracking_id: str,
    metaclass: type,
    name: str,
    bases: tuple[type, ...],
    boundary: object,
    members: list[tuple[str, Any, tuple[Any, ...]]],
    created: list[type] | None = None,
) -> Any:
    """An enum class and its members, with no __new__ or __init__ of the user's run."""
    return enums.make_enum(track, tracking_id, metaclass, name, bases, boundary, members, created)


def fill_enum(cls: type, state: tuple[Any, ...]) -> None:
    """The attributes of an enum class and of its members.

    Pickle calls it as a state setter, so the version is the state's first item.
    """
    check_version(state[0])
    _, fill_class, attributes, member_attributes = state
    enums.fill_enum(cls, fill_class, attributes, member_attributes)


@_versioned
def make_lazy_type(
    version: int,
    alias: str | None,
    module: str,
    shapes: list[tuple[str, str, list[str]]],
    box: dict[str, Any],
) -> Any:
    """A type parameter or alias of the 3.12 syntax, whose parts may refer back to it."""
    return type_hints.make_lazy_type(alias, module, shapes, box)


# A stream turns to the functions below only on a Python whose bytecode differs from the writer's, and
# calls check_version first. Each has the signature of the function that the writer's Python calls instead.


def ignore_code(*arguments: Any) -> object:
    """In place of `types.CodeType`."""
    return recompiling.ForeignCode()


def recompile_code(parts: tuple[tuple[Any, ...], object], index: int) -> CodeType:
    """In place of `operator.getitem`, which takes the writer's code out of (recipe, code)."""
    python, qualname, name, freevars, flags, source = parts[0]
    if source is None:
        return recompiling.failing_code(python, qualname, freevars)
    return recompiling.recompile(python, qualname, name, freevars, flags, source)


def fill_class(cls: type, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    """In place of cloudpickle's class filler, for a dataclass, a named tuple or a protocol."""
    generated.fill_class(cls, *state)


def fill_single_dispatch(function: object, state: tuple[Any, ...]) -> None:
    """In place of cloudpickle's function filler, for what `functools.singledispatch` returns."""
    generated.fill_single_dispatch(function, state)


def set_if_known(obj: object, name: str, value: object) -> None:
    """In place of `setattr`, for an attribute that older versions lack."""
    generated.set_if_known(obj, name, value)


def join_types(join: Callable[[Any, Any], Any], members: tuple[Any, ...]) -> Any:
    """In place of `functools.reduce`, for a union such as `int | None`."""
    return type_hints.join_types(join, members)


def bind_known_options(kind: type, **options: Any) -> Any:
    """In place of `functools.partial`, for a type parameter with options that older versions lack."""
    return type_hints.bind_known_options(kind, options)
