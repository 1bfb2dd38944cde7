"""Makes a stream's bytes independent of which equal strings happen to be one object.

Pickle writes a string once per object, and Python interns names as it sees fit. A class that was
loaded would otherwise not dump to the bytes that it was loaded from.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cloudpickle_jx._core.standins import call


class Names(dict[Any, Any]):
    """`names[text]` is one object for all equal texts, and none that the graph holds."""

    def __missing__(self, text: Any) -> Any:
        # Other ways to copy return Python's shared object for a single character.
        return self.setdefault(text, "".join([text, ""]))

    def of(self, value: Any) -> Any:
        return self[value] if type(value) is str else value

    def keyed(self, mapping: Mapping[Any, Any]) -> dict[Any, Any]:
        return {self[key] if type(key) is str else key: value for key, value in mapping.items()}

    def listed(self, collection: Any) -> Any:
        """For a collection of names that Python has made, such as `__annotations__` or `__match_args__`."""
        kind = type(collection)
        if kind is dict:
            return self.keyed(collection)
        if kind not in (tuple, set, frozenset) or not all(type(each) is str for each in collection):
            return collection
        if kind is tuple:
            return tuple(map(self.of, collection))
        return call(kind, [self[each] for each in sorted(collection)])
