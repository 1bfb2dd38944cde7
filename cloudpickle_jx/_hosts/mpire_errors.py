"""mpire's errors. An error in passing a message ends its worker or its thread, and leaves `map` waiting."""

from __future__ import annotations

import sys
import traceback
from typing import Any

from cloudpickle_jx.extend import Patches, call, failing_task, holds_foreign, load_message


class _Whole(Exception):
    """Holds an error that mpire could not put together from its class, arguments and attributes."""


def patch(module: Any, patches: Patches) -> None:
    patches.wrap(module.WorkerComms, "get_task", _get_task)
    patches.wrap(module.WorkerComms, "add_results", _add_results)
    patches.wrap(module.WorkerComms, "get_results", _get_results)
    patches.wrap(sys.modules["mpire.worker"].AbstractWorker, "_get_exception", _take_apart)
    patches.wrap(module, "populate_exception", _put_together)


def _take_apart(original: Any, worker: Any, arguments: Any, error: BaseException) -> Any:
    return original(worker, arguments, _Whole(error) if holds_foreign(error) else error)


def _put_together(original: Any, *parts: Any) -> Any:
    error, cause = original(*parts)
    return error.args[0] if type(error) is _Whole else error, cause


def _every_job() -> int:
    """A message's job is lost with it. This number, of a failure to initialize, fails every job."""
    return sys.modules["mpire.comms"].INIT_FUNC


def _failure(error: Exception) -> list[Any]:
    _, arguments, _ = failing_task(error)
    return [(_every_job(), False, (_Whole, arguments, {}, traceback.format_exc()))]


def _get_task(original: Any, comms: Any, worker_id: int) -> Any:
    try:
        return original(comms, worker_id)
    except (EOFError, OSError):
        raise
    except Exception as error:
        comms.signal_exception_thrown(_every_job())
        comms.add_results(worker_id, _failure(error))
        comms.task_done(worker_id)
        return None


def _add_results(original: Any, comms: Any, worker_id: int | None, results: Any) -> None:
    """They are loaded apart from the worker's number, because it cannot end until they are counted."""
    pickler = sys.modules[type(comms._results_queue).__module__]._ForkingPickler
    try:
        data = pickler.dumps(results)
    except Exception as error:
        data = pickler.dumps(_failure(error))
    original(comms, worker_id, call(load_message, bytes(data), _failure, pickler.loads))


def _get_results(original: Any, comms: Any, *arguments: Any, **options: Any) -> Any:
    results = original(comms, *arguments, **options)
    if results and results[0][:2] == (_every_job(), False) and not comms.exception_thrown():
        comms.signal_exception_thrown(_every_job())
    return results
