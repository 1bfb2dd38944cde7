"""SB3's model.save, which writes as JSON whatever json.dumps accepts."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx.extend import Patches, holds_foreign


def patch(save_util: Any, patches: Patches) -> None:
    def is_json_serializable(original: Any, item: Any) -> bool:
        # A JInt or a boxed Long is an int to json, and would come back as one.
        return original(item) and not holds_foreign(item)

    patches.wrap(save_util, "is_json_serializable", is_json_serializable)
