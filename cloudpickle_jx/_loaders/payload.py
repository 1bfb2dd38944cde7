"""Hands the payload of an envelope to the unpickler of the backend that wrote it."""

from __future__ import annotations

import io
import zlib
from typing import Any

from cloudpickle_jx._core.registry import find_backend
from cloudpickle_jx._core.stream.persistence import hookable, set_hook
from cloudpickle_jx.errors import damaged


def load_payload(
    name: str, payload: bytes, checksum: int, buffers: list[Any], tag: str, user_objects: list[Any]
) -> Any:
    if zlib.crc32(payload) != checksum:
        raise damaged("the checksum of its payload is wrong")
    backend = find_backend(name)
    options = {"buffers": buffers} if buffers else {}
    file = io.BufferedReader(io.BytesIO(payload))  # type: ignore[type-var]
    if not user_objects:
        return backend.unpickler(file, **options).load()
    unpickler = hookable(backend.unpickler)(file, **options)
    own: Any = getattr(unpickler, "persistent_load", None)

    def persistent_load(value: Any) -> Any:
        if isinstance(value, str) and value.startswith(tag):
            return user_objects[int(value[len(tag) :])]
        return own(value)

    set_hook(unpickler, "persistent_load", persistent_load)
    return unpickler.load()
