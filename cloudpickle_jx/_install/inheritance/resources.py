"""What pickle refuses or copies, and fork hands on as it is: open files, locks and shared memory."""

from __future__ import annotations

import functools
import io
import mmap
import os
import pickle
import sys
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx._core.standins import Reducer, Reduction
from cloudpickle_jx._install.inheritance import process_objects
from cloudpickle_jx._install.inheritance.missing import UnshareableError
from cloudpickle_jx._install.inheritance.shared_memory import SharedMemory

_FILES = (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.FileIO)


class Resources:
    """The reducers for one new worker of `package`, which is multiprocessing or a copy of it."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._hand_over: Callable[[int], Any] = sys.modules[f"{package}.reduction"].DupFd
        memory = SharedMemory(self._hand_over)
        #: A semaphore loses its name when the parent drops it, which must wait until the worker has it.
        self.semaphores: list[Any] = []
        self._queues: dict[int, Any] = {}
        self.reducers: dict[type, Reducer] = {
            **dict.fromkeys(_FILES, self._reduce_file),
            **dict.fromkeys((memoryview, mmap.mmap), memory.reduce_buffer),
        }
        if numpy := sys.modules.get("numpy"):
            self.reducers.update(
                dict.fromkeys((numpy.ndarray, numpy.memmap, numpy.recarray), memory.reduce_array)
            )

    def reducer_for(self, cls: type) -> Reducer | None:
        locks = sys.modules.get(f"{self._package}.synchronize")
        if locks is not None and issubclass(cls, locks.SemLock):
            return self._check_semaphore
        queues = sys.modules.get(f"{self._package}.queues")
        if queues is not None and issubclass(cls, queues.Queue):
            return self._note_queue
        return self.reducers.get(cls) or process_objects.reducer_for(cls)

    def _note_queue(self, queue: Any) -> Reduction:
        self._queues[id(queue)] = queue
        return NotImplemented

    def fork_handlers(self) -> Iterator[Callable[[], Any]]:
        """The worker may fork in turn. A queue or lock that was loaded would not be reset in its child."""
        register = sys.modules[f"{self._package}.util"].register_after_fork
        for queue in list(self._queues.values()):
            yield functools.partial(register, queue, type(queue)._after_fork)
        for semaphore in list(self.semaphores):
            yield functools.partial(register, semaphore, _disown)

    def _check_semaphore(self, semaphore: Any) -> Reduction:
        if semaphore._semlock.name is None:
            raise UnshareableError(
                f"this {type(semaphore).__name__} was made for fork, so a spawned worker cannot share it: "
                "call cloudpickle_jx.install() before you, or a library such as tqdm, make locks, queues "
                "and shared values"
            )
        self.semaphores.append(semaphore)
        return NotImplemented

    def _reduce_file(self, file: Any) -> Reduction:
        for name in ("__stdin__", "__stdout__", "__stderr__"):
            if file is getattr(sys, name):
                return _standard_stream, (name,)
            if file is getattr(getattr(sys, name), "buffer", None):
                return getattr, (getattr(sys, name), "buffer")
        is_text = type(file) is io.TextIOWrapper
        if file.closed:
            return _closed_file, (is_text,)
        binary = file.buffer if is_text else file
        raw = getattr(binary, "raw", binary)
        if type(raw) is not io.FileIO:
            raise pickle.PicklingError("it is a stream over something other than a file")
        text = (
            (file.encoding, file.errors, None, file.line_buffering, file.write_through) if is_text else None
        )
        # A reader has read ahead, so its descriptor is not where the program is in the file.
        is_reader = raw.mode == "rb" and binary is not raw and raw.seekable()
        position = file.tell() if is_reader else None
        return _open_file, (
            self._hand_over(raw.fileno()),
            raw.name,
            raw.mode,
            binary is not raw,
            text,
            position,
        )


def _disown(semaphore: Any) -> None:
    semaphore._semlock._after_fork()


def _standard_stream(name: str) -> Any:
    return getattr(sys, name)


def _closed_file(is_text: bool) -> Any:
    with io.StringIO() if is_text else io.BytesIO() as file:
        return file


def _open_file(handle: Any, name: Any, mode: str, is_buffered: bool, text: Any, position: int | None) -> Any:
    descriptor = handle.detach()
    own = f"/proc/self/fd/{descriptor}"
    # Opened anew, a reader has a position of its own and leaves the parent's alone.
    source = own if position is not None and os.path.exists(own) else os.dup(descriptor)
    file: Any = open(source, mode, buffering=-1 if is_buffered else 0)  # noqa: SIM115 (the program's to close)
    getattr(file, "raw", file).name = name
    if text is not None:
        file = io.TextIOWrapper(file, *text)
        file.mode = mode.replace("b", "")
    if position is not None:
        file.seek(position)
    return file
