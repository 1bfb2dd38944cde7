"""An SLF4J logger leads to the files and consoles of its process, so it goes by name."""

from __future__ import annotations

from cloudpickle_jx._jvm.recipes.recipe import Recipe

RECIPES = [Recipe("org.slf4j.Logger", "org.slf4j.LoggerFactory.getLogger(getName)")]
