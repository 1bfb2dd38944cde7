"""Dask's tokens. Tasks with one token share one result, so a token must tell Java values apart."""

from __future__ import annotations

import contextlib
import functools
import re
import sys
from importlib import metadata
from typing import Any

from cloudpickle_jx import fingerprint
from cloudpickle_jx.errors import RefusedError, without_type_error
from cloudpickle_jx.extend import Host, Patches, holds_foreign, reaches_foreign, refusal, running_runtimes

_OLDEST = 2024, 8


class Tokens(Host):
    def install(self, module: Any, patches: Patches) -> None:
        # They have moved from dask.base to dask.tokenize.
        if "normalize_object" not in vars(module):
            return
        if module.__name__ == "dask.base" and _release() < _OLDEST:
            raise NotImplementedError("tokens of Java objects need Dask 2024.8 or later")
        _patch(module, patches)

    def fall_back(self, module: Any, patches: Patches) -> None:
        def normalize_unless_foreign(normalize: Any, obj: Any, *rest: Any) -> Any:
            if holds_foreign(obj) or _is_array_of_foreign(obj):
                reason = (
                    f"Dask {metadata.version('dask')} could take it for another, and use that one's result"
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


def _release() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", metadata.version("dask"))))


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
        return (
            module.normalize_object(array) if patches.active and _is_array_of_foreign(array) else stock(array)
        )

    def normalize_items(original: Any, items: Any) -> Any:
        tokens = original(items)
        if exact_atoms.issuperset(map(type, tokens)):
            return tokens
        return type(tokens)(normalize_atom(each) if isinstance(each, atoms) else each for each in tokens)

    def normalize_pickle(original: Any, obj: Any) -> Any:
        """A pickle of Java objects also describes the JVM, and follows identity hashes."""
        if reaches_foreign(obj):
            # What cannot be pickled is left to Dask, which gives it a token of its own.
            with contextlib.suppress(RefusedError):
                return "cloudpickle_jx", fingerprint(obj)
        return original(obj)

    patches.wrap(module.normalize_token, "dispatch", dispatch)
    patches.wrap(module, "_normalize_seq_func", normalize_items)
    patches.wrap(module, "_normalize_pickle", normalize_pickle)


def _is_foreign(obj: Any) -> bool:
    return any(runtime.owns(obj) for runtime in running_runtimes())


def _is_array_of_foreign(obj: Any) -> bool:
    """Dask joins items that are strings, as Java's characters are, and takes the repr of a lone item."""
    is_array = isinstance(obj, getattr(sys.modules.get("numpy"), "ndarray", ()))
    if not (is_array and obj.dtype == object and running_runtimes()):
        return False
    return any(_is_foreign(each) for each in obj.flat if type(each) is not str)
