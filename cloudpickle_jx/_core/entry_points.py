"""What other installed packages offer to this one."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from importlib.machinery import PathFinder
from typing import Any


def entry_points(group: str) -> list[Any]:
    """In the order of sys.path."""
    finders = [each for each in sys.meta_path if each is not PathFinder]
    if not any(hasattr(each, "find_distributions") for each in finders) and not any(
        map(functools.partial(_may_offer, group.encode()), sys.path)
    ):
        return []
    from importlib.metadata import distributions

    points = []
    for distribution in distributions():
        # One package's damaged metadata must not stop every dump.
        with contextlib.suppress(Exception):
            points += [point for point in distribution.entry_points if point.group == group]
    return points


def _may_offer(group: bytes, folder: str) -> bool:
    """A quick look first, since importlib.metadata takes longer to import than all of cloudpickle."""
    try:
        names = os.listdir(folder or ".")
    except OSError:
        return os.path.isfile(folder)  # A zip archive.
    for name in names:
        if name.lower().endswith((".dist-info", "egg-info")):
            with (
                contextlib.suppress(OSError),
                open(f"{folder or '.'}/{name}/entry_points.txt", "rb", 0) as file,
            ):
                if group in file.read():
                    return True
    return False
