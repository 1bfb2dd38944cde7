"""Exceptions, with their cause and without a second run of their __init__."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reduction, StandIn, build_then, call
from cloudpickle_jx._reducers.apart import loaded_apart
from cloudpickle_jx._reducers.attributes import (
    Labelled,
    accepts,
    declared_slots,
    definer,
    has_compiled_constructor,
    has_own_reduce,
    restoring,
    setting,
)
from cloudpickle_jx.errors import type_name

_ARGUMENTS, _CAUSE, _CONTEXT, _SUPPRESSES = (
    vars(BaseException)[name] for name in ("args", "__cause__", "__context__", "__suppress_context__")
)
_arguments_of, _cause_of, _context_of = _ARGUMENTS.__get__, _CAUSE.__get__, _CONTEXT.__get__
_suppresses = _SUPPRESSES.__get__
_FIELD_TYPES = (MemberDescriptorType, GetSetDescriptorType)
# An exception group's message and exceptions are read-only, and go to its __new__. AttributeError.obj can
# be any object, and is often one that cannot be pickled.
_NOT_COPIED = {"args", "message", "exceptions", "obj"}


class ExceptionClass:
    """What one dump knows of one class of exceptions."""

    def __init__(self, dump: Dump, cls: Any) -> None:
        self._dump, self._cls = dump, cls
        built_in = [base for base in cls.__mro__ if base.__module__ == "builtins"]
        added = [base for base in cls.__mro__ if base not in built_in]
        self._must_be_called = has_own_reduce(cls) or any(map(has_compiled_constructor, added))
        self._has_constructor = any(vars(base).keys() & {"__new__", "__init__"} for base in added)
        self._has_slots = any(vars(base).get("__slots__") for base in added)
        #: errno, SystemExit.code and their like, which a built-in __init__ would have set.
        self._fields = [
            field
            for base in built_in
            for name, field in vars(base).items()
            if type(field) in _FIELD_TYPES and name not in _NOT_COPIED and not name.startswith("_")
        ]
        self._is_group = any("exceptions" in vars(base) for base in built_in)
        self._is_simple = not (self._has_slots or self._fields or self._is_group) and (
            definer(cls, "__setattr__") in built_in
        )
        layout = cls
        while layout.__module__ != "builtins":
            layout = layout.__base__
        self._allocate = layout.__new__

    def reduce(self, error: Any) -> Reduction:
        has_links = _context_of(error) is not None or _suppresses(error) or _cause_of(error) is not None
        chain = list(_chaining(self._dump, error)) if has_links else []
        if not self._must_be_called:
            if self._is_simple and self._has_constructor and not chain:
                return self._allocate, (self._cls, *_arguments_of(error)), error.__dict__ or None
            if (reduction := self._without_call(error, chain)) is not None:
                return reduction
        if not chain:
            return NotImplemented
        reduction = self._dump.reduce_ex(error)
        if isinstance(reduction, str) or len(reduction) > 3 or not _builds(self._cls, *reduction[:2]):
            return reduction
        state = reduction[2] if len(reduction) == 3 else None
        return build_then(reduction[0], reduction[1], [*restoring(error, state), *chain])

    def _without_call(self, error: Any, chain: list[StandIn]) -> Reduction:
        """None where cls(*args), which is how pickle rebuilds it, is right or is the best there is."""
        slots = declared_slots(error) if self._has_slots else {}
        fields = self._fields_of(error)
        if not (
            self._has_constructor or slots or (fields and self._has_more_than_its_arguments(error, fields))
        ):
            return None
        arguments = _arguments_of(error)
        dropped = (*slots.values(), *fields.values())
        if not all(self._dump.can_carry(each) for each in dropped) and accepts(self._cls, len(arguments)):
            return None  # Its constructor may rebuild what cannot be pickled.
        steps: list[StandIn] = [
            Labelled(f".{field.__name__}", (field.__set__, (error, value)))
            for field, value in {_ARGUMENTS: arguments, **fields}.items()
        ]
        steps += restoring(error, vars(error) or None)
        steps += setting(error, (None, slots))
        first = (error.message, error.exceptions) if self._is_group else () if self._fields else arguments
        return build_then(self._allocate, (self._cls, *first), [*steps, *chain])

    def _fields_of(self, error: BaseException) -> dict[Any, Any]:
        fields = {}
        for field in self._fields:
            # Most unset fields read as None, but OSError prints a filename that is set to None.
            with contextlib.suppress(AttributeError):
                if (value := field.__get__(error)) is not None:
                    fields[field] = value
        return fields

    def _has_more_than_its_arguments(self, error: BaseException, fields: dict[Any, Any]) -> bool:
        try:
            rebuilt = self._fields_of(self._cls(*error.__reduce__()[1]))
        except TypeError:
            return True
        # Equal numbers may fail this test. That is harmless: the fields are then written one by one.
        return any(rebuilt.get(field) is not value for field, value in fields.items())


def _builds(cls: type, function: Any, arguments: tuple[Any, ...]) -> bool:
    return any(each is cls for each in (function, getattr(function, "__self__", None), *arguments))


def _chaining(dump: Dump, error: BaseException) -> Iterator[StandIn]:
    """The steps that link a whole chain. Done link by link, a long one would overflow the stack."""
    linked = dump.notes("causes")  # By the id of each exception in a chain: what is sent for it.
    if dump.tracing or id(error) in linked or (dump.destination.is_apart and error is dump.root):
        return
    linked[id(error)] = error
    pending = [(error, error)]
    while pending:
        original, carried = pending.pop()
        links = {_CAUSE: _cause_of(original), _CONTEXT: _context_of(original)}
        if _suppresses(original) and links[_CONTEXT] is not links[_CAUSE]:
            del links[_CONTEXT]  # No traceback shows it, and it may hold what the program meant to keep back.
        for field, link in links.items():
            if link is None:
                continue
            if id(link) not in linked:
                linked[id(link)] = carried_link(dump, link)
                # A foreign exception, such as Java's, carries its own causes.
                if not dump.is_carried(type(link)):
                    pending.append((link, linked[id(link)]))
            yield call(field.__set__, carried, linked[id(link)])
        # Setting a cause sets this flag, so it goes last.
        if _suppresses(original) or links[_CAUSE] is not None:
            yield call(_SUPPRESSES.__set__, carried, _suppresses(original))


def carried_link(dump: Dump, link: BaseException) -> Any:
    """What loads as a cause or context, or as a note in its place if it cannot be pickled or loaded."""
    destination = dump.destination
    is_inline = destination.is_fingerprint or destination.is_apart
    if dump.can_pickle(link) if is_inline else dump.holds(link):
        return link
    name, text = type_name(type(link)), ""
    # The text may show an address, or what the class's own reduction leaves out.
    has_reduction = has_own_reduce(type(link)) or type(link) in dump.dispatch_table
    if not destination.is_fingerprint and (not has_reduction or dump.is_carried(type(link))):
        with contextlib.suppress(Exception):
            text = f": {link}"
    if not is_inline:
        with contextlib.suppress(Exception):
            note = RuntimeError(f"{name}, which was not loaded{text}")
            return loaded_apart(dump, link, note, dump.holds)
    return RuntimeError(f"{name}, which could not be pickled{text}")
