"""assert_replays: whether copies behave like their original."""

from __future__ import annotations

import copy
import functools
import os
import pickle
import sys
import textwrap
import threading
import time
from typing import Any, Callable

from cloudpickle_jx._core.pickler import dumps
from cloudpickle_jx._core.tracing.explanation import explain
from cloudpickle_jx._install.installation import install
from cloudpickle_jx._testing.comparison import compare
from cloudpickle_jx._testing.other_process import OtherProcess, Trial, try_copy
from cloudpickle_jx._testing.outline import Outline
from cloudpickle_jx._testing.outlining import outline_of

_other: OtherProcess | None = None
_lock = threading.Lock()


def assert_replays(obj: Any, use: Callable[[Any], Any]) -> None:
    """Checks that copies answer `use` as the original does, and that copying left the original alone.

    It makes a `deepcopy` and a stream, calls `use(obj)`, and then calls `use` on the deep copy, on a load
    here and on a load in another process. `use` may change its argument, and should return all that it
    saw. The answers are compared by `diff`. The AssertionError says which copies failed, how each differed
    from the original before it was used, and what `explain` knows.

    The other process is kept for the next call, so that only the first waits for a JVM. A failure there
    counts only once a new process has confirmed it.
    """
    __tracebackhide__ = True
    start = time.perf_counter()
    with install():
        faults, was_warming_up = _faults(obj, use)
        if faults:
            raise AssertionError("\n\n".join([*faults, _section("explain(obj) says", explain(obj))]))
    if was_warming_up:
        _excuse_from_deadline(time.perf_counter() - start)


def _faults(obj: Any, use: Callable[[Any], Any]) -> tuple[list[str], bool]:
    """What went wrong, and whether the other process had to warm up."""
    original = outline_of(obj)
    faults, made = [], {}
    for way, make in (("deepcopy", copy.deepcopy), ("dumps", dumps)):
        try:
            made[way] = make(obj)
        except Exception as error:
            faults.append(_section(f"{way} failed", f"{type(error).__name__}: {error}"))
        if changes := compare(original, after := outline_of(obj)):
            faults.append(_section(f"{way} changed the original", changes))
            original = after
    if faults:
        return faults, False
    pickled_use = dumps(use)
    judge = functools.partial(_judge, original, outline_of(use(obj)))
    faults += judge("deepcopy", try_copy(lambda: made["deepcopy"], use))
    faults += judge("a load here", try_copy(lambda: pickle.loads(made["dumps"]), use))
    with _lock:
        return _try_elsewhere(made["dumps"], pickled_use, judge, faults)


def _try_elsewhere(
    stream: bytes, use: bytes, judge: Callable[[str, Trial], list[str]], faults: list[str]
) -> tuple[list[str], bool]:
    global _other
    # An interrupted trial leaves its answer in the pipe, so the process is put back only after a whole one.
    other, _other = _other, None
    if other is None or other.parent != os.getpid():
        other = OtherProcess()
    try:
        more = judge("a load in a fresh process", other.try_stream(stream, use))
    except BaseException:
        other.close()
        raise
    if more and other.trials > 1:
        # What earlier trials left in that process may be the cause.
        other.close()
        return _try_elsewhere(stream, use, judge, faults)
    _other = other
    return faults + more, other.was_warming_up


def _judge(original: Outline, expected: Outline, way: str, trial: Trial) -> list[str]:
    if trial.answer is None:
        fault = _section(f"{way} failed", trial.error)
    elif differences := compare(expected, trial.answer):
        lines = [f"answer{each.path.removeprefix('obj')}: {each.reason}" for each in differences[:10]]
        fault = _section(f"{way} answers differently (the original's first)", "\n".join(lines))
    else:
        return []
    if trial.copy is not None:
        fault += "\n" + _section("diff(original, copy) before use", compare(original, trial.copy))
    return [fault]


def _section(heading: str, body: object) -> str:
    return f"{heading}:\n{textwrap.indent(str(body).rstrip(), '    ')}"


def _excuse_from_deadline(seconds: float) -> None:
    """Hypothesis would call a test flaky whose first example waits for a JVM. It draws another instead."""
    hypothesis = sys.modules.get("hypothesis")
    if hypothesis is not None and hypothesis.currently_in_test_context():
        deadline = hypothesis.settings().deadline
        hypothesis.assume(deadline is None or seconds < deadline.total_seconds())
