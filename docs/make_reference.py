"""Writes reference.md from the docstrings of the public names. A test checks that the page is up to date."""

from __future__ import annotations

import importlib
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MODULES = ("cloudpickle_jx", "cloudpickle_jx.testing", "cloudpickle_jx.json", "cloudpickle_jx.extend")
PAGE = Path(__file__).with_name("reference.md")
#: An attribute has no docstring, so a comment like this one stands above it.
ATTRIBUTE = re.compile(r"((?:^ +#: .*\n)+) +(?:self\.)?([a-z]\w*)\b", re.MULTILINE)


def call_of(name: str, function: Any, is_method: bool = False) -> str:
    """Without annotations, whose text differs between versions of Python."""
    parameters = list(inspect.signature(function).parameters.values())[is_method:]
    return f"{name}{inspect.Signature([each.replace(annotation=each.empty) for each in parameters])}"


def source_of(cls: type) -> str:
    """`inspect.getsource` would look in the public module, which only exports the class."""
    for name, module in sorted(sys.modules.items()):
        if name.startswith("cloudpickle_jx.") and vars(module).get(cls.__name__) is cls:
            pattern = rf"^class {cls.__name__}\b.*?(?=^\S|\Z)"
            if found := re.search(pattern, inspect.getsource(module), re.MULTILINE | re.DOTALL):
                return found[0]
    return ""


def members_of(cls: type) -> Iterator[str]:
    for comment, name in ATTRIBUTE.findall(source_of(cls)):
        yield f"- `{name}`: {' '.join(comment.replace('#:', '').split())}"
    for name, member in vars(cls).items():
        function = getattr(member, "__func__", member)
        if not name.startswith("_") and inspect.isfunction(function) and function.__doc__:
            call = call_of(name, function, is_method=not isinstance(member, staticmethod))
            yield f"- `{call}`: {' '.join(function.__doc__.split())}"


def sections() -> Iterator[str]:
    yield "# Reference\n\n`python docs/make_reference.py` makes this page from the docstrings."
    seen: set[int] = set()
    for module in map(importlib.import_module, MODULES):
        yield f"## `{module.__name__}`\n\n{inspect.getdoc(module)}"
        others = []
        for name in sorted(module.__all__, key=str.lower):
            obj = getattr(module, name)
            if id(obj) in seen or not (inspect.isfunction(obj) or type(obj) is type):
                others.append(f"`{name}`")
                continue
            seen.add(id(obj))
            if not obj.__doc__:
                raise ValueError(f"{module.__name__}.{name} has no docstring")
            heading = name if isinstance(obj, type) else call_of(name, obj)
            yield f"### `{heading}`\n\n{inspect.cleandoc(obj.__doc__)}"
            if members := isinstance(obj, type) and "\n".join(members_of(obj)):
                yield members
        if others:
            yield f"Also in `{module.__name__}`: {', '.join(others)}."


if __name__ == "__main__":
    Path(sys.argv[1] if sys.argv[1:] else PAGE).write_text("\n\n".join(sections()) + "\n", encoding="utf-8")
