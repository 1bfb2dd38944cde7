"""A process that loads streams and uses what they hold. It is kept, since a JVM is slow to start."""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import traceback
from typing import Any, Callable, NamedTuple

from cloudpickle_jx._install.installation import install
from cloudpickle_jx._testing.outline import Outline
from cloudpickle_jx._testing.outlining import outline_of

#: sys.path comes first, since it may be what leads to this package.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Trial(NamedTuple):
    """What became of one copy."""

    #: The copy before it was used. None if there is no copy.
    copy: Outline | None = None
    answer: Outline | None = None
    #: The traceback, if there is no answer.
    error: str = ""


def try_copy(make: Callable[[], Any], use: Callable[[Any], Any]) -> Trial:
    before = None
    try:
        copy = make()
        before = outline_of(copy)
        return Trial(before, outline_of(use(copy)))
    except Exception:
        return Trial(before, error=traceback.format_exc())


class OtherProcess:
    def __init__(self) -> None:
        self.parent = os.getpid()
        self.trials = 0
        #: Whether the last trial had to import something, or to start a JVM.
        self.was_warming_up = True
        self._process: Any = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        atexit.register(self.close)

    def try_stream(self, stream: bytes, use: bytes) -> Trial:
        self.trials += 1
        try:
            pickle.dump((sys.path, os.getcwd(), stream, use), self._process.stdin)
            self._process.stdin.flush()
            trial, self.was_warming_up = pickle.load(self._process.stdout)
        except (EOFError, OSError):
            return Trial(error=f"the process ended with status {self._process.wait()}")
        return trial

    def close(self) -> None:
        atexit.unregister(self.close)
        if self.parent == os.getpid():
            self._process.kill()
            self._process.communicate()


def serve() -> None:
    # The program's own output, Java's too, must not get among the answers.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    install()
    module_count = 0
    while requests.peek(1):
        trial = _answer(*pickle.load(requests))
        pickle.dump((trial, len(sys.modules) > module_count), answers)
        answers.flush()
        module_count = len(sys.modules)
    os._exit(0)  # Threads that `use` started would keep it alive.


def _answer(path: list[str], folder: str, stream: bytes, use: bytes) -> Trial:
    sys.path[:] = path
    os.chdir(folder)
    trial = try_copy(lambda: pickle.loads(stream), lambda copy: pickle.loads(use)(copy))
    # Windows cannot remove a folder in which a process works, and tests work in temporary ones.
    os.chdir(sys.prefix)
    return trial
