"""Finds the source of a code object. A text counts only if it compiles to that very code."""

from __future__ import annotations

import functools
import linecache
import os
import sys
import tokenize
import weakref
from collections.abc import Iterator
from types import CodeType
from typing import Any

from cloudpickle_jx._core.parsing import FILENAME
from cloudpickle_jx._loaders.recompiling import Source, attached_to, compile_function
from cloudpickle_jx._reducers.code.cache import CodeCache
from cloudpickle_jx._reducers.code.definitions import Definitions, as_optimized, excerpts
from cloudpickle_jx._reducers.code.essence import essence_of
from cloudpickle_jx._reducers.code.reach import reach_of

#: How many namesakes on other lines are tried, for a file that has had lines added or removed.
_NAMESAKES = 16

_definitions_in = functools.lru_cache(maxsize=8)(Definitions)
# Code objects are equal whatever their file names, so these also answer for a copy.
_found: CodeCache[Source] = CodeCache()
_sent: CodeCache[weakref.ref[CodeType]] = CodeCache()


def note_sent(code: CodeType) -> None:
    """A worker may send this code back, with neither source nor file name, to be stored here."""
    if _sent.get(code) is None:
        _sent[code] = weakref.ref(code)


def source_of(code: CodeType, namespace: dict[str, Any]) -> Source | None:
    """`namespace` is the globals of a function that has this code."""
    source = _found.get(code)
    if source is not None and source.qualname == getattr(code, "co_qualname", source.qualname):
        return source
    sent = _sent.get(code)
    original = (sent and sent()) or code
    enclosing = attached_to(code) or attached_to(original)
    # What `exec` has compiled from a string, such as a dataclass's methods, is not in its module's file.
    is_from_string = original.co_filename.startswith("<") and original.co_filename != FILENAME
    module_file = None if is_from_string else namespace.get("__file__")
    files = code.co_filename, original.co_filename, module_file
    essence = essence_of(code)
    for source in _candidates(code, enclosing, files, namespace):
        try:
            compiled = compile_function(source, code.co_name, code.co_freevars, code.co_flags)
        except (SyntaxError, RecursionError):
            continue
        if essence_of(compiled) == essence:
            _found[code] = source
            return source
    return None


def _candidates(
    code: CodeType, enclosing: Source | None, files: tuple[Any, ...], namespace: dict[str, Any]
) -> Iterator[Source]:
    if enclosing is not None:
        if enclosing.first_line == code.co_firstlineno and enclosing.qualname.endswith(code.co_name):
            yield enclosing
        yield from _within(enclosing, code)
    for file in dict.fromkeys(each for each in files if isinstance(each, str)):
        for lines in _versions_of(file, code, namespace):
            for text, first_line in excerpts(lines, code):
                yield from _within(Source(text, first_line, "", "", "", sys.flags.optimize), code)
            yield from _within(Source("".join(lines), 1, "", "", "", sys.flags.optimize), code)


def _versions_of(file: str, code: CodeType, namespace: dict[str, Any]) -> Iterator[list[str]]:
    """linecache has notebook cells and zipped modules too, and may have a file as it was before an edit."""
    if os.path.exists(file) and not os.path.isfile(file):
        return  # Reading a pipe or a terminal may never end.
    cached = linecache.getlines(file, namespace)
    yield cached
    linecache.checkcache(file)
    if (current := linecache.getlines(file, namespace)) != cached:
        yield current
    if hasattr(linecache, "_getlines_from_code"):
        yield linecache._getlines_from_code(code)  # The interactive prompt's, from 3.13 on.


def _within(whole: Source, code: CodeType) -> Iterator[Source]:
    """The definitions in a text that may be this code's, likeliest first."""
    if not whole.text:
        return
    definitions = _definitions_in(whole.text)
    line = code.co_firstlineno - whole.first_line + 1
    for definition in _near(definitions, code.co_name, line):
        try:
            text = definitions.text_of(definition)
            if whole.optimize:
                text = as_optimized(text, whole.optimize, _captured_in(code))
        except (SyntaxError, ValueError, IndexError, tokenize.TokenError):
            continue  # Before 3.12, the parser misplaces what stands inside an f-string.
        path = definition.path
        if whole.qualname and path:
            path = (f"{whole.qualname}.<locals>", *path[1:])
        qualname = getattr(code, "co_qualname", ".".join([*path, definition.name]))
        imported = sorted(
            {*definitions.imported, *whole.imported.split()}.intersection(reach_of(code).globals)
        )
        class_name = definition.class_name or whole.class_name
        source = Source(text, code.co_firstlineno, qualname, class_name, " ".join(imported), whole.optimize)
        yield source
        if imported:
            # A notebook compiles each statement by itself, blind to the imports before it.
            yield source._replace(imported="")


def _captured_in(code: CodeType) -> set[str]:
    inner = (_captured_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return {*code.co_freevars, *code.co_cellvars}.union(*inner)


def _near(definitions: Definitions, name: str, line: int) -> Iterator[Any]:
    yield from definitions.by_line.get(line, ())
    namesakes = [each for each in definitions.by_name.get(name, ()) if each.first_line != line]
    yield from sorted(namesakes, key=lambda each: abs(each.first_line - line))[:_NAMESAKES]
