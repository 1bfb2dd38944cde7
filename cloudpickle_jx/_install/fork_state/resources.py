"""What pickle refuses or copies, and fork hands on as it is: open files, locks and shared memory."""

from __future__ import annotations

import functools
import gc
import io
import mmap
import operator
import os
import pickle
import sys
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx._core.standins import Reducer, Reduction, StandIn, call
from cloudpickle_jx._install.fork_state import shared_memory
from cloudpickle_jx._install.fork_state.missing import UnshareableError

_FILES = (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.FileIO)


class Resources:
    """The reducers for one new worker of `package`, which is multiprocessing or a copy of it."""

    def __init__(self, package: str) -> None:
        self._package = package
        #: A semaphore loses its name when the parent drops it, which must wait until the worker has it.
        self.semaphores: list[Any] = []
        self._queues: dict[int, Any] = {}
        self._reducers: dict[type, Reducer] = {
            **dict.fromkeys(_FILES, self._reduce_file),
            memoryview: shared_memory.reduce_memoryview,
            mmap.mmap: shared_memory.reduce_mmap,
        }
        if numpy := sys.modules.get("numpy"):
            self._reducers.update(
                dict.fromkeys((numpy.ndarray, numpy.memmap, numpy.recarray), shared_memory.reduce_array)
            )

    def _hand_over(self, descriptor: int, appends: bool) -> StandIn:
        """What loads in the worker as a descriptor of the same open file."""
        if sys.platform == "win32":
            import msvcrt

            popen = sys.modules[f"{self._package}.context"].get_spawning_popen()
            handle = popen.duplicate_for_child(msvcrt.get_osfhandle(descriptor))
            # There, appending is a matter of the descriptor, and not of the open file.
            return call(msvcrt.open_osfhandle, handle, os.O_NOINHERIT | (os.O_APPEND if appends else 0))
        return call(
            operator.methodcaller("detach"), sys.modules[f"{self._package}.reduction"].DupFd(descriptor)
        )

    def reducer_for(self, cls: type) -> Reducer | None:
        locks = sys.modules.get(f"{self._package}.synchronize")
        if locks is not None and issubclass(cls, locks.SemLock):
            return self._check_semaphore
        queues = sys.modules.get(f"{self._package}.queues")
        if queues is not None and issubclass(cls, queues.Queue):
            return self._note_queue
        return self._reducers.get(cls)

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
        if semaphore._semlock.name is None and os.name == "posix":
            raise UnshareableError(
                f"this {type(semaphore).__name__} was made for fork, so a spawned worker cannot share it",
                "Import jpype and call cloudpickle_jx.install() before you, or a library such as tqdm, make "
                "locks, queues and shared values",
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
        text = None
        if is_text:
            text = file.encoding, file.errors, _newline_of(file), file.line_buffering, file.write_through
        # A reader has read ahead, so its descriptor is not where the program is in the file.
        is_reader = raw.mode == "rb" and binary is not raw and raw.seekable()
        position = file.tell() if is_reader else None
        descriptor = self._hand_over(raw.fileno(), appends="a" in raw.mode)
        return _open_file, (descriptor, raw.name, raw.mode, binary is not raw, text, position)


def _newline_of(file: io.TextIOWrapper) -> str | None:
    """The `newline` of its `open`. Only the garbage collector is shown it, as the text after the encoding."""
    texts = [each for each in gc.get_referents(file) if type(each) is str]
    return next((each for each in texts[1:2] if each in ("", "\n", "\r", "\r\n")), None)


def _disown(semaphore: Any) -> None:
    semaphore._semlock._after_fork()


def _standard_stream(name: str) -> Any:
    return getattr(sys, name)


def _closed_file(is_text: bool) -> Any:
    with io.StringIO() if is_text else io.BytesIO() as file:
        return file


def _open_anew(descriptor: int, name: Any) -> int:
    """A duplicate of a descriptor has the same position, so reading or seeking would move the parent's."""
    for path in (f"/proc/self/fd/{descriptor}", name) if sys.platform == "linux" else (name,):
        if not isinstance(path, int) and os.path.exists(path):
            own = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
            if os.path.sameopenfile(own, descriptor):
                return own
            os.close(own)
    raise OSError(f"the file that is being read is no longer at {name!r}")


def _open_file(
    descriptor: int, name: Any, mode: str, is_buffered: bool, text: Any, position: int | None
) -> Any:
    own = os.dup(descriptor) if position is None else _open_anew(descriptor, name)
    file: Any = open(own, mode, buffering=-1 if is_buffered else 0)  # noqa: SIM115 (the program's to close)
    getattr(file, "raw", file).name = name
    if text is not None:
        file = io.TextIOWrapper(file, *text)
        file.mode = mode.replace("b", "")
    if position is not None:
        file.seek(position)
    return file
