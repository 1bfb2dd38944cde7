"""Finds the source of a code object. A text counts only if it compiles to that very code."""

from __future__ import annotations

import contextlib
import io
import linecache
import os
import sys
import weakref
from collections.abc import Iterator
from types import CodeType
from typing import Any

from cloudpickle_jx._core.parsing import FILENAME
from cloudpickle_jx._loaders.recompiling import Source, attached_to, compile_function
from cloudpickle_jx._reducers.code.definitions import as_optimized, texts_for
from cloudpickle_jx._reducers.code.essence import essence_of

# Code objects are equal whatever their file names, so this also answers for a copy.
_sent: dict[weakref.ref[CodeType], weakref.ref[CodeType]] = {}


def note_sent(code: CodeType) -> None:
    """A worker may send this code back, with neither source nor file name, to be stored here."""
    _sent.setdefault(weakref.ref(code, _sent.pop), weakref.ref(code))


def source_of(code: CodeType, qualname: str, namespace: dict[str, Any]) -> Source | None:
    """`qualname` and `namespace` are the name and the globals of a function that has this code."""
    # Before 3.11 only the function has a qualified name, which a decorator may have replaced.
    qualname = getattr(code, "co_qualname", qualname if qualname.endswith(code.co_name) else code.co_name)
    sent = _sent.get(weakref.ref(code))
    original = (sent and sent()) or code
    loaded = attached_to(code) or attached_to(original)
    if loaded is not None and (loaded.first_line, loaded.qualname) == (code.co_firstlineno, qualname):
        return loaded
    essence, class_name = essence_of(code), _class_in(qualname)
    for lines, first_line, optimize in _texts_around(code, original.co_filename, loaded, namespace):
        for text in texts_for(code, lines, code.co_firstlineno - first_line):
            with contextlib.suppress(SyntaxError, ValueError, RecursionError):
                kept = as_optimized(text, optimize, _captured_in(code)) if optimize else text
                source = Source(kept, code.co_firstlineno, qualname, class_name, "", optimize)
                compiled = compile_function(source, code.co_name, code.co_freevars, code.co_flags)
                if essence_of(compiled) == essence:
                    return source
    return None


def _texts_around(
    code: CodeType, file: str, loaded: Source | None, namespace: dict[str, Any]
) -> Iterator[tuple[list[str], int, int]]:
    """The lines of each text that may hold the code, the number of the first, and its level of `-O`."""
    if loaded is not None:
        yield io.StringIO(loaded.text).readlines(), loaded.first_line, loaded.optimize
    if file == FILENAME:  # The code has been loaded, and only its globals tell of its file.
        file = str(namespace.get("__file__"))
    if os.path.exists(file) and not os.path.isfile(file):
        return  # Reading a pipe or a terminal may never end.
    # linecache has notebook cells and zipped modules too, and may have a file as it was before an edit.
    yield (cached := linecache.getlines(file, namespace)), 1, sys.flags.optimize
    linecache.checkcache(file)
    if (current := linecache.getlines(file, namespace)) != cached:
        yield current, 1, sys.flags.optimize
    if hasattr(linecache, "_getlines_from_code"):  # The interactive prompt's, from 3.13 on.
        yield linecache._getlines_from_code(code), 1, sys.flags.optimize


def _class_in(qualname: str) -> str:
    """The innermost class around a function. In a qualified name, `<locals>` follows each function."""
    parts = qualname.split(".")
    classes = [part for part, after in zip(parts, parts[1:]) if part.isidentifier() and after != "<locals>"]
    return classes[-1] if classes else ""


def _captured_in(code: CodeType) -> set[str]:
    inner = (_captured_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return {*code.co_freevars, *code.co_cellvars}.union(*inner)
