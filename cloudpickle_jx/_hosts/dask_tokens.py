"""Dask's tokens. Tasks with one token share one result, so a token must tell Java values apart."""

from __future__ import annotations

import contextlib
import functools
import io
import pickle
import re
import sys
import types
from importlib import metadata
from typing import Any

import cloudpickle

from cloudpickle_jx import fingerprint
from cloudpickle_jx.errors import without_type_error
from cloudpickle_jx.extend import Host, Patches, holds_foreign, pickler_for, refusal, running_runtimes

_OLDEST = 2024, 8


class Tokens(Host):
    def install(self, module: Any, patches: Patches) -> None:
        # They have moved from dask.base to dask.tokenize.
        if "normalize_object" not in vars(module):
            return
        if tuple(map(int, re.findall(r"\d+", metadata.version("dask")))) < _OLDEST:
            raise NotImplementedError("tokens of Java objects need Dask 2024.8 or later")
        _patch(module, patches)

    def fall_back(self, module: Any, patches: Patches) -> None:
        def normalize_unless_foreign(normalize: Any, obj: Any, *rest: Any) -> Any:
            if holds_foreign(obj) or _is_array_of_foreign(obj):
                reason = (
                    f"Dask {metadata.version('dask')} could take it for another, and mix up their results"
                )
                way_out = "Use a Dask that cloudpickle_jx supports, 2024.8 or later, or pass pure=False"
                raise without_type_error(refusal("a Java object", reason, way_out))
            return normalize(obj, *rest)

        def dispatch(original: Any, cls: type) -> Any:
            return functools.partial(normalize_unless_foreign, original(cls))

        patches.wrap(module.normalize_token, "dispatch", dispatch)
        # This takes a short cut for numbers, as which Java's boxed ones count.
        if hasattr(module, "_normalize_seq_func"):
            patches.wrap(module, "_normalize_seq_func", normalize_unless_foreign)


def _patch(module: Any, patches: Patches) -> None:
    # Dask takes the repr of these and of their subclasses, among which are Java's boxed numbers.
    atoms = tuple(cls for cls, each in module.normalize_token._lookup.items() if each is module.identity)
    # Dask also caches there each subclass that it has met.
    exact_atoms = frozenset({*(cls for cls in atoms if not issubclass(cls.__base__, atoms)), bool, tuple})

    def normalize_atom(obj: Any) -> Any:
        return ("cloudpickle_jx", fingerprint(obj)) if _is_foreign(obj) else obj

    def dispatch(original: Any, cls: type) -> Any:
        normalize = original(cls)
        if normalize is module.identity and cls not in exact_atoms:
            return normalize_atom
        is_array = issubclass(cls, getattr(sys.modules.get("numpy"), "ndarray", ()))
        return functools.partial(normalize_array, normalize) if is_array else normalize

    def normalize_array(stock: Any, array: Any) -> Any:
        is_foreign = patches.active and _is_array_of_foreign(array)
        return module.normalize_object(array) if is_foreign else stock(array)

    def normalize_items(original: Any, items: Any) -> Any:
        tokens = original(items)
        if exact_atoms.issuperset(map(type, tokens)):
            return tokens
        return type(tokens)(normalize_atom(each) if isinstance(each, atoms) else each for each in tokens)

    patches.wrap(module.normalize_token, "dispatch", dispatch)
    patches.wrap(module, "_normalize_seq_func", normalize_items)
    patches.set(module, "pickle", types.SimpleNamespace(**{**vars(pickle), "dumps": _dumps_to_hash}))


class _Found(BaseException):
    """Not an Exception, for which the pickler would look for a path."""


class _Plain(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if _is_foreign(obj):
            raise _Found
        return NotImplemented


class _ByValue(pickler_for(cloudpickle)):  # type: ignore[misc]
    def reducer_override(self, obj: Any) -> Any:
        if _is_foreign(obj):
            raise _Found
        return super().reducer_override(obj)


def _dumps_to_hash(obj: Any, protocol: int | None = None, buffer_callback: Any = None) -> bytes:
    """Unlike a fingerprint, a pickle of Java objects describes the JVM and follows identity hashes."""
    if not running_runtimes():
        return pickle.dumps(obj, protocol, buffer_callback=buffer_callback)
    file = io.BytesIO()
    buffers: list[pickle.PickleBuffer] = []
    try:
        with contextlib.suppress(Exception):
            _Plain(file, protocol, buffer_callback=buffer_callback and buffers.append).dump(obj)
            if b"__main__" not in (data := file.getvalue()):
                for buffer in buffers:
                    buffer_callback(buffer)
                return data
        # Dask turns to cloudpickle now, and what that writes by value may hold Java objects.
        with contextlib.suppress(Exception):
            _ByValue.chunks_of(obj, pickle.HIGHEST_PROTOCOL, lambda buffer: None)
    except _Found:
        return pickle.dumps(("cloudpickle_jx", fingerprint(obj)))
    return pickle.dumps(obj, protocol, buffer_callback=buffer_callback)


def _is_foreign(obj: Any) -> bool:
    return any(runtime.owns(obj) for runtime in running_runtimes())


def _is_array_of_foreign(obj: Any) -> bool:
    """Dask joins items that are strings, as Java's characters are, and takes the repr of a lone item."""
    is_array = isinstance(obj, getattr(sys.modules.get("numpy"), "ndarray", ()))
    if not (is_array and obj.dtype == object and running_runtimes()):
        return False
    return any(_is_foreign(each) for each in obj.flat if type(each) is not str)
