"""The JDK's default locale and time zone: settings that decide how numbers and dates are read and written."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx._jvm.recipes.recipe import Recipe

RECIPES: list[Recipe] = []


def for_worker(java: Any) -> Iterator[tuple[str, Callable[[], None]]]:
    """A worker has its parent's properties, so only what differs from those needs a call."""
    from jpype import JClass

    get_property, locale = JClass("java.lang.System").getProperty, JClass("java.util.Locale").getDefault()
    at_start = get_property("user.language"), get_property("user.country", "")
    if (locale.getLanguage(), locale.getCountry()) != at_start:
        yield "the default locale", functools.partial(JClass("java.util.Locale").setDefault, locale)
    zone = JClass("java.util.TimeZone").getDefault()
    if zone.getID() != get_property("user.timezone"):
        yield "the default time zone", functools.partial(JClass("java.util.TimeZone").setDefault, zone)
