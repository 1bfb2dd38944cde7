"""A copy of a Log4j logger would miss the levels and appenders that its context sets later."""

from __future__ import annotations

from cloudpickle_jx._jvm.recipes.recipe import Recipe

RECIPES = [
    Recipe("org.apache.logging.log4j.Logger", "org.apache.logging.log4j.LogManager.getLogger(getName)")
]
