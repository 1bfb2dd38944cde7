"""Loads dumps that share a memo, and goes on past one that cannot be loaded.

Later dumps refer to what the failed one memoized. So it is loaded once more, by an unpickler that puts
a `Missing` in the place of each object that cannot be built. That one is slow, and serves from then on.
"""

from __future__ import annotations

import io
import pickle
from typing import Any, Callable

from cloudpickle_jx._core.unpickler import Unpickler, UnpicklerCore
from cloudpickle_jx._install.fork_state.missing import Missing
from cloudpickle_jx._install.fork_state.parts import ATOMS

_PurePythonUnpickler: Any = pickle._Unpickler
#: The opcodes that run code, and how many values each takes from the stack. None: all since the mark.
_BUILDING = {
    pickle.REDUCE: 2,
    pickle.NEWOBJ: 2,
    pickle.NEWOBJ_EX: 3,
    pickle.STACK_GLOBAL: 2,
    pickle.FROZENSET: None,
}
_FILLING = {
    **{pickle.BUILD: 2, pickle.APPEND: 2, pickle.SETITEM: 3},
    **dict.fromkeys((pickle.APPENDS, pickle.SETITEMS, pickle.ADDITEMS)),
}
_BUILT_IN = ATOMS | {list, tuple, dict}

#: A copy that ends up in no variable would be destroyed, and might delete a file of the parent's.
_never_destroyed: list[Any] = []


class Records:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._file = io.BufferedReader(io.BytesIO(data))  # type: ignore[type-var]
        self._unpickler: Any = Unpickler(self._file)
        self._unpickler.persistent_load = _left_out  # type: ignore[method-assign]
        self._ends = [0]

    def load(self, what: str) -> tuple[Any, Exception | None]:
        """The next record, and the first error in it. `what` is the path that its missing parts show."""
        if type(self._unpickler) is Unpickler:
            try:
                record = self._unpickler.load()
            except Exception:
                self._become_tolerant()
            else:
                self._ends.append(self._file.tell())
                return record, None
        self._unpickler.start(what)
        return self._unpickler.load(), self._unpickler.error

    def close(self) -> None:
        self._spare_from_destruction()
        del self._unpickler, self._file, self._data

    def _spare_from_destruction(self) -> None:
        for obj in self._unpickler.memo.copy().values():
            if type(obj) not in _BUILT_IN and hasattr(type(obj), "__del__"):
                _never_destroyed.append(obj)

    def _become_tolerant(self) -> None:
        from cloudpickle_jx._core.stream.opcodes import count_memo_entries

        self._spare_from_destruction()
        count = 0
        for start, end in zip(self._ends, self._ends[1:]):
            count = count_memo_entries(self._data[start:end], count)
        memo = {index: obj for index, obj in self._unpickler.memo.copy().items() if index < count}
        self._file.seek(self._ends[-1])
        self._unpickler = _Tolerant(self._file)
        self._unpickler.memo, self._unpickler.persistent_load = memo, _left_out


def _left_out(persistent_id: Any) -> Missing:
    return Missing("a value", "its module's import was given up, and no function names it", "")


def _tolerating(opcode: bytes, taken: int | None) -> Callable[[Any], None]:
    execute, fills = _PurePythonUnpickler.dispatch[opcode[0]], opcode in _FILLING

    def execute_or_skip(self: Any) -> None:
        stack = self.metastack[-1] if taken is None else self.stack
        depth = len(stack) - (fills if taken is None else taken)
        operands = stack[depth:]
        try:
            execute(self)
        except Exception as error:
            # A state setter is called with the object and its state.
            arguments: Any = operands[1] if opcode == pickle.REDUCE else ()
            half_built = operands[0] if fills else arguments[0] if len(arguments) == 2 else None
            stack[depth:] = [self.give_up(half_built, error)]

    return execute_or_skip


class _Tolerant(UnpicklerCore, _PurePythonUnpickler):
    dispatch = {
        **_PurePythonUnpickler.dispatch,
        **{opcode[0]: _tolerating(opcode, taken) for opcode, taken in {**_BUILDING, **_FILLING}.items()},
    }

    def start(self, what: str) -> None:
        self.error: Exception | None = None
        self._what, self._first_index = what, len(self.memo)

    def give_up(self, half_built: Any, error: Exception) -> Missing:
        self.error = self.error or error
        missing = unloadable(self._what, self.error)
        if type(half_built) not in ATOMS:
            for index in range(self._first_index, len(self.memo)):
                if self.memo.get(index) is half_built:
                    _never_destroyed.append(half_built)
                    self.memo[index] = missing
        return missing


def unloadable(path: str, error: Exception) -> Missing:
    return Missing("its value", f"loading it raised {type(error).__name__}: {error}", path)
