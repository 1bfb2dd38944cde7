"""Dumps that share a memo, and a load of them that goes on past one that fails.

Later dumps refer to what the failed one memoized. So it is loaded once more, by an unpickler that puts
a `Missing` in the place of each object that cannot be built. That one is slow, and serves from then on.
"""

from __future__ import annotations

import io
import pickle
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx._core.unpickler import Unpickler
from cloudpickle_jx._install.fork_state.missing import Missing

#: The opcodes that run code, and how many values each takes from the stack. None: all since the mark.
_BUILDING = {
    **dict.fromkeys((pickle.REDUCE, pickle.NEWOBJ, pickle.STACK_GLOBAL), 2),
    **{pickle.NEWOBJ_EX: 3, pickle.FROZENSET: None},
}
_FILLING = {
    **{pickle.BUILD: 2, pickle.APPEND: 2, pickle.SETITEM: 3},
    **dict.fromkeys((pickle.APPENDS, pickle.SETITEMS, pickle.ADDITEMS)),
}
#: What ends up in no variable. Its destructor might overwrite or delete a file of the parent's.
never_destroyed: list[Any] = []


def load(data: bytes, labels: list[str]) -> Iterator[tuple[str, Any, Exception | None]]:
    """For each dump: its label, its object and the first error in it. A missing part shows the label."""
    file = io.BufferedReader(io.BytesIO(data))  # type: ignore[type-var]
    unpickler: Any = Unpickler(file)
    unpickler.persistent_load = _left_out
    starts = []
    for label in labels:
        starts.append(file.tell())
        if type(unpickler) is Unpickler:
            try:
                loaded = unpickler.load(), None
            except Exception:
                _keep_from_destruction(unpickler)
                file.seek(starts[-1])
                unpickler = _Tolerant(file, _memo_before_last(unpickler, data, starts))
        if type(unpickler) is _Tolerant:
            loaded = unpickler.load_record(label)
        yield label, *loaded
    _keep_from_destruction(unpickler)


def _keep_from_destruction(unpickler: Any) -> None:
    loaded = unpickler.memo.copy().values()
    classes = {cls for cls in set(map(type, loaded)) if hasattr(cls, "__del__")}
    never_destroyed.extend(each for each in loaded if type(each) in classes)


def _memo_before_last(unpickler: Any, data: bytes, starts: list[int]) -> dict[int, Any]:
    from cloudpickle_jx._core.stream.opcodes import count_memo_entries

    count = count_memo_entries(data[: starts[-1]], 0)
    return {index: obj for index, obj in unpickler.memo.copy().items() if index < count}


def _left_out(persistent_id: Any) -> Missing:
    return Missing("", "a value", "its module's import was given up, and no function names it")


def _tolerating(opcode: bytes, taken: int | None) -> Callable[[Any], None]:
    execute, fills = pickle._Unpickler.dispatch[opcode[0]], opcode in _FILLING

    def execute_or_skip(self: Any) -> None:
        stack = self.metastack[-1] if taken is None else self.stack
        depth = len(stack) - (fills if taken is None else taken)
        operands = stack[depth:]
        try:
            execute(self)
        except Exception as error:
            self.error = self.error or error
            missing = Missing(self.label, "its value", f"loading it raised {self.error!r}")
            stack[depth:] = [missing]
            if fills:
                self.forget(operands[0], missing)
            # A state setter is called with the object, which lies below it on the stack, and its state.
            elif opcode == pickle.REDUCE and depth and operands[1] and operands[1][0] is stack[depth - 1]:
                self.forget(stack[depth - 1], missing)
                stack[depth - 1] = missing

    return execute_or_skip


class _Tolerant(pickle._Unpickler):
    dispatch = {
        **pickle._Unpickler.dispatch,
        **{opcode[0]: _tolerating(opcode, taken) for opcode, taken in {**_BUILDING, **_FILLING}.items()},
    }

    def __init__(self, file: Any, memo: dict[int, Any]) -> None:
        super().__init__(file)
        self.memo, self.persistent_load = memo, _left_out  # type: ignore[method-assign, assignment]

    def load_record(self, label: str) -> Any:
        self.label, self._first_index, self.error = label, len(self.memo), None
        return self.load(), self.error

    def forget(self, half_built: Any, missing: Missing) -> None:
        never_destroyed.append(half_built)
        for index in range(self._first_index, len(self.memo)):
            if self.memo.get(index) is half_built:
                self.memo[index] = missing
