"""What a worker has for a module's global that cannot be pickled: the one that its own import has made."""

from __future__ import annotations

import contextlib
import sys
from typing import Any

from cloudpickle_jx._install.fork_state.importing import given_up
from cloudpickle_jx._install.fork_state.missing import Missing, Step
from cloudpickle_jx.errors import type_name

#: The paths of the globals for which this worker is to warn.
to_report: list[str] = []


def remade_or_missing(
    module: str, steps: tuple[Step, ...], kind: str, reports: bool, culprit: str, reason: str, path: str
) -> Any:
    with contextlib.suppress(Exception):
        found: Any = sys.modules[module]
        for move, key in steps:
            found = move(found, key)
        if type_name(type(found)) == kind:
            to_report.extend([path] * reports)
            return found
    if module in given_up:
        reason = f"{reason.rstrip('.')}. Its import of {module} was given up, as {given_up[module]}"
    return Missing(culprit, reason, path)
