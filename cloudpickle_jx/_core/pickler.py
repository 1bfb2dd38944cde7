"""Pickler, dump and dumps."""

from __future__ import annotations

import io
import pickle
from types import BuiltinMethodType
from typing import IO, Any, Callable

from cloudpickle_jx._core.dump import BUILT_IN, COPYREG, DEFAULT_DISPATCH_TABLE
from cloudpickle_jx._core.pickling import PicklerCore, memo_property
from cloudpickle_jx._core.registry import Backend, active_carriers, find_backend
from cloudpickle_jx._core.stream.chunks import Chunks, spool_for, writer_of
from cloudpickle_jx._core.stream.envelope import dump_payload
from cloudpickle_jx._core.stream.seal import sealed
from cloudpickle_jx._core.unpickler import Unpickler
from cloudpickle_jx._core.upstream import CloudPickler as StockPickler

BufferCallback = Callable[[pickle.PickleBuffer], Any]


class Pickler(PicklerCore, StockPickler):
    """cloudpickle's Pickler, with Java objects, paths in its errors, and all-or-nothing dumps.

    With `backend`, each dump is handed to that backend's pickler and stands alone. This pickler's
    `persistent_id` still applies.
    """

    _jx_base = pickle.Pickler
    if hasattr(pickle.Pickler, "memo"):  # PyPy's is not compiled.
        memo = memo_property(pickle.Pickler)

    _jx_backend: Backend | None = None

    def __init__(
        self,
        file: IO[bytes],
        protocol: int | None = None,
        buffer_callback: BufferCallback | None = None,
        *,
        backend: str | None = None,
    ) -> None:
        PicklerCore.__init__(self, file, protocol, buffer_callback)
        self._jx_backend = None if backend is None else _other_backend(backend)
        if self._jx_backend is not None:
            self._jx_check_reducers(self._jx_backend)
            self._jx_target = file, buffer_callback

    def dump(self, obj: Any) -> None:
        if self._jx_backend is None:
            PicklerCore.dump(self, obj)
            return
        self._jx_check_reducers(self._jx_backend)
        file, buffer_callback = self._jx_target
        persistent_id = getattr(self, "persistent_id", None)
        # From 3.13 on, every pickler inherits a compiled one that keeps nothing out.
        if type(persistent_id) is BuiltinMethodType and persistent_id.__self__ is self:
            persistent_id = None
        dump_payload(self._jx_backend, obj, self.proto, buffer_callback, persistent_id).write_to(
            writer_of(file)
        )

    def _jx_check_reducers(self, backend: Backend) -> None:
        override = getattr(self.reducer_override, "__func__", None)
        if override is not Pickler.reducer_override or self.dispatch_table is not DEFAULT_DISPATCH_TABLE:
            raise TypeError(
                f"backend {backend.name!r} would ignore this pickler's dispatch_table or reducer_override: "
                "leave out backend=, or register the reducers with copyreg.pickle"
            )


CloudPickler = Pickler


class _Once(PicklerCore, pickle.Pickler):
    """The pickler of `dump` and `dumps`, which need nothing kept for a next time."""

    _jx_base = pickle.Pickler
    # The base pickler takes this as it starts, which saves setting it for the dump.
    dispatch_table = COPYREG


def _other_backend(name: str) -> Backend | None:
    """None for the default pair under any name, whose streams need no envelope."""
    backend = find_backend(name)
    reads_as_usual = backend.unpickler in (Unpickler, pickle.Unpickler) and backend.prepare is None
    return None if backend.pickler is Pickler and reads_as_usual else backend


def dump(
    obj: Any,
    file: IO[bytes],
    protocol: int | None = None,
    buffer_callback: BufferCallback | None = None,
    *,
    backend: str | None = None,
) -> None:
    """Writes `obj` to `file`. A dump that fails writes nothing."""
    write = writer_of(file)
    if backend is not None and (other := _other_backend(backend)):
        dump_payload(other, obj, protocol, buffer_callback, None).write_to(write)
        return
    body = spool_for(file)
    try:
        _Once.dump_once(obj, protocol, buffer_callback, body, active_carriers())
        body.write_to(write)
    finally:
        body.clear()


def dumps(
    obj: Any,
    protocol: int | None = None,
    buffer_callback: BufferCallback | None = None,
    *,
    backend: str | None = None,
) -> bytes:
    """Returns `obj` as a pickle that plain `pickle.loads` can read."""
    if backend is not None and (other := _other_backend(backend)):
        return b"".join(dump_payload(other, obj, protocol, buffer_callback, None))
    carriers = active_carriers()
    if not carriers:
        file = io.BytesIO()
        _Once.dump_once(obj, protocol, buffer_callback, file, carriers)
        return file.getvalue()
    if type(obj) not in BUILT_IN and buffer_callback is None and protocol in (None, -1, 4, 5):
        for kind in carriers.values():
            if type(obj := kind.alone(obj)) is bytes:
                return sealed(obj, protocol)
    body = Chunks()
    _Once.dump_once(obj, protocol, buffer_callback, body, carriers)
    return body.join()
