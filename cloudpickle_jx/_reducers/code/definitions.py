"""Finds the `def`s and `lambda`s in a text, and cuts one out of it."""

from __future__ import annotations

import ast
import dis
import io
import re
import tokenize
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

from cloudpickle_jx._core.parsing import parse

_DEFS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SCOPE = re.compile(r"class\s+(?P<class>\w+)|(?:async\s+)?def\s+(?P<def>\w+)")


class Definition(NamedTuple):
    """It holds no syntax tree, since those of a long file take many megabytes."""

    name: str
    #: What stands before the parameters: "def", "async def" or "lambda".
    keyword: str
    signature: str
    #: Its first line and column, and its last, without decorators.
    span: tuple[int, int, int, int]
    #: As in `co_firstlineno`, which counts decorators.
    first_line: int
    #: The functions and classes around it, outermost first, as they stand in a qualified name.
    path: tuple[str, ...]
    class_name: str


class Definitions:
    """Those of one file, notebook cell or function."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self.by_name: dict[str, list[Definition]] = {}
        self.by_line: dict[int, list[Definition]] = {}
        #: The names that the text imports outside any function or class.
        self.imported: set[str] = set()
        try:
            pending: list[Any] = [(parse(text), (), "")]
        except (SyntaxError, ValueError, RecursionError):
            return  # Not Python, or caught in the middle of an edit.
        while pending:
            node, path, class_name = pending.pop()
            inside = path, class_name
            if isinstance(node, ast.alias) and not path:
                self.imported.add((node.asname or node.name).partition(".")[0])
            elif isinstance(node, ast.ClassDef):
                inside = (*path, node.name), node.name
            elif isinstance(node, (*_DEFS, ast.Lambda)):
                name = getattr(node, "name", "<lambda>")
                first_line = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
                keyword = {ast.Lambda: "lambda", ast.FunctionDef: "def"}.get(type(node), "async def")
                signature = _bare_signature(node.args)
                definition = Definition(name, keyword, signature, _span(node), first_line, path, class_name)
                self.by_name.setdefault(name, []).append(definition)
                self.by_line.setdefault(first_line, []).append(definition)
                inside = (*path, f"{name}.<locals>"), class_name
            # Decorators, defaults and bases are evaluated outside the scope that they belong to.
            body = getattr(node, "body", [])
            in_body = set(body) if isinstance(body, list) else {body}
            for child in ast.iter_child_nodes(node):
                pending.append((child, *(inside if child in in_body else (path, class_name))))

    def text_of(self, definition: Definition) -> str:
        """Its bare signature, and its body as written but without comments. Lines keep their places.

        `ast.unparse` would lose the lines, and may choose syntax that an older Python lacks.
        """
        line, column, end_line, end_column = definition.span
        lines = self._lines[line - 1 : end_line]
        # The parser counts columns in bytes.
        lines[-1] = lines[-1].encode()[:end_column].decode()
        lines[0] = lines[0].encode()[column:].decode()
        is_lambda = definition.keyword == "lambda"
        if is_lambda:
            # Its own keyword goes, and brackets let it span lines.
            lines[0] = "(" + lines[0].removeprefix("lambda")
            lines[-1] += ")"
        tokens = list(tokenize.generate_tokens(io.StringIO("\n".join(lines) + "\n").readline))
        for token in tokens:
            if token.type == tokenize.COMMENT:
                row, column = token.start
                lines[row - 1] = lines[row - 1][:column].rstrip()
        row, column = _end_of_signature(tokens, depth=-is_lambda)
        body = "\n".join([lines[row - 1][column:], *lines[row:]])
        signature = definition.signature + "\n" * (line - definition.first_line + row - 1)
        if is_lambda:
            return f"(lambda {signature}{body}"
        return f"{definition.keyword} {definition.name}({signature}){body}"


def excerpts(lines: list[str], code: CodeType) -> Iterator[tuple[str, int]]:
    """Ever longer parts of a file that may hold the code, each with the number of its first line.

    They are found by indentation, to save parsing all of the file. Each stands under a bare header for
    every block around it.
    """
    last = max([code.co_firstlineno, *(line or 0 for _, line in dis.findlinestarts(code))])
    if code.co_firstlineno < 1 or last > len(lines):
        return
    starts = [code.co_firstlineno - 1]
    for index in reversed(range(starts[0])):
        if not _indent(lines[starts[-1]]):
            break
        if _starts_statement(lines[index]) and _indent(lines[index]) < _indent(lines[starts[-1]]):
            starts.append(index)
    for position, start in enumerate(starts):
        depth = _indent(lines[start])
        while last < len(lines) and not (_starts_statement(lines[last]) and _indent(lines[last]) <= depth):
            last += 1
        headers = [_bare_header(lines[index]) for index in reversed(starts[position + 1 :])]
        yield "".join([*headers, *lines[start:last]]), start + 1 - len(headers)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _starts_statement(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#", ")", "]", "}")


def _bare_header(line: str) -> str:
    scope = _SCOPE.match(line.lstrip())
    header = (
        "if 1" if scope is None else f"class {scope['class']}" if scope["class"] else f"def {scope['def']}()"
    )
    return f"{line[: _indent(line)]}{header}:\n"


def as_optimized(text: str, level: int, captured: set[str]) -> str:
    """Without what `python -O` leaves out of the bytecode: assertions, and with `-OO` docstrings too.

    An assertion keeps the `captured` variables that it names, since those shape the closure even so.
    """
    replacements = []
    for node in ast.walk(parse(text)):
        if isinstance(node, ast.Assert):
            names = captured.intersection(each.id for each in ast.walk(node) if isinstance(each, ast.Name))
            replacements.append((_span(node), f"assert ({', '.join(sorted(names))}"))
        elif level > 1 and isinstance(node, ast.Expr) and type(getattr(node.value, "value", None)) is str:
            replacements.append((_span(node), "(0"))
    lines = text.encode().split(b"\n")
    for (line, column, end_line, end_column), opening in sorted(replacements, reverse=True):
        bracketed = opening.encode() + b"\n" * (end_line - line) + b")"
        joined = lines[line - 1][:column] + bracketed + lines[end_line - 1][end_column:]
        lines[line - 1 : end_line] = joined.split(b"\n")
    return b"\n".join(lines).decode()


def _span(node: Any) -> tuple[int, int, int, int]:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def _end_of_signature(tokens: list[tokenize.TokenInfo], depth: int) -> tuple[int, int]:
    """The place of the colon before the body. A lambda that is a default value has a colon of its own."""
    lambdas = 0
    for token in tokens:
        if token.type == tokenize.OP:
            depth += (token.string in "([{") - (token.string in ")]}")
        if depth == 0 and token.string == "lambda":
            lambdas += 1
        elif depth == 0 and token.string == ":":
            if not lambdas:
                return token.start
            lambdas -= 1
    raise SyntaxError("a signature has no end")


def _bare_signature(arguments: ast.arguments) -> str:
    """Defaults and annotations are no part of the code, and are pickled as values."""
    names = [each.arg for each in arguments.posonlyargs] + ["/"] * bool(arguments.posonlyargs)
    names += (each.arg for each in arguments.args)
    if arguments.vararg or arguments.kwonlyargs:
        names.append(f"*{arguments.vararg.arg}" if arguments.vararg else "*")
    names += (each.arg for each in arguments.kwonlyargs)
    if arguments.kwarg:
        names.append(f"**{arguments.kwarg.arg}")
    return ", ".join(names)
