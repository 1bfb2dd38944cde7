"""What a recipe consists of."""

from __future__ import annotations

from typing import NamedTuple


class Recipe(NamedTuple):
    """An object travels as these calls if they return that very object. Otherwise it is copied.

    The stream holds the calls, so the loader needs no recipe.
    """

    #: The class or interface whose objects it is for, subtypes included.
    class_name: str
    #: A static method and what is called on its result, as in `a.Factory.get().find(key)`. Each
    #: argument is read from the object, through fields and methods: `getOwner.name`.
    calls: str
    #: Whether a copy travels too, to be used if the calls fail on loading.
    copies_on_failure: bool = False
