"""The stream of a Java object that is dumped by itself, made with no pickler of ours.

Setting one up takes twice as long as writing a small game does.
"""

from __future__ import annotations

import copyreg
from typing import Any

import jpype

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.objects import reductions
from cloudpickle_jx._jvm.objects.batches import batch_of
from cloudpickle_jx._jvm.objects.registered import is_customized, java_reducers
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx.extend import StandIn, call

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]
#: Their wrappers say more than which Java object they are.
_SPECIAL = (internals.ARRAY, BaseException, int, float, str)
#: By wrapper class. One failure is enough, since a large graph would be written twice each time.
_is_worth_trying: dict[type, bool] = {}


def stand_in_for(obj: Any) -> StandIn | None:
    cls = type(obj)
    if cls not in _is_worth_trying:
        _is_worth_trying[cls] = issubclass(cls, internals.OBJECT) and not issubclass(cls, _SPECIAL)
    if not _is_worth_trying[cls] or not status.is_usable():
        return None
    if obj.__dict__ or is_customized(cls) or java_reducers(_COPYREG):
        return None
    try:
        batch = batch_of(obj)
    except jpype.JException:
        batch = None  # The ordinary dump meets the same error, and explains it.
    if batch is None:
        _is_worth_trying[cls] = False
        return None
    return call(reductions.open_table(batch), 0)
