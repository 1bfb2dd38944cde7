"""partd, where Dask's bag.groupby spills. It tries msgpack first, to which a boxed Long is an int."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from cloudpickle_jx.extend import Patches, holds_foreign


def patch(module: Any, patches: Patches) -> None:
    msgpack = module.msgpack

    def packb(value: Any, **options: Any) -> bytes:
        if holds_foreign(value):
            raise TypeError("left to pickle, to which partd turns on any error")
        return msgpack.packb(value, **options)

    if msgpack:
        patches.set(module, "msgpack", SimpleNamespace(**{**vars(msgpack), "packb": packb}))
