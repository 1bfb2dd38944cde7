"""Wraps another backend's pickle in one that names the backend, and hands it to that one's unpickler."""

from __future__ import annotations

import contextlib
import io
import os
import pickle
import zlib
from typing import Any, Callable

from cloudpickle_jx import format
from cloudpickle_jx._core.registry import Backend, active_carriers, find_backend
from cloudpickle_jx._core.standins import call
from cloudpickle_jx._core.stream import splicing
from cloudpickle_jx._core.stream.chunks import Chunks
from cloudpickle_jx.errors import BackendError, RefusedError, damaged, refusal, type_name


class _UserId:
    """A persistent id of the user's. It goes into the outer pickle, where their loader sees it."""

    def __init__(self, value: Any) -> None:
        self.value = value


class _Envelope(pickle.Pickler):
    """Writes the outer pickle: one call of format.open_backend, with the payload among its arguments."""

    def persistent_id(self, obj: Any) -> Any:
        return obj.value if type(obj) is _UserId else None


def dump_payload(
    backend: Backend,
    obj: Any,
    protocol: int | None,
    buffer_callback: Any,
    persistent_id: Callable[[Any], Any] | None,
) -> Chunks:
    if protocol is None or protocol < 0:
        protocol = pickle.HIGHEST_PROTOCOL
    preparation = backend.prepare() if backend.prepare is not None else None
    # The payload is one string of bytes, so no buffer in it could go out of band. They are all taken out
    # of it, and the user's callback is asked about each as the envelope is written.
    buffers: list[Any] = []
    options = {} if buffer_callback is None else {"buffer_callback": buffers.append}
    file = io.BytesIO()
    user_ids: list[_UserId] = []
    tag = ""
    was_asked = False
    if persistent_id is None:
        pickler = backend.pickler(file, protocol=protocol, **options)
    else:
        # In the payload, a user's id is this tag and a position. No backend's own id starts like that.
        tag = f"cloudpickle_jx-{os.urandom(8).hex()}-"

        def take_user_id(obj: Any) -> str | None:
            nonlocal was_asked
            was_asked = True
            value = persistent_id(obj)
            if value is None:
                return None
            user_ids.append(_UserId(value))
            return f"{tag}{len(user_ids) - 1}"

        pickler = _hookable(backend.pickler)(file, protocol=protocol, **options)
        own = getattr(pickler, "persistent_id", lambda obj: None)
        _set_hook(pickler, "persistent_id", lambda obj: take_user_id(obj) or own(obj))
    _run(backend, pickler, obj)
    # A pickler asks about every object, so one that has not asked about the first never would.
    if persistent_id is not None and not was_asked:
        raise BackendError(
            f"the pickler of backend {backend.name!r} never calls its persistent_id, so it would copy what "
            "yours keeps out of the stream: use another backend"
        )
    payload = file.getvalue()
    handover = call(
        format.open_backend,
        format.VERSION,
        backend.name,
        payload,
        zlib.crc32(payload),
        [pickle.PickleBuffer(buffer) for buffer in buffers],
        tag,
        user_ids,
        preparation,
    )
    return splicing.unmemoized(handover, protocol, _Envelope, buffer_callback=buffer_callback)


def _run(backend: Backend, pickler: Any, obj: Any) -> None:
    with contextlib.ExitStack() as guards:
        for kind in active_carriers().values():
            guards.enter_context(kind.guard())
        try:
            pickler.dump(obj)
        except RefusedError:
            raise
        except (TypeError, AttributeError, pickle.PicklingError) as error:
            way_out = "The default backend carries more, and shows the path to what it cannot"
            reason = f"backend {backend.name!r} failed with: {error}"
            raise refusal(type_name(type(obj)), reason, way_out, "obj") from error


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
    unpickler = _hookable(backend.unpickler)(file, **options)
    own: Any = getattr(unpickler, "persistent_load", None)

    def persistent_load(value: Any) -> Any:
        if isinstance(value, str) and value.startswith(tag):
            return user_objects[int(value[len(tag) :])]
        return own(value)

    _set_hook(unpickler, "persistent_load", persistent_load)
    return unpickler.load()


def _hookable(factory: Any) -> Any:
    """Instances of the compiled classes themselves have no __dict__ to hold a hook."""
    return type(factory.__name__, (factory,), {}) if isinstance(factory, type) else factory


def _set_hook(owner: Any, name: str, hook: Callable[[Any], Any]) -> None:
    setattr(owner, name, hook)
    # Before 3.13 a compiled class reads the hook from a descriptor, and a subclass's method hides that
    # from setattr.
    for cls in type(owner).__mro__:
        descriptor = vars(cls).get(name)
        if hasattr(descriptor, "__set__"):
            descriptor.__set__(owner, hook)  # type: ignore[union-attr]
