"""Finds shared memory by the objects that own it, on a system that has no /proc to ask."""

from __future__ import annotations

import ctypes
import gc
import mmap
import sys
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx._core.standins import call
from cloudpickle_jx._install.fork_state.missing import UnshareableError

_CTYPES_DATA: Any = ctypes.Array.__base__


def find_shared(obj: Any, map_file: Callable[..., Any]) -> tuple[Any, int] | None:
    """What loads as the shared buffer under an array or a view, and the buffer's address here."""
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    for owner in _owners(obj):
        if isinstance(owner, _CTYPES_DATA) and hasattr(owner, "_wrapper"):
            return owner, ctypes.addressof(owner)  # A RawArray, which multiprocessing shares.
        if numpy and isinstance(owner, numpy.memmap) and type(owner.base) is mmap.mmap and owner.filename:
            if owner.mode == "c":
                return None
            before = owner.offset % mmap.ALLOCATIONGRANULARITY
            mapped = call(
                map_file, str(owner.filename), len(owner.base), owner.offset - before, owner.mode != "r"
            )
            return mapped, owner.ctypes.data - before
        if type(owner) is mmap.mmap and not memoryview(owner).readonly:
            return call(getattr, _block_of(owner), "buf"), ctypes.addressof(ctypes.c_char.from_buffer(owner))
        if torch and isinstance(owner, torch.Tensor) and owner.is_shared():
            raise UnshareableError("it is a view of a shared tensor: use the tensor itself")
    return None


def _owners(obj: Any) -> Iterator[Any]:
    """The object, the one whose memory it shows, and so on."""
    while obj is not None:
        yield obj
        if type(obj) is memoryview:
            obj = obj.obj
        else:
            obj = getattr(obj, "_b_base_" if isinstance(obj, _CTYPES_DATA) else "base", None)


def _block_of(memory: mmap.mmap) -> Any:
    """An mmap does not tell its file, and a view of a SharedMemory holds only the mmap."""
    if module := sys.modules.get("multiprocessing.shared_memory"):
        for each in gc.get_objects():
            if issubclass(type(each), module.SharedMemory) and each._mmap is memory:
                return call(_keep, each)
    raise UnshareableError(
        "its memory may be shared, and on this system only that of a RawArray, a SharedMemory or a "
        "numpy.memmap can be mapped again"
    )


#: In a worker. Destroying a SharedMemory would close the memory under its views.
_blocks: list[Any] = []


def _keep(block: Any) -> Any:
    _blocks.append(block)
    return block
