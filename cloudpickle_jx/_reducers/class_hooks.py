"""Classes whose creation runs someone's code: an `__init_subclass__`, or a metaclass.

A class is loaded empty and filled later, and Python does not record the keywords of its `class`
statement. A hook that ran then would fail, or file the class under a wrong key. What a hook did to
the class, and to anything else in the stream, is in the stream already. So a hook runs again only
for its effects on what the loader imports, and only if it cannot misfile the class.
"""

from __future__ import annotations

import inspect
import operator
import sys
import weakref
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.hooks import is_python_function, is_static_type
from cloudpickle_jx._core.importable import is_standard
from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import call
from cloudpickle_jx._reducers.attributes import captured_by, has_compiled_constructor
from cloudpickle_jx._reducers.code.essence import steps_of
from cloudpickle_jx._reducers.code.writing import known_of

#: Each hook's name, and how many arguments Python itself passes to it.
_POSITIONAL = {"__init_subclass__": 1, "__prepare__": 3, "__new__": 4, "__init__": 4}
_FORWARDING = ("DICT_MERGE", "CALL_FUNCTION_EX")


class _Hook(NamedTuple):
    owner: type
    name: str
    function: Any

    def keywords(self) -> list[inspect.Parameter]:
        parameters = list(inspect.signature(self.function).parameters.values())
        return [
            each
            for position, each in enumerate(parameters)
            if each.kind is each.KEYWORD_ONLY
            or (each.kind is each.POSITIONAL_OR_KEYWORD and position >= _POSITIONAL[self.name])
        ]

    def requires_keyword(self) -> bool:
        return any(each.default is each.empty for each in self.keywords())

    def reads_keywords(self) -> bool:
        """Whether it names one, or does anything with `**keywords` but pass them on."""
        code = self.function.__code__
        rest = inspect.getargs(code).varkw
        steps = [step for _, step in steps_of(code)]
        return bool(self.keywords()) or any(
            step in (("LOAD_FAST", rest), ("LOAD_DEREF", rest)) and following[0] not in _FORWARDING
            for step, following in zip(steps, steps[1:])
        )

    def globals(self) -> dict[str, Any]:
        namespace, names = self.function.__globals__, known_of(self.function.__code__).reach.globals
        return {name: namespace[name] for name in names if name in namespace}


class _Entry(NamedTuple):
    """A place where a hook has filed the class."""

    #: What loads as the loader's own collection; None for one that is copied with the stream.
    collection: Any
    #: Empty for a list or a set.
    key: tuple[Any, ...]


class Creation(NamedTuple):
    """How to make a class without its hooks. `shipped.FINISH_CLASS` takes these after the class's state."""

    #: Loads as the list in which the class's maker puts it.
    created: list[type]
    #: The __init_subclass__ to run once the class is filled, if any.
    hook: Any
    lacks_keywords: bool
    entries: list[tuple[Any, ...]]


def needs_keywords(dump: Dump, cls: type) -> bool:
    """Whether, without the keywords of the class statement, a hook would fail or misfile the class."""
    hooks = _subclass_hooks(cls) + _meta_hooks(cls)
    return any(hook.requires_keyword() for hook in hooks) or (
        any(hook.reads_keywords() for hook in hooks) and any(_entries(dump, cls, hooks))
    )


def creation_of(dump: Dump, cls: type) -> Creation | None:
    """None if the class is best made the usual way, by calling its metaclass."""
    metaclass: type = type(cls)
    if metaclass is type and cls.__bases__ == (object,):
        return None
    subclass_hooks, meta_hooks = _subclass_hooks(cls), _meta_hooks(cls)
    hooks = subclass_hooks + meta_hooks
    if not hooks or _is_compiled(metaclass):
        return None
    entries = list(_entries(dump, cls, hooks))
    if (
        not entries
        and any(_reaches_imports(dump, hook) for hook in meta_hooks)
        and not any(hook.requires_keyword() for hook in hooks)
    ):
        return None  # A library's metaclass may set up more than the class's attributes show.
    imported = [entry for entry in entries if entry.collection is not None]
    is_filed_in_stream = len(imported) < len(entries)
    again = [
        hook
        for hook in subclass_hooks
        if dump.destination.travels_by_name(hook.owner)
        or (not is_filed_in_stream and _reaches_imports(dump, hook))
    ]
    hook_to_run, running = None, subclass_hooks[subclass_hooks.index(again[0]) :] if again else []
    lacks_keywords = any(hook.reads_keywords() for hook in running)
    # With its defaults in the place of the keywords, a hook could file the class under another's key.
    if running and not any(hook.requires_keyword() for hook in running) and not (lacks_keywords and entries):
        hook_to_run = _loaded_hook(dump, again[0])
        imported = imported if meta_hooks else []
    return Creation([], hook_to_run, lacks_keywords, [tuple(entry) for entry in imported])


