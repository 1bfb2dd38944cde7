"""Arrays and buffers over memory that processes share, which must not arrive as private copies."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import mmap
import sys
from collections.abc import Iterator
from typing import Any

from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._install.fork_state.missing import UnshareableError

_CTYPES_DATA: Any = ctypes.Array.__base__
_UNSHAREABLE = (
    "its memory is shared in a way that only fork hands on",
    "Use a multiprocessing.RawArray, a SharedMemory, a numpy.memmap or a tensor in shared memory",
)
#: In a worker. Destroying a SharedMemory would close the memory under its views.
_blocks: list[Any] = []


def reduce_array(array: Any) -> Reduction:
    if array.base is None or array.dtype.hasobject or not array.size:
        return NotImplemented
    base, address = array.base, array.ctypes.data
    found = _find_shared(array, address)
    if found is None:
        is_plain = type(base) is type(array) is sys.modules["numpy"].ndarray
        if not is_plain or not base.flags.forc or base.dtype.hasobject:
            return NotImplemented
        # A view stays a view, so that the worker's writes to one show in the other.
        found = base, base.ctypes.data
    layout = array.shape, array.dtype, found[0], address - found[1], array.strides
    return _make_view, (type(array), layout, array.flags.writeable)


def reduce_memoryview(view: memoryview) -> Reduction:
    if view.readonly or not view.nbytes or not view.c_contiguous:
        return NotImplemented
    address = _address_of(view)
    if (found := _find_shared(view, address)) is None:
        return NotImplemented
    return _make_memoryview, (found[0], address - found[1], view.nbytes, view.format, view.shape)


def _find_shared(obj: Any, address: int) -> tuple[Any, int] | None:
    """What loads as the shared buffer under an array or a view, and that buffer's address here."""
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    for owner in _owners(obj):
        if isinstance(owner, _CTYPES_DATA) and hasattr(owner, "_wrapper"):
            return owner, ctypes.addressof(owner)  # A RawArray, which multiprocessing hands on.
        if torch and isinstance(owner, torch.Tensor):
            if not owner.is_shared():
                return None
            whole = torch.empty(0, dtype=torch.uint8).set_(owner.untyped_storage())
            return call(torch.Tensor.numpy, whole), whole.data_ptr()
        if numpy and isinstance(owner, numpy.memmap) and type(owner.base) is mmap.mmap and owner.filename:
            layout = "u1", "r" if owner.mode == "r" else "r+", owner.offset, owner.nbytes
            mapped = call(numpy.memmap, owner.filename, *layout)
            return None if owner.mode == "c" else (mapped, owner.ctypes.data)
        if type(owner) is mmap.mmap:
            return None if memoryview(owner).readonly else (_buffer_of_block(owner), _address_of(owner))
    is_private = type(owner) in (bytes, bytearray) or (
        numpy and isinstance(owner, numpy.ndarray) and owner.flags.owndata
    )
    if not is_private and _is_mapped_for_sharing(address):
        raise UnshareableError(*_UNSHAREABLE)
    return None


def _owners(obj: Any) -> Iterator[Any]:
    """The object, the one whose memory it shows, and so on."""
    while obj is not None:
        yield obj
        if type(obj) is memoryview:
            obj = obj.obj
        else:
            obj = getattr(obj, "_b_base_" if isinstance(obj, _CTYPES_DATA) else "base", None)


def _address_of(buffer: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


def _buffer_of_block(memory: mmap.mmap) -> Any:
    """An mmap does not tell its file, and a view of a SharedMemory holds only the mmap."""
    if module := sys.modules.get("multiprocessing.shared_memory"):
        for each in gc.get_objects():
            if issubclass(type(each), module.SharedMemory) and each._mmap is memory:
                return call(_kept_buffer, each)
    raise UnshareableError(*_UNSHAREABLE)


def _is_mapped_for_sharing(address: int) -> bool:
    """For memory that compiled code has mapped. Only Linux tells."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as lines:
            for span, access, *_ in map(bytes.split, lines):
                if access.startswith(b"rw") and access.endswith(b"s"):
                    start, end = (int(each, 16) for each in span.split(b"-"))
                    if start <= address < end:
                        return True
    return False


def reduce_mmap(memory: mmap.mmap) -> Reduction:
    if memoryview(memory).readonly:
        return NotImplemented
    raise UnshareableError(*_UNSHAREABLE)


def _kept_buffer(block: Any) -> Any:
    _blocks.append(block)
    return block.buf


def _make_view(cls: Any, layout: tuple[Any, ...], writable: bool) -> Any:
    import numpy

    array = numpy.ndarray(*layout).view(cls)
    if not writable:
        array.flags.writeable = False
    return array


def _make_memoryview(buffer: Any, offset: int, size: int, item: Any, shape: Any) -> memoryview:
    return memoryview(buffer).cast("B")[offset : offset + size].cast(item.lstrip("<@"), shape)
