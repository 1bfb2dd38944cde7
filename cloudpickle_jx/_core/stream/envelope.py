"""Wraps another backend's pickle in one that names it and hands over to its unpickler."""

from __future__ import annotations

import contextlib
import io
import os
import pickle
import zlib
from typing import Any, Callable

from cloudpickle_jx import format
from cloudpickle_jx._core.registry import Backend, active_carriers
from cloudpickle_jx._core.standins import call
from cloudpickle_jx._core.stream import splicing
from cloudpickle_jx._core.stream.chunks import Chunks
from cloudpickle_jx._core.stream.persistence import hookable, set_hook
from cloudpickle_jx.errors import BackendError, RefusedError, refusal, type_name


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

        pickler = hookable(backend.pickler)(file, protocol=protocol, **options)
        own = getattr(pickler, "persistent_id", lambda obj: None)
        set_hook(pickler, "persistent_id", lambda obj: take_user_id(obj) or own(obj))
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
