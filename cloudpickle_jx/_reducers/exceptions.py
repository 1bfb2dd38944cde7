"""Exceptions, with their cause and without a second run of their __init__."""

from __future__ import annotations

from collections.abc import Iterator
from types import BuiltinFunctionType, WrapperDescriptorType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.hooks import reduce_ex
from cloudpickle_jx._core.standins import Reduction, StandIn, build_then, call
from cloudpickle_jx._reducers.attributes import (
    Labelled,
    declared_slots,
    has_own_reduce,
    restoring,
    slot_values,
)
from cloudpickle_jx.errors import type_name

_FIELDS = vars(BaseException)
_LINKS = ("__cause__", "__context__")
# __suppress_context__ is set with the cause. An exception group's message and exceptions are read-only,
# and go to its __new__. AttributeError.obj can be any object, and is often one that cannot be pickled.
_NOT_COPIED = {"__suppress_context__", "message", "exceptions", "obj"}


class _Linked(dict[int, BaseException]):
    """For a dump, by the id of an exception whose cause and context are being set: what is sent for it."""


def reduce_exception(dump: Dump, error: BaseException) -> Reduction:
    cls = type(error)
    chain = [] if dump.tracing or not dump.destination.follows_links else list(_chaining(dump, error))
    if not has_own_reduce(cls) and _needs_no_call(error):
        base: Any = next(base for base in cls.__mro__ if base.__module__ == "builtins")
        arguments = _FIELDS["args"].__get__(error)
        is_group = hasattr(base, "exceptions")
        first = (error.message, error.exceptions) if is_group else ()  # type: ignore[attr-defined]
        fields = {_FIELDS["args"]: arguments, **_compiled_fields(error)}
        steps: list[StandIn] = [
            Labelled(f".{field.__name__}", _setting(field, error, value)) for field, value in fields.items()
        ]
        slots = declared_slots(error)
        steps += restoring(error, vars(error) or None)
        steps += (call(object.__setattr__, error, name, value) for name, value in slots.items())
        return build_then(_allocator(cls), (cls, *first), [*steps, *chain])
    if not chain:
        return NotImplemented
    reduction: Any = reduce_ex(error, dump.protocol)
    if isinstance(reduction, str) or len(reduction) > 3 or not _builds_own_class(cls, *reduction[:2]):
        return reduction
    state = reduction[2] if len(reduction) == 3 else None
    return build_then(reduction[0], reduction[1], [*restoring(error, state), *chain])


def _needs_no_call(error: BaseException) -> bool:
    """Whether cls(*args), which is how pickle rebuilds it, may run the user's code or lose state."""
    custom = bool(declared_slots(error))
    for base in type(error).__mro__:
        if base.__module__ != "builtins":
            initializer, allocator = vars(base).get("__init__"), vars(base).get("__new__")
            if isinstance(initializer, WrapperDescriptorType) or isinstance(allocator, BuiltinFunctionType):
                return False  # A compiled class has state that only its own constructor can set.
            custom = custom or initializer is not None or allocator is not None
    return custom or _has_fields_beyond_its_arguments(error)


def _has_fields_beyond_its_arguments(error: BaseException) -> bool:
    fields = _compiled_fields(error)
    if not fields:
        return False
    try:
        rebuilt = _compiled_fields(type(error)(*error.__reduce__()[1]))
    except TypeError:
        return True
    # Equal numbers may fail this test. That is harmless: the fields are then written one by one.
    return any(rebuilt.get(descriptor) is not value for descriptor, value in fields.items())


def _allocator(cls: Any) -> Any:
    """The built-in __new__ that fits the class's layout."""
    while cls.__module__ != "builtins":
        cls = cls.__base__
    return cls.__new__


def _compiled_fields(error: BaseException) -> dict[Any, Any]:
    """errno, SystemExit.code and their like, which a built-in __init__ would have set."""
    built_in = [base for base in type(error).__mro__ if base.__module__ == "builtins"]
    # An unset field reads as None, but OSError prints a filename that is set to None.
    return {
        descriptor: value
        for descriptor, value in slot_values(error, built_in)
        if value is not None and descriptor.__name__ not in _NOT_COPIED
    }


def _builds_own_class(cls: type, function: Any, arguments: tuple[Any, ...]) -> bool:
    return any(each is cls for each in (function, getattr(function, "__self__", None), *arguments))


def _setting(descriptor: Any, error: BaseException, value: Any) -> StandIn:
    return call(descriptor.__set__, error, value)


def _chaining(dump: Dump, error: BaseException) -> Iterator[StandIn]:
    """The steps that link a whole chain. Done link by link, a long one would overflow the stack."""
    linked = dump.state(_Linked)
    if id(error) in linked:
        return
    linked[id(error)] = error
    pending = [(error, error)]
    while pending:
        original, carried = pending.pop()
        links = [(name, _FIELDS[name].__get__(original)) for name in _LINKS]
        if original.__suppress_context__ and links[0][1] is not links[1][1] and dump.destination.is_worker:
            del links[1]  # No traceback shows it, and it may hold what the program meant to keep back.
        for name, link in links:
            if link is None:
                continue
            if id(link) not in linked:
                linked[id(link)] = carried_link(dump, link)
                # A foreign exception, such as Java's, carries its own causes.
                if not dump.lookahead.is_carried(type(link)):
                    pending.append((link, linked[id(link)]))
            yield _setting(_FIELDS[name], carried, linked[id(link)])
        # Setting a cause sets this flag, so it goes last.
        if original.__suppress_context__ or links[0][1] is not None:
            yield _setting(_FIELDS["__suppress_context__"], carried, original.__suppress_context__)


def carried_link(dump: Dump, error: BaseException) -> BaseException:
    """A cause or context itself, or a note in its place if it cannot be pickled."""
    try:
        text = "" if dump.destination.is_fingerprint else str(error)  # It may show an address.
    except Exception:
        text = ""
    name = type_name(type(error))
    if not dump.lookahead.can_pickle(error):
        return RuntimeError(f"{name}, which could not be pickled: {text}")
    return dump.destination.carried_link(dump, error, RuntimeError(f"{name}, which was not loaded: {text}"))
