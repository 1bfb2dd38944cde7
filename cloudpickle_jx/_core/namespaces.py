"""Reads the namespaces that all threads share."""

from __future__ import annotations

from typing import Any


def own_attributes(holder: Any) -> dict[str, Any]:
    """Those of a class or a module, as a copy that is safe to loop over.

    Other threads add names without the program's doing: pickle gives a class `__slotnames__` with its
    first instance, and an import gives a package its submodule.
    """
    return vars(holder).copy()  # type: ignore[no-any-return]
