"""dask.tokenize. Tasks with one token share one result, so a token must tell Java values apart."""

from __future__ import annotations

import contextlib
import functools
import pickle
import sys
from typing import Any

from cloudpickle_jx._fingerprint import fingerprint
from cloudpickle_jx._install import messages
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.registry import running_runtimes
from cloudpickle_jx.errors import RefusedError


def patch_base(module: Any, patches: Patches) -> None:
    """The last Dask for Python 3.9 has its tokens in dask.base."""
    if "dask.tokenize" not in sys.modules and hasattr(module, "_normalize_pickle"):
        patch(module, patches)


def patch(module: Any, patches: Patches) -> None:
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
        # Dask joins items that are strings, as Java's characters are, and takes the repr of a lone item.
        may_hold_foreign = patches.active and array.dtype == object and running_runtimes()
        if may_hold_foreign and any(_is_foreign(each) for each in array.flat if type(each) is not str):
            return module.normalize_object(array)
        return stock(array)

    def normalize_items(original: Any, items: Any) -> Any:
        tokens = original(items)
        if exact_atoms.issuperset(map(type, tokens)):
            return tokens
        return type(tokens)(normalize_atom(each) if isinstance(each, atoms) else each for each in tokens)

    def normalize_pickle(original: Any, obj: Any) -> Any:
        """A pickle of Java objects also describes the JVM, and follows identity hashes."""
        if running_runtimes() and _reaches_foreign(obj):
            # What cannot be pickled is left to Dask, which gives it a token of its own.
            with contextlib.suppress(RefusedError):
                return "cloudpickle_jx", fingerprint(obj)
        return original(obj)

    patches.wrap(module.normalize_token, "dispatch", dispatch)
    patches.wrap(module, "_normalize_seq_func", normalize_items)
    patches.wrap(module, "_normalize_pickle", normalize_pickle)


def _is_foreign(obj: Any) -> bool:
    return any(runtime.owns(obj) for runtime in running_runtimes())


class _Found(BaseException):
    """Not an Exception, for which the pickler would look for a path."""


def _reaches_foreign(obj: Any) -> bool:
    try:
        _Search.chunks_of(obj, pickle.HIGHEST_PROTOCOL, lambda buffer: None)
    except _Found:
        return True
    except Exception:
        pass
    return False


class _Search(messages.Pickler):
    _runtimes = None

    def reducer_override(self, obj: Any) -> Any:
        self._runtimes = self._runtimes or running_runtimes()
        if any(runtime.owns(obj) for runtime in self._runtimes):
            raise _Found
        return super().reducer_override(obj)
