"""Lets a worker with a JVM end as one without would."""

from __future__ import annotations

import atexit
import importlib
import signal
import sys
import threading
from typing import Any

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx.extend import is_worker


def exit_without_waiting_for_java() -> None:
    """Call this after importing JPype: exit handlers run last first, so ours comes before its own."""
    atexit.unregister(_let_go)
    atexit.register(_let_go)


def end_at_once_when_terminated() -> None:
    """A JVM answers SIGTERM by shutting JPype down under the running code, which can crash a worker."""
    handler = signal.getsignal(signal.SIGTERM)
    if is_worker() and handler is not None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, handler)


def _let_go() -> None:
    config: Any = importlib.import_module("jpype.config")
    if status.is_forked():
        config.onexit = False  # Shutting down needs the JVM's threads, and a fork has none of them.
    if not (is_worker() and status.is_usable()):
        return
    threads = sys.modules["jpype"].JClass("java.lang.Thread")
    if all(
        each.isDaemon() or each == threads.currentThread() for each in threads.getAllStackTraces().keySet()
    ):
        return
    # JPype's own thread calls into Python after a collection, which aborts a Python that is ending.
    internals.stop_releasing_python_objects()
    config.destroy_jvm = False
