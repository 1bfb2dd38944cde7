"""Makes type parameters and aliases of the 3.12 syntax again."""

from __future__ import annotations

import pickle
import sys
from typing import Any

_STARS = {"TypeVar": "", "TypeVarTuple": "*", "ParamSpec": "**"}


def make_lazy_type(alias: str | None, module: str, shapes: Any, box: dict[str, Any]) -> Any:
    """An alias, or else one parameter. Only the syntax makes these lazy; they read from the box."""
    if sys.version_info < (3, 12):
        raise pickle.UnpicklingError("this stream holds type parameters that need Python 3.12 or later")
    written = []
    for kind, name, parts in shapes:
        text = _STARS[kind] + name
        if "bound" in parts:
            text += f": __box__['{name}.bound']"
        if "constraints" in parts:
            text += f": (*__box__['{name}.constraints'],)"
        if "default" in parts:
            text += f" = __box__['{name}.default']"
        written.append(text)
    brackets = f"[{', '.join(written)}]" if written else ""
    namespace = {"__name__": module, "__box__": box}
    exec(f"type {alias or '__holder__'}{brackets} = __box__['value']", namespace)
    return namespace[alias] if alias else namespace["__holder__"].__type_params__[0]  # type: ignore[attr-defined]
