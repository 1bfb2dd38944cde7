"""Protocols 0 and 1 do not notice the state that a compiled class keeps outside an object's attributes.

They would write a database connection or a regex match as an empty object, which then fails to load or
to work. Protocol 2 has the check that they lack.
"""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.hooks import PICKLING_HOOKS, is_static_type
from cloudpickle_jx._core.standins import Reduction
from cloudpickle_jx._reducers.attributes import definer


def rule_for(cls: type) -> Any:
    """None if the class says how it is pickled, or has a static base, which these protocols do notice."""
    is_default = all(definer(cls, name) in (None, object) for name in PICKLING_HOOKS)
    return _check if is_default and not any(map(is_static_type, cls.__mro__[:-1])) else None


def _check(dump: Dump, obj: Any) -> Reduction:
    obj.__reduce_ex__(2)
    return NotImplemented
