"""Tools for testing that objects survive a copy. `graphs` and `check_backend` need the `testing` extra."""

from __future__ import annotations

from cloudpickle_jx._core.exports import claim as _claim
from cloudpickle_jx._testing.comparison import Diff, Difference, diff
from cloudpickle_jx._testing.contract import check_backend
from cloudpickle_jx._testing.graphs import graphs
from cloudpickle_jx._testing.replay import assert_replays

__all__ = ["Diff", "Difference", "assert_replays", "check_backend", "diff", "graphs"]

_claim(__name__, [globals()[name] for name in __all__])