def _subclass_hooks(cls: type) -> list[_Hook]:
    return _hooks(cls.__mro__[1:], "__init_subclass__")


def _meta_hooks(cls: type) -> list[_Hook]:
    return _hooks(inspect.getmro(type(cls)), "__prepare__", "__new__", "__init__")


def _hooks(classes: tuple[type, ...], *names: str) -> list[_Hook]:
    """Those from outside the standard library, whose own do no harm to an empty class."""
    found = []
    for owner in classes:
        for name in names:
            method = vars(owner).get(name)
            function = getattr(method, "__func__", method)
            if is_python_function(function) and not is_standard(sys.modules.get(owner.__module__)):
                found.append(_Hook(owner, name, function))
    return found


def _is_compiled(metaclass: type) -> bool:
    """Only such a metaclass itself can lay its classes out, as with ctypes and pybind11."""
    return any(has_compiled_constructor(each) for each in metaclass.__mro__ if each not in (type, object))


def _loaded_hook(dump: Dump, hook: _Hook) -> Any:
    if dump.destination.travels_by_name(hook.owner):
        return call(operator.getitem, call(vars, hook.owner), hook.name)
    return vars(hook.owner)[hook.name]


def _reaches_imports(dump: Dump, hook: _Hook) -> bool:
    """Whether it could change something that the loader imports, beyond the standard library."""
    if dump.destination.travels_by_name(hook.owner):
        return True
    for value in [*hook.globals().values(), *captured_by(hook.function).values()]:
        if isinstance(value, ModuleType):
            module, by_name = value, dump.destination.module_travels_by_name(value)
        elif isinstance(value, (FunctionType, type)):
            module, by_name = sys.modules.get(value.__module__), dump.destination.travels_by_name(value)  # type: ignore[assignment]
        else:
            continue
        if (
            by_name
            and hasattr(module, "__file__")
            and (not is_standard(module) or module.__name__ == "copyreg")
        ):
            return True
    return False


def _entries(dump: Dump, cls: type, hooks: list[_Hook]) -> Iterator[_Entry]:
    """Looks in the attributes of the bases and metaclasses, and in the variables of the hooks."""
    destination = dump.destination
    places: dict[int, tuple[Any, Any, str]] = {}
    for owner in (*cls.__mro__[1:], *inspect.getmro(type(cls))):
        if not is_static_type(owner):
            holder = owner if destination.travels_by_name(owner) else None
            places.update({id(value): (value, holder, name) for name, value in own_attributes(owner).items()})
    for hook in hooks:
        module = sys.modules.get(hook.owner.__module__)
        if not destination.travels_by_name(hook.owner):
            module = None
            places.update({id(value): (value, None, "") for value in captured_by(hook.function).values()})
        if module is None or vars(module) is hook.function.__globals__:
            places.update({id(value): (value, module, name) for name, value in hook.globals().items()})
    for collection, holder, name in places.values():
        keys: list[tuple[Any, ...]] = []
        if issubclass(type(collection), (dict, weakref.WeakValueDictionary)):
            keys = [(dump.names.of(key),) for key, value in list(collection.items()) if value is cls]
        elif issubclass(type(collection), (list, set, weakref.WeakSet)):
            keys = [() for value in list(collection) if value is cls]
        for key in keys:
            yield _Entry(None if holder is None else call(getattr, holder, name), key)
