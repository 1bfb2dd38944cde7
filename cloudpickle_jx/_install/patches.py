"""Changes to other libraries that can be taken back."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import MutableMapping
from typing import Any, Callable

from cloudpickle_jx._install.import_hooks import ImportCallback, when_imported

_ABSENT: Any = object()
#: Patches that were undone while a later one lay on top, which stays. Each has its value and the one that it
#: replaced, so that undoing the later one does not bring it back.
_covered: dict[tuple[int, str, int], tuple[Any, Any]] = {}


class Patches:
    """Changes to other libraries, each with the step that takes it back."""

    def __init__(self) -> None:
        self._undoing: list[Callable[[], Any]] = []
        #: Patches that cannot be removed ask this before they act.
        self.active = True

    def set(self, owner: Any, name: str, value: Any) -> None:
        """Sets an attribute."""
        previous = vars(owner).get(name, _ABSENT)
        setattr(owner, name, value)

        def undo() -> None:
            if vars(owner).get(name) is not value:
                _covered[id(owner), name, id(value)] = value, previous
                return
            restored = previous
            while below := _covered.pop((id(owner), name, id(restored)), None):
                restored = below[1]
            if restored is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, restored)

        self.on_undo(undo)

    def wrap(self, owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
        """Replaces a function or method by `wrapper`, which gets the original as first argument."""
        declared: Any = inspect.getattr_static(owner, name, None) if isinstance(owner, type) else None
        is_decorated = isinstance(declared, (staticmethod, classmethod))
        original = declared.__func__ if is_decorated else getattr(owner, name)

        @functools.wraps(original)
        def wrapped(*arguments: Any, **options: Any) -> Any:
            if not self.active:
                return original(*arguments, **options)
            return wrapper(original, *arguments, **options)

        self.set(owner, name, type(declared)(wrapped) if is_decorated else wrapped)

    def set_item(self, mapping: MutableMapping[Any, Any], key: Any, value: Any) -> None:
        """Sets an item."""
        previous = mapping.get(key, _ABSENT)
        mapping[key] = value
        self.on_undo(
            lambda: mapping.pop(key, None) if previous is _ABSENT else mapping.update({key: previous})
        )

    def when_imported(self, module: str, callback: ImportCallback) -> None:
        """Calls `callback` with the module, now or once it is imported. It is not imported here."""
        self.on_undo(when_imported(module, callback))

    def on_undo(self, action: Callable[[], Any]) -> None:
        """Adds a step to `undo`."""
        self._undoing.append(action)

    def undo(self) -> None:
        """Takes all the changes back, the last first."""
        while self._undoing:
            # JPype's classes cannot be changed once its JVM has shut down, nor need they be.
            with contextlib.suppress(RuntimeError):
                self._undoing.pop()()


def teach_copy(
    patches: Patches, cls: type, *, copy: Callable[..., Any], deepcopy: Callable[..., Any]
) -> None:
    """Has `copy(obj)` and `deepcopy(obj, memo)` make the copies of a class and of its subclasses."""
    patches.set(cls, "__copy__", lambda obj: copy(obj))
    patches.set(
        cls, "__deepcopy__", deepcopy if inspect.isfunction(deepcopy) else lambda *both: deepcopy(*both)
    )
