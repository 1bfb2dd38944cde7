"""copy.copy and copy.deepcopy of what JPype hands out."""

from __future__ import annotations

import copy
import copyreg
import functools
from typing import Any, Callable

import jpype

from cloudpickle_jx import extend
from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects import other_refusals, reductions, table
from cloudpickle_jx._jvm.objects.deep_copies import current_rules, twin_of, wrap_like
from cloudpickle_jx._jvm.objects.registered import is_customized, reduce_customized
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx.errors import RefusedError
from cloudpickle_jx.extend import Reduced, Reduction, has_own_reduce

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]
_IMMUTABLE = (internals.INTEGER, internals.FLOAT, internals.BOOLEAN, internals.CHAR, jpype.JString)
_is_immutable: Callable[[Any], bool] = functools.cache(lambda cls: issubclass(cls, _IMMUTABLE))


def teach_copy(patches: extend.Patches) -> None:
    extend.teach_copy(patches, internals.OBJECT, copy=_copy_object, deepcopy=_deepcopy_object)
    extend.teach_copy(patches, internals.PROXY, copy=_copy_proxy, deepcopy=_deepcopy_proxy)
    extend.teach_copy(patches, internals.METHOD, copy=_itself, deepcopy=_deepcopy_method)
    for handle in (internals.FIELD, internals.PACKAGE):
        extend.teach_copy(patches, handle, copy=_itself, deepcopy=_itself)


def _itself(obj: Any, memo: Any = None) -> Any:
    return obj


def _forked(obj: Any) -> Exception:
    return extend.refusal(type(obj).__name__, status.FORKED, "Or copy it before the fork")


def _copy_object(obj: Any) -> Any:
    if _is_immutable(type(obj)):
        return obj
    if status.is_forked():
        raise _forked(obj)
    reducer = current_rules().reducers.get(type(obj), reduce_customized if is_customized(type(obj)) else None)
    if reducer is not None:
        return copy.copy(Reduced(reducer(obj)))
    java = helper()
    try:
        twin = wrap_like(obj, java.ShallowCopy.of(obj, java.classes))
    except java.Refusal as error:
        raise extend.refusal(type(obj).__name__, str(error.getMessage())) from None
    twin.__dict__.update(obj.__dict__)
    return twin


def _deepcopy_object(obj: Any, memo: dict[Any, Any]) -> Any:
    if _is_immutable(type(obj)):
        return obj
    if status.is_forked():
        raise _forked(obj)
    rules = current_rules()
    if is_customized(type(obj)) and type(obj) not in rules.reducers:
        # The methods are inherited or were set by hand, so the helper does not look out for the class.
        return copy.deepcopy(Reduced(reduce_customized(obj)), memo)
    try:
        return twin_of(obj, memo, rules)
    except RefusedError as error:
        if not error.culprit:
            raise
        raise other_refusals.with_deepcopy_path(error, obj, memo) from error.__cause__


def _deepcopy_method(method: Any, memo: dict[Any, Any]) -> Any:
    receiver = method.__self__
    return method if receiver is None else method.__get__(copy.deepcopy(receiver, memo))


def _reduction_of(proxy: Any) -> Reduction:
    if type(proxy) in _COPYREG:
        return _COPYREG[type(proxy)](proxy)
    if has_own_reduce(type(proxy), internals.PROXY):
        # The __reduce_ex__ that install() gives to every proxy is for picklers alone.
        is_ours = type(proxy).__reduce_ex__ is internals.PROXY.__reduce_ex__
        return proxy.__reduce__() if is_ours else proxy.__reduce_ex__(4)
    return reductions.reduce_proxy(table.Table(()), proxy)


def _copy_proxy(proxy: Any) -> Any:
    return copy.copy(Reduced(_reduction_of(proxy)))


def _deepcopy_proxy(proxy: Any, memo: dict[Any, Any]) -> Any:
    reduction = _reduction_of(proxy)
    # The arguments may lead back here, and then the copy made on the way is the one.
    copy.deepcopy(reduction[1], memo)
    if id(proxy) in memo:
        return memo[id(proxy)]
    return copy._reconstruct(proxy, memo, *reduction)  # type: ignore[attr-defined]
