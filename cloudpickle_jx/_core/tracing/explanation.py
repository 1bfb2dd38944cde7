"""`explain`: all that a copy of an object will lack, found before it is dumped."""

from __future__ import annotations

import contextlib
import pickle
from typing import Any

from cloudpickle_jx._core.pickler import Pickler, dumps
from cloudpickle_jx._core.tracing import paths
from cloudpickle_jx._core.tracing.findings import Explanation, Finding
from cloudpickle_jx.errors import RefusedError, type_name


def explain(obj: Any) -> Explanation:
    """Says all that a copy of `obj` will lack, with paths and without values. Print the result.

    That is every refusal at once, and for Java objects also the transient fields that no hook rebuilds,
    the copied objects that a static field holds too, and the static state that stays behind.
    """
    findings = _survey(obj)
    if not any(finding.kind == "refused" for finding in findings):
        # Some failures belong to no one object, such as nesting that is too deep for pickle.
        try:
            dumps(obj)
        except Exception as error:
            findings.append(_refusal(obj, "obj", error))
    return Explanation(findings)


def path_to(target: Any, root: Any) -> str | None:
    """Where a dump of `root` would meet this very object, if it would."""
    with Pickler.dump_for(root).trace() as trace, contextlib.suppress(Exception):
        return next(paths.spell(each.path) for each in paths.walk(root, trace) if each.obj is target)
    return None


def _survey(root: Any) -> list[Finding]:
    findings = []
    # By id. Each entry holds its object, so that no id is used twice.
    visits: dict[int, paths.Visit] = {}
    with Pickler.dump_for(root).trace() as trace:
        trace.surveying = True
        # A malformed reduction ends the walk. The trial dump then reports it in pickle's words.
        with contextlib.suppress(Exception):
            for visit in paths.walk(root, trace):
                visits[id(visit.obj)] = visit
                if visit.error is not None:
                    findings.append(_refusal(visit.obj, paths.spell(visit.path), visit.error))
        for carrier in list(trace.carriers.values()):
            findings += carrier.findings(lambda obj: paths.spell(visits[id(obj)].path))
    return findings


def _refusal(obj: Any, path: str, error: Exception) -> Finding:
    if isinstance(error, RefusedError) and error.culprit:
        return Finding("refused", path + error.path.removeprefix("obj"), error.culprit, error.reason)
    # The message of the user's own exception may quote their data.
    is_plain = isinstance(error, pickle.PicklingError) or paths.is_library_refusal(error)
    reason = str(error) if is_plain else f"pickling it raised {type_name(type(error))}"
    return Finding("refused", path, type_name(type(obj)), reason)
