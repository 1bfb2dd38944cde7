"""The stream format's version, and every function that a stream may name.

Stored streams call these for ever: none is renamed or removed, and each only gains arguments that
have defaults. docs/format.md has the recipe.

Writers import this module to name its functions. Their bodies are found by name at their first use, since
few programs need them, and some, such as the JVM's, lie above the writers.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import pickle
import sys
from types import CodeType
from typing import Any, Callable, TypeVar, Union, cast

from cloudpickle_jx._core import ownership
from cloudpickle_jx._loaders import enums, recompiling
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
    return _body("_core.stream.envelope", "load_payload")(name, data, checksum, buffers, tag, user_objects)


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
def open_statics(version: int, state: Any, names: list[str], without: list[str]) -> Any:
    """What `statics` returned, around its Java object."""
    return _body("_jvm.statics", "StaticState")(state, names, without)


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
    """Up to version 2: an enum class and its members, with no __new__ or __init__ of the user's run."""
    made = enums.create((metaclass, enums.data_type(bases), boundary, members, created), name, bases, {})
    ownership.note_received(made)
    return track(tracking_id, made)


def fill_enum(cls: type, state: tuple[Any, ...]) -> None:
    """Up to version 2: the attributes of an enum class and of its members.

    Pickle calls it as a state setter, so the version is the state's first item.
    """
    check_version(state[0])
    enums.fill(cls, (state[2], None, state[1], state[3]))


def is_defined_here(cls: type) -> bool:
    """Whether a load must leave this class alone. A stream asks only where this module is imported."""
    return ownership.is_defined_here(cls)


@_versioned
def make_lazy_type(
    version: int,
    alias: str | None,
    module: str,
    shapes: list[tuple[str, str, list[str]]],
    box: dict[str, Any],
) -> Any:
    """A type parameter or alias of the 3.12 syntax, whose parts may refer back to it."""
    return _body("_loaders.type_hints", "make_lazy_type")(alias, module, shapes, box)


# A stream turns to the functions below only on a Python whose bytecode differs from the writer's, and
# calls check_version first. Each has the signature of the function that the writer's Python calls instead.


def ignore_code(*arguments: Any) -> object:
    """In place of `types.CodeType`. Nothing is done with the result but to refer to it weakly."""
    return set()


def recompile_code(parts: tuple[tuple[Any, ...], object], index: int) -> CodeType:
    """In place of `operator.getitem`, which takes the writer's code out of (recipe, code)."""
    python, qualname, name, freevars, flags, source = parts[0]
    if source is None:
        return recompiling.failing_code(python, qualname, freevars)
    return recompiling.recompile(python, qualname, name, freevars, flags, source)


def fill_class(cls: type, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    """In place of cloudpickle's class filler, for a dataclass, a named tuple or a protocol."""
    _body("_loaders.generated", "fill_class")(cls, *state)


def fill_single_dispatch(function: object, state: tuple[Any, ...]) -> None:
    """In place of cloudpickle's function filler, for what `functools.singledispatch` returns."""
    _body("_loaders.generated", "fill_single_dispatch")(function, state)


def set_if_known(obj: object, name: str, value: object) -> None:
    """In place of `setattr`, for an attribute that older versions lack."""
    with contextlib.suppress(AttributeError):
        setattr(obj, name, value)


def join_types(join: Callable[[Any, Any], Any], members: tuple[Any, ...]) -> Any:
    """In place of `functools.reduce`, for a union such as `int | None`."""
    try:
        return functools.reduce(join, members)
    except TypeError:  # Which types have `|` depends on the version. In 3.9 none has.
        return Union[members]


def bind_known_options(kind: type, **options: Any) -> Any:
    """In place of `functools.partial`, for a type parameter with options that older versions lack."""
    since = {"infer_variance": (3, 12), "default": (3, 13)}
    if kind.__name__ == "TypeVarTuple":
        since.update(dict.fromkeys(("bound", "covariant", "contravariant", "infer_variance"), (3, 15)))
    known = {name: value for name, value in options.items() if sys.version_info >= since.get(name, (3,))}
    return functools.partial(kind, **known)
