"""Finds the `def`s and `lambda`s in a text, and cuts one out of it."""

from __future__ import annotations

import ast
import io
import tokenize
from typing import Any, NamedTuple

from cloudpickle_jx._core.parsing import parse

_DEFS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Definition(NamedTuple):
    node: Any
    name: str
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
                definition = Definition(node, name, first_line, path, class_name)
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
        node = definition.node
        lines = self._lines[node.lineno - 1 : node.end_lineno]
        # The parser counts columns in bytes.
        lines[-1] = lines[-1].encode()[: node.end_col_offset].decode()
        lines[0] = lines[0].encode()[node.col_offset :].decode()
        is_lambda = isinstance(node, ast.Lambda)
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
        signature = _bare_signature(node.args) + "\n" * (node.lineno - definition.first_line + row - 1)
        if is_lambda:
            return f"(lambda {signature}{body}"
        return f"{'async ' * isinstance(node, ast.AsyncFunctionDef)}def {node.name}({signature}){body}"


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
