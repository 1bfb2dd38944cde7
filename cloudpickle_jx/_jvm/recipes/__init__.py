"""Recipes name the objects that a Java library's factory keeps, where no general rule can see them.

To add a library, write a module with a list named RECIPES, and name the module in `_LIBRARIES`.
"""

from __future__ import annotations

from cloudpickle_jx._jvm.recipes import kotlin, orekit, slf4j

_LIBRARIES = (orekit, slf4j)
#: The classes that are treated as `copy_by_fields` would, since their hooks do harm.
BY_FIELDS = kotlin.BY_FIELDS


def as_text() -> str:
    """All recipes, as the helper's Recipe class reads them."""
    return "\n".join("\t".join(map(str, recipe)) for library in _LIBRARIES for recipe in library.RECIPES)
