"""Makes a stream's bytes independent of which equal strings happen to be one object.

Pickle writes a string once per object, and Python interns names as it sees fit. A class that was
loaded would otherwise not dump to the bytes that it was loaded from.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cloudpickle_jx._core.dump import Dump


class Names(dict[Any, Any]):
    """For one dump: `names[text]` is one object for all equal texts, and none that the graph holds."""

    def __missing__(self, text: Any) -> Any:
        copy = self[text] = (text + ".")[:-1]
        return copy

    def of(self, value: Any) -> Any:
        return self[value] if type(value) is str else value

    def keyed(self, mapping: Mapping[Any, Any]) -> dict[Any, Any]:
        return {self[key] if type(key) is str else key: value for key, value in mapping.items()}


def names_of(dump: Dump) -> Names:
    return dump.state(Names)
