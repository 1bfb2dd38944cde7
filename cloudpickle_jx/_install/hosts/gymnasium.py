"""Gymnasium: its registry of environments, and AsyncVectorEnv."""

from __future__ import annotations

import functools
from types import SimpleNamespace
from typing import Any

from cloudpickle_jx._install.contents import holds_foreign
from cloudpickle_jx._install.hosts.library_state import States
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.registry import Host


class Registry(Host):
    def inherited_states(self, module: Any) -> States:
        for name, spec in module.registry.items():
            yield functools.partial(_register, name, spec)


def _register(name: str, spec: Any) -> None:
    import gymnasium

    gymnasium.registry[name] = spec


class AsyncVectorEnv(Host):
    def install(self, module: Any, patches: Patches) -> None:
        def raise_if_errors(original: Any, env: Any, successes: Any) -> None:
            queue = env.error_queue
            env.error_queue = SimpleNamespace(get=lambda: _raising_itself(*queue.get()))
            try:
                original(env, successes)
            finally:
                env.error_queue = queue

        patches.wrap(module.AsyncVectorEnv, "_raise_if_errors", raise_if_errors)

    def inheritance_reducers(self, module: Any) -> dict[type, Any]:
        # Its own hook dumps the function apart, with a copy of the globals that it uses.
        return {module.CloudpickleWrapper: lambda wrapper: (type(wrapper), (wrapper.fn,))}


def _raising_itself(index: int, cls: Any, error: Any, *rest: Any) -> tuple[Any, ...]:
    """Gymnasium raises `cls(error)`, and few Java exceptions have a constructor that takes another one."""
    return (index, (lambda same: same) if holds_foreign(error) else cls, error, *rest)
