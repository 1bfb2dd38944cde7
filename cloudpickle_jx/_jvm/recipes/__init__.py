"""Recipes name the objects that a Java library's factory keeps, where no general rule can see them.

To add a library, write a module with a list named RECIPES, and name the module in `_LIBRARIES`. If a
program sets the library up in a way that its workers need, give the module a function `for_worker` too.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx._jvm.recipes import jdk, kotlin, log4j, orekit, slf4j

_LIBRARIES = (jdk, log4j, orekit, slf4j)
#: The classes that are treated as `copy_by_fields` would, since their hooks do harm.
BY_FIELDS = kotlin.BY_FIELDS


def as_text() -> str:
    """All recipes, as the helper's Recipe class reads them."""
    return "\n".join("\t".join(map(str, recipe)) for library in _LIBRARIES for recipe in library.RECIPES)


def for_worker(java: Any) -> Iterator[tuple[str, Callable[[], None]]]:
    """Calls that repeat in a worker how these libraries are set up here, each with a name for messages."""
    for library in _LIBRARIES:
        if hasattr(library, "for_worker"):
            yield from library.for_worker(java)
