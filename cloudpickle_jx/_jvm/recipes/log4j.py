"""A Log4j logger leads to the files and consoles of its process, so it goes by name."""

from __future__ import annotations

from cloudpickle_jx._jvm.recipes.recipe import Recipe

RECIPES = [
    Recipe("org.apache.logging.log4j.Logger", "org.apache.logging.log4j.LogManager.getLogger(getName)")
]
