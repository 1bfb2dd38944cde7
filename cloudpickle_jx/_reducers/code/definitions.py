"""Cuts a `def` or `lambda` out of a text. It reads tokens from there on, and never parses the whole file."""

from __future__ import annotations

import ast
import contextlib
import inspect
import itertools
import re
import tokenize
from collections.abc import Iterator
from types import CodeType
from typing import Any

from cloudpickle_jx._core.parsing import parse
from cloudpickle_jx._reducers.code.essence import parameters_of

_START = re.compile(r"\b(?P<def>(?:async\s+)?def\s+(?P<name>\w+))|\blambda\b")
#: How many namesakes are tried, for a file that has had lines added or removed. And how many ends of each.
_MOST_TRIED = 32
_AFTER_LAMBDA = {",", ";", ":", ")", "]", "}", "!", "=", "for", "async"}
_BETWEEN_STATEMENTS = (tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT)

_Tokens = Iterator[tokenize.TokenInfo]
_Place = tuple[int, int]


def texts_for(code: CodeType, lines: list[str], first: int) -> Iterator[str]:
    """Texts that may be the code's, those nearest to the line of index `first` before the others.

    Each is a bare signature, and the body as written but without comments. Lines keep their places.
    `ast.unparse` would lose those, and may choose syntax that an older Python lacks.
    """
    is_decorated = 0 <= first < len(lines) and lines[first].lstrip().startswith("@")
    for index, start in itertools.islice(_starts(code.co_name, lines, first), _MOST_TRIED):
        # A lambda stands in brackets, which let it span lines.
        head = ("" if start["def"] else "(") + lines[index][start.end() :]
        taken: list[str] = []
        tokens = _tokens(itertools.chain([head], itertools.islice(lines, index + 1, None)), taken)
        with contextlib.suppress(SyntaxError, tokenize.TokenError):
            row, column = _end_of_signature(tokens, depth=0 if start["def"] else -1)
            signature = _bare_signature(code) + "\n" * (max(index - first, 0) * is_decorated + row - 1)
            ends = [_end_of_def(tokens, start.start())] if start["def"] else _ends_of_lambda(tokens)
            for end_row, end_column in itertools.islice(ends, _MOST_TRIED):
                body = "".join([*taken[row - 1 : end_row - 1], taken[end_row - 1][:end_column]])
                body = body[column:].rstrip()
                yield f"{start['def']}({signature}){body}" if start["def"] else f"(lambda {signature}{body})"


def _starts(name: str, lines: list[str], first: int) -> Iterator[tuple[int, re.Match[str]]]:
    """Any definition on the code's own line, and then its namesakes on lines ever further away."""
    word = name.strip("<>")
    for distance in range(max(first + 1, len(lines) - first)):
        for index in dict.fromkeys((first + distance, first - distance)):
            if 0 <= index < len(lines) and (index == first or word in lines[index]):
                starts = _START.finditer(lines[index])
                yield from (
                    (index, at) for at in starts if index == first or (at["name"] or "lambda") == word
                )


def _tokens(lines: Iterator[str], taken: list[str]) -> _Tokens:
    """Adds each line that it reads to `taken`, without its comment."""

    def read() -> str:
        line = next(lines, "")
        taken.append(line and line.removesuffix("\n") + "\n")
        return taken[-1]

    for token in tokenize.generate_tokens(read):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            taken[row - 1] = taken[row - 1][:column].rstrip() + "\n"
        yield token


def _nesting(token: tokenize.TokenInfo) -> int:
    return (token.string in "([{") - (token.string in ")]}") if token.type == tokenize.OP else 0


def _end_of_signature(tokens: _Tokens, depth: int) -> _Place:
    """The place of the colon before the body. A lambda that is a default value has a colon of its own."""
    lambdas = 0
    for token in tokens:
        depth += _nesting(token)
        if depth == 0:
            lambdas += (token.string == "lambda") - (token.string == ":")
            if lambdas < 0:
                return token.start
    raise SyntaxError("a signature has no end")


def _end_of_def(tokens: _Tokens, indent: int) -> _Place:
    end, starts_statement = (1, 0), False
    # The tokenizer has not seen the blocks around the function, and fails where the text returns to one.
    with contextlib.suppress(IndentationError):
        for token in tokens:
            if token.type == tokenize.NEWLINE:
                end, starts_statement = token.start, True
            elif starts_statement and token.type not in _BETWEEN_STATEMENTS:
                if token.start[1] <= indent:
                    break
                starts_statement = False
    return end


def _ends_of_lambda(tokens: _Tokens) -> Iterator[_Place]:
    """Every place where it may end. Whether a line's end does depends on brackets that stand before it."""
    depth = 0
    for token in tokens:
        if depth == 0 and (token.string in _AFTER_LAMBDA or token.type == tokenize.NL):
            yield token.start
        if (depth := depth + _nesting(token)) < 0:
            return


def _bare_signature(code: CodeType) -> str:
    """Defaults and annotations are no part of the code, and are pickled as values."""
    names = list(parameters_of(code))
    if code.co_flags & inspect.CO_VARKEYWORDS:
        names[-1] = f"**{names[-1]}"
    if code.co_flags & inspect.CO_VARARGS:
        names.insert(code.co_argcount, "*" + names.pop(code.co_argcount + code.co_kwonlyargcount))
    elif code.co_kwonlyargcount:
        names.insert(code.co_argcount, "*")
    if code.co_posonlyargcount:
        names.insert(code.co_posonlyargcount, "/")
    return ", ".join(names)


def as_optimized(text: str, level: int, captured: set[str]) -> str:
    """Without what `python -O` leaves out of the bytecode: assertions, and with `-OO` docstrings too.

    An assertion keeps the `captured` variables that it names, since those shape the closure even so.
    """
    replacements: list[tuple[Any, str]] = []
    for node in ast.walk(parse(text)):
        if isinstance(node, ast.Assert):
            names = captured.intersection(each.id for each in ast.walk(node) if isinstance(each, ast.Name))
            replacements.append((node, f"assert ({', '.join(sorted(names))}"))
        elif level > 1 and isinstance(node, ast.Expr) and type(getattr(node.value, "value", None)) is str:
            replacements.append((node, "(0"))
    # The parser counts columns in bytes.
    lines = text.encode().split(b"\n")
    for old, opening in sorted(replacements, key=lambda each: (-each[0].lineno, -each[0].col_offset)):
        first, last = old.lineno - 1, old.end_lineno - 1
        bracketed = opening.encode() + b"\n" * (last - first) + b")"
        joined = lines[first][: old.col_offset] + bracketed + lines[last][old.end_col_offset :]
        lines[first : last + 1] = joined.split(b"\n")
    return b"\n".join(lines).decode()
