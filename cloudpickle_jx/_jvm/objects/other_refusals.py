"""Refusals inside a pickler that is not ours, which tells us neither its root nor what it can write."""

from __future__ import annotations

import copy
import pickle
import traceback
from types import FunctionType
from typing import Any

from cloudpickle_jx import Pickler
from cloudpickle_jx.errors import RefusedError, refusal, without_type_error
from cloudpickle_jx.extend import StandIn, path_to


def with_whole_path(error: RefusedError, memoized: list[Any], callback: Any = None) -> RefusedError:
    """`error` knows the way from the Java object that Python holds. This adds the way to that one.

    The pickler has memoized each list, dict and instance that it is inside, the outermost first. Our
    own pickler goes over those, meets the same refusal, and gives its path. It would not refuse a
    `callback` by itself, so it is told to.
    """

    class Retracing(Pickler):
        def reducer_override(self, obj: Any) -> Any:
            if obj is callback:
                raise refusal(error.culprit, error.reason)
            return super().reducer_override(obj)

    try:
        Retracing.chunks_of([each for each in memoized if not _is_plumbing(each)])
    except Exception as found:
        if isinstance(found, RefusedError) and error.culprit and found.culprit == error.culprit:
            error = refusal(error.culprit, error.reason, error.way_out, "obj" + found.path.partition("]")[2])
    return without_type_error(error)


def with_deepcopy_path(error: RefusedError, obj: Any, memo: dict[Any, Any]) -> RefusedError:
    """The same for `deepcopy`, which has come to the Java object `obj`.

    Its memo holds copies alone, so the object that it was called with is taken from its outermost frame.
    """
    root = obj
    for frame, _ in traceback.walk_stack(None):
        if frame.f_code is copy.deepcopy.__code__ and frame.f_locals.get("memo") is memo:
            root = frame.f_locals["x"]
    path = None if root is obj or getattr(error, "has_whole_path", False) else path_to(obj, root)
    if path is not None:
        error = refusal(error.culprit, error.reason, error.way_out, path + error.path.removeprefix("obj"))
        # A Python callback lies between two Java objects, and the error passes the outer one too.
        vars(error)["has_whole_path"] = True
    return error


def _is_plumbing(obj: Any) -> bool:
    first = obj[0] if type(obj) is list and obj else obj
    return type(obj) is tuple or issubclass(type(first), StandIn)


def has_no_name(callback: Any) -> bool:
    """Whether it is a function that stock pickle cannot write, such as a lambda."""
    if type(callback) is not FunctionType:
        return False
    try:
        pickle.dumps(callback)
    except (pickle.PicklingError, AttributeError):
        return True
    return False


def needs_a_name(pickler: Any, function: FunctionType) -> bool:
    """Whether this pickler would do with the function as stock pickle does."""
    stock = pickle._Pickler.save_global  # type: ignore[attr-defined]
    return (
        pickler is not None
        and not hasattr(pickler, "reducer_override")
        and getattr(pickler, "dispatch", {}).get(FunctionType, stock) is stock
        and not (hasattr(pickler, "persistent_id") and pickler.persistent_id(function) is not None)
    )


def nameless(function: FunctionType, path: str) -> RefusedError:
    return refusal(
        f"function {function.__qualname__}",
        "Java holds it as a callback, and this pickler writes only functions that can be imported",
        "Define it at the top level of a module, or dump with cloudpickle_jx",
        path,
    )
