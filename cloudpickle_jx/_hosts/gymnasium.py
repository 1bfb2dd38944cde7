"""Gymnasium and the gym that it succeeds: their registry of environments, and AsyncVectorEnv."""

from __future__ import annotations

import functools
import importlib
from types import SimpleNamespace
from typing import Any

from cloudpickle_jx._hosts.library_state import States
from cloudpickle_jx.extend import Host, Patches, holds_foreign


class Registry(Host):
    def inherited_states(self, module: Any) -> States:
        for name, spec in _specs(module).items():
            yield functools.partial(_register, module.__name__, name, spec)


def _specs(module: Any) -> Any:
    # Before gym 0.24 the registry is not itself the mapping.
    return module.registry if isinstance(module.registry, dict) else module.registry.env_specs


def _register(module: str, name: str, spec: Any) -> None:
    _specs(importlib.import_module(module))[name] = spec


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
