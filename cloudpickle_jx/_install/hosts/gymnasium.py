"""Gymnasium's AsyncVectorEnv, which raises `type(error)(error)` for a worker's error."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from cloudpickle_jx._install.contents import holds_foreign
from cloudpickle_jx._install.patches import Patches


def hook(module: Any, patches: Patches) -> None:
    def raise_if_errors(original: Any, env: Any, successes: Any) -> None:
        queue = env.error_queue
        env.error_queue = SimpleNamespace(get=lambda: _raising_itself(*queue.get()))
        try:
            original(env, successes)
        finally:
            env.error_queue = queue

    patches.wrap(module.AsyncVectorEnv, "_raise_if_errors", raise_if_errors)


def _raising_itself(index: int, cls: Any, error: Any, *rest: Any) -> tuple[Any, ...]:
    """Few Java exceptions have a constructor that takes another one."""
    return (index, (lambda same: same) if holds_foreign(error) else cls, error, *rest)
