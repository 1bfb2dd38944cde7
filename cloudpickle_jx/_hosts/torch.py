"""torch: its seed and tensors in a spawned worker, and the signal handlers that DataLoader replaces."""

from __future__ import annotations

import ctypes
import sys
from typing import Any

from cloudpickle_jx._hosts.library_state import States, forks_by_default, once_imported
from cloudpickle_jx.extend import Host, Patches, keeping_signal_handlers

#: What a DataLoader's workers commonly import. None starts a JVM, and each is forked by stock Python too.
_LARGE_MODULES = ("torch", "torchvision", "torchaudio", "numpy", "pandas", "scipy", "jpype")


def patch_signals(signal_handling: Any, patches: Patches) -> None:
    patches.wrap(signal_handling, "_set_worker_signal_handlers", keeping_signal_handlers)


class Torch(Host):
    def inherited_states(self, torch: Any) -> States:
        dtype = str(torch.get_default_dtype()).partition(".")[2]
        yield once_imported("torch", _set_up, dtype, torch.get_num_threads(), torch.is_grad_enabled())
        if forks_by_default():
            yield once_imported("torch", _set_seed, bytes(torch.get_rng_state().tolist()))

    def inheritance_reducers(self, torch: Any) -> dict[type, Any]:
        return {torch.UntypedStorage: _reduce_storage}

    def modules_to_preload(self, process: Any) -> list[str]:
        is_loaders = (
            getattr(getattr(process, "_target", None), "__module__", None) == "torch.utils.data._utils.worker"
        )
        return [name for name in _LARGE_MODULES if name in sys.modules] if is_loaders else []


def _set_seed(seed: bytes, torch: Any) -> None:
    torch.set_rng_state(torch.tensor(list(seed), dtype=torch.uint8))


def _set_up(dtype: str, threads: int, grad: bool, torch: Any) -> None:
    torch.set_default_dtype(getattr(torch, dtype))
    torch.set_num_threads(threads)
    torch.set_grad_enabled(grad)


def _reduce_storage(storage: Any) -> Any:
    """torch would move it to shared memory, where a worker's writes reach the parent. Fork copies it."""
    if storage.device.type != "cpu" or storage.is_shared():
        return NotImplemented
    return _make_storage, (bytes((ctypes.c_char * storage.nbytes()).from_address(storage.data_ptr())),)


def _make_storage(data: bytes) -> Any:
    import torch

    storage = torch.UntypedStorage(len(data))
    ctypes.memmove(storage.data_ptr(), data, len(data))
    return storage
