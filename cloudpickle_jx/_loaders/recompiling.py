"""Compiles a function from its source, for a Python that cannot run the stream's bytecode."""

from __future__ import annotations
import __future__

import ast
import functools
import inspect
import linecache
import pickle
import sys
import weakref
from types import CodeType
from typing import Any, NamedTuple

from cloudpickle_jx._core.parsing import FILENAME, parse, without_compiler_warnings

#: An attribute of linecache, where a stream can reach it with the standard library alone. See `attach`.
SOURCES_ATTRIBUTE = "_sources_by_id_of_code"

_SCOPE, _FUNCTION = "__enclosing_scope__", "<function>"
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class Source(NamedTuple):
    """One `def` or `lambda`, and what the compiler took from its surroundings. Streams hold it as a tuple."""

    #: Without decorators, defaults, annotations or comments.
    text: str
    first_line: int
    qualname: str
    #: The innermost class around it, by which private names are mangled; "" if there is none.
    class_name: str
    #: Format version 2 lists imported names here, which change the bytecode but not what it does.
    unused: str
    #: The level of `python -O`, which decides whether asserts run.
    optimize: int


def attach(code: CodeType, source: Source) -> None:
    """Keeps the source for as long as the code lives, so that the next dump has it too.

    A code object takes no attributes, hence the table. No Python code may run as the code dies: a load
    replaces the methods of a class that it has met before, and up to 3.12 Python frees the old method
    before it clears its caches. Another thread that ran just then would call freed memory.
    """
    sources = vars(linecache).setdefault(SOURCES_ATTRIBUTE, {})
    sources[id(code)] = weakref.ref(code, functools.partial(sources.pop, id(code))), tuple(source)


def attached_to(code: CodeType) -> Source | None:
    """The source of this code, or of a function that it is nested in."""
    entry = vars(linecache).get(SOURCES_ATTRIBUTE, {}).get(id(code))
    return None if entry is None else Source(*entry[1])


def compile_function(source: Source, name: str, freevars: tuple[str, ...], flags: int) -> CodeType:
    """Compiles the source inside a made-up function that binds its free variables. Nothing is run."""
    scope = f"def {_SCOPE}({', '.join(freevars)}): pass"
    module = parse(f"class {source.class_name}:\n {scope}" if source.class_name else scope)
    definition: Any = parse(source.text).body[0]
    ast.increment_lineno(definition, source.first_line - 1)
    if not isinstance(definition, ast.Expr):
        _keep_outer_names(definition, freevars)
    outer: Any = module.body[-1]
    (outer.body[0] if source.class_name else outer).body = [definition]
    with without_compiler_warnings():
        code = compile(
            module, FILENAME, "exec", flags & _LAZY_ANNOTATIONS, dont_inherit=True, optimize=source.optimize
        )
    for _ in range(3 if source.class_name else 2):
        code = next(each for each in code.co_consts if isinstance(each, CodeType))
    made_up = f"{source.class_name}.{_SCOPE}.<locals>.{code.co_name}".lstrip(".")
    # types.coroutine sets this flag after compilation.
    return _requalified(code, made_up, source.qualname).replace(
        co_name=name, co_flags=code.co_flags | flags & inspect.CO_ITERABLE_COROUTINE
    )


def _keep_outer_names(definition: Any, freevars: tuple[str, ...]) -> None:
    # Under its own name, a recursive function would find itself in the made-up scope and not in its globals.
    definition.name = _FUNCTION
    if freevars:
        # Whether a name that stands only in an annotation is a free variable depends on the version.
        declaration = ast.copy_location(ast.Nonlocal(list(freevars)), definition)
        definition.body.insert(ast.get_docstring(definition, clean=False) is not None, declaration)


def _requalified(code: CodeType, old: str, new: str) -> CodeType:
    def renamed(value: Any) -> Any:
        if isinstance(value, CodeType):
            return _requalified(value, old, new)
        return new + value[len(old) :] if isinstance(value, str) and value.startswith(old) else value

    changes = {"co_consts": tuple(map(renamed, code.co_consts))}
    if sys.version_info >= (3, 11):
        changes["co_qualname"] = renamed(code.co_qualname)
    return code.replace(**changes)  # type: ignore[arg-type]


def cannot_load(qualname: str, python: str, reason: str) -> pickle.UnpicklingError:
    running = "{}.{}".format(*sys.version_info)
    return pickle.UnpicklingError(
        f"cannot load function {qualname}, pickled by Python {python}, on Python {running}: {reason}. "
        f"Load it with Python {python}"
    )


def recompile(
    python: str,
    qualname: str,
    name: str,
    freevars: tuple[str, ...],
    flags: int,
    source: tuple[Any, ...] | str,
) -> CodeType:
    """`source` is the fields of a `Source`, or else the reason why the stream has none."""
    if isinstance(source, str):
        raise cannot_load(qualname, python, f"their bytecode differs, and {source}")
    parts = Source(*source)
    try:
        code = compile_function(parts, name, freevars, flags)
    except SyntaxError as error:
        raise cannot_load(qualname, python, f"its source does not compile here ({error.msg})") from error
    if code.co_freevars != freevars:
        raise cannot_load(qualname, python, "its source compiles to another closure here")
    pending = [code]
    while pending:
        attach(each := pending.pop(), parts)
        pending += (inner for inner in each.co_consts if isinstance(inner, CodeType))
    return code


def failing_code(python: str, qualname: str, freevars: tuple[str, ...]) -> CodeType:
    """For a generated method, until its class is filled and redirects it."""
    message = str(cannot_load(qualname, python, "this version does not generate such a method"))
    text = f"def method(*arguments, **keywords): raise RuntimeError({message!r})"
    return _with_source(Source(text, 1, "method", "", "", 0), freevars)


def redirect(function: Any, target: Any) -> None:
    """Makes `function` call `target`, for whoever holds it. Its closure is fixed, but its code is not."""
    text = "def method(*arguments, __target__, **keywords): return __target__(*arguments, **keywords)"
    function.__code__ = _with_source(Source(text, 1, "method", "", "", 0), function.__code__.co_freevars)
    function.__defaults__, function.__kwdefaults__ = None, {"__target__": target}
    function.__wrapped__ = target


def _with_source(source: Source, freevars: tuple[str, ...]) -> CodeType:
    code = compile_function(source, source.qualname, freevars, 0)
    attach(code, source)
    return code
