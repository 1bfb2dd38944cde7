"""Parses source on any thread, and leaves the program's warnings as they are."""

from __future__ import annotations

import ast
import contextlib
import gc
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterator
from typing import Any

#: What cloudpickle writes in place of a file name.
FILENAME = "<dynamic-code>"

_IGNORE_OUR_FILE = ("ignore", None, Warning, re.compile(FILENAME), 0)
# These releases keep one recursion counter for the syntax trees of all threads. A collection that runs
# Python code, as JPype's callback does, lets another thread in, and the parse ends in a SystemError.
_HAS_SHARED_COUNTER = (3, 11) <= sys.version_info < (3, 11, 8)
_lock = threading.RLock()
if _HAS_SHARED_COUNTER and hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


@contextlib.contextmanager
def without_compiler_warnings() -> Iterator[None]:
    """The user has seen them once already, and under `-W error` they would fail the compilation.

    `warnings.catch_warnings` would undo what other threads do to the filters meanwhile, and have every
    warning that was shown once shown again.
    """
    filters: Any = warnings.filters
    filters.insert(0, _IGNORE_OUR_FILE)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):  # Another thread has reset the filters.
            filters.remove(_IGNORE_OUR_FILE)


def parse(text: str | bytes) -> Any:
    with without_compiler_warnings(), _undisturbed() if _HAS_SHARED_COUNTER else contextlib.nullcontext():
        # From 3.14 on, ast.parse under -OO drops docstrings.
        return compile(text, FILENAME, "exec", ast.PyCF_ONLY_AST, dont_inherit=True, optimize=0)


@contextlib.contextmanager
def _undisturbed() -> Iterator[None]:
    """Pauses the collector. The lock keeps one thread from resuming it while another still parses."""
    with _lock:
        was_collecting = gc.isenabled()
        try:
            gc.disable()
            yield
        finally:
            if was_collecting:
                gc.enable()
