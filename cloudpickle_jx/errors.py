"""The errors that this package raises."""

from __future__ import annotations

import functools
import pickle
from typing import Any

WAY_OUT = (
    "Leave it out of the graph (for example in __getstate__), or say how to rebuild it with "
    "copyreg.pickle(its class, reducer)"
)


class RefusedError(pickle.PicklingError):
    """An object cannot be copied faithfully. `path` leads to it from the dumped object.

    What our own pickler raises is also a TypeError, as cloudpickle's refusals are. Inside another
    library's pickler it is not, because some of those catch TypeError and carry on.
    """

    path = ""
    culprit = ""
    reason = ""
    way_out = WAY_OUT

    def __str__(self) -> str:
        # joblib adds a second argument, after which Python would print the repr of both.
        return str(self.args[0]) if self.args else ""

    def __reduce__(self) -> tuple[Any, ...]:
        # The subclasses that `also_a` makes have no importable name.
        return _as_type_error if isinstance(self, TypeError) else RefusedError, self.args, vars(self)


def _as_type_error(*arguments: Any) -> RefusedError:
    return also_a(TypeError)(*arguments)


class BackendError(pickle.PicklingError, pickle.UnpicklingError, ValueError):
    """A backend is unknown, or cannot run here."""


class StaticStateWarning(UserWarning):
    """Java's static state is not what the loaded objects had, so they may behave differently.

    A load gives it once for each static field: for a setting that has another value here, and for a
    singleton that it had to copy. The cure is `statics`.
    """


def refusal(
    culprit: str, reason: str, way_out: str = WAY_OUT, path: str = "", kind: type[RefusedError] | None = None
) -> RefusedError:
    """The error for a reducer to raise. The pickler adds the path to the object."""
    where = f"{path}: " if path else ""
    kind = kind or also_a(TypeError)
    cause = printable(f"cannot pickle {where}{culprit}: {reason.rstrip('.')}.")
    # A way out may set lines to paste apart.
    error = kind(cause + " " + "\n".join(map(printable, way_out.split("\n"))) + ".")
    error.path, error.culprit, error.reason, error.way_out = path, culprit, reason, way_out
    return error


@functools.cache
def also_a(kind: Any) -> type[RefusedError]:
    """A refusal that code which expects `kind` from cloudpickle still catches."""
    bases = (TypeError,) if kind is pickle.PicklingError or kind is TypeError else (kind, TypeError)
    return type("RefusedError", (RefusedError, *bases), {"__module__": __name__})


def without_type_error(error: RefusedError) -> RefusedError:
    """The same refusal, for inside another library's pickler."""
    plain = RefusedError(*error.args)
    vars(plain).update(vars(error))
    return plain


def damaged(detail: str) -> pickle.UnpicklingError:
    return pickle.UnpicklingError(f"the stream is damaged: {detail}")


def printable(text: str) -> str:
    """Keys and names come from users, and must not steer a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def type_name(cls: type) -> str:
    module = getattr(cls, "__module__", None)
    name = cls.__qualname__
    return name if module in (None, "builtins") or name.startswith(f"{module}.") else f"{module}.{name}"
