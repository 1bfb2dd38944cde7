"""joblib.hash, on which joblib.Memory keys its results.

It hashes a pickle, and a pickle of Java objects also describes the JVM and follows identity hashes.
"""

from __future__ import annotations

from typing import Any

from cloudpickle_jx import fingerprint
from cloudpickle_jx.errors import RefusedError, without_type_error
from cloudpickle_jx.extend import Patches, running_runtimes


class Foreign:
    """Marks, in the hashed pickle, the place of an object that is hashed apart."""


def patch(module: Any, patches: Patches) -> None:
    def dump(original: Any, hasher: Any, obj: Any) -> None:
        runtimes = running_runtimes()
        if not runtimes:
            return original(hasher, obj)
        save, found = hasher.save, []

        def save_or_set_apart(each: Any) -> None:
            if any(runtime.owns(each) for runtime in runtimes):
                found.append(each)
                each = Foreign
            save(each)

        hasher.save = save_or_set_apart
        try:
            original(hasher, obj)
        finally:
            del hasher.save
        if found:
            hasher.stream.write(_digest(found, obj).encode())

    patches.wrap(module.Hasher, "dump", dump)


def _digest(found: list[Any], root: Any) -> str:
    """Of all together, so that what they share counts."""
    try:
        return fingerprint(found)
    except RefusedError as error:
        refusal = error
    try:
        # For the path from the object that the caller knows.
        fingerprint(root)
    except RefusedError as error:
        refusal = error
    # The hasher of a key or of a set's member runs inside another, which would swallow a TypeError.
    raise without_type_error(refusal) from refusal.__cause__
