"""Python objects by value, where we do better than cloudpickle."""

from __future__ import annotations

import functools
from types import BuiltinFunctionType, FunctionType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reducer
from cloudpickle_jx._reducers.functions import reduce_function


def reducer_for(dump: Dump, cls: type, registered: Reducer | None) -> Reducer | None:
    """Our reducer for this type, or the one that the user has registered, or None."""
    if cls is FunctionType:  # As in cloudpickle, no dispatch table has a say on functions.
        return functools.partial(reduce_function, dump)
    return registered if cls is BuiltinFunctionType else _rules().reducer_for(dump, cls, registered)


@functools.cache
def _rules() -> Any:
    """Many programs dump only functions and plain data, and never need these."""
    from cloudpickle_jx._reducers import rules

    return rules
