"""What other installed packages offer to this one."""

from __future__ import annotations

import contextlib
from typing import Any


def entry_points(group: str) -> list[Any]:
    """In the order of sys.path. It reads the metadata of every package, which takes milliseconds."""
    # Imported here because it takes a third as long as all of this package.
    from importlib.metadata import distributions

    points = []
    for distribution in distributions():
        # One package's damaged metadata must not stop every dump.
        with contextlib.suppress(Exception):
            points += [point for point in distribution.entry_points if point.group == group]
    return points
