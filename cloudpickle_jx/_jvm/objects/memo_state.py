"""Keeps state per pickler, for reducers that are not told which pickler calls them.

A pickler gives itself away through its memo: it asks an object to reduce itself only the first time
that it meets it. So we show it tokens, and see which of them it does not ask.

- Every pickler is shown `_NEWCOMER`. One that asks it has no state yet.
- Each state has a token, which its pickler has memoized. Beside `_NEWCOMER` stands the token that this
  thread issued last, which is nearly always the pickler's own.
- Failing that, it is shown every token. It memoizes those too, so it then gets a new one: a pickler's
  own token is always the newest in its memo.

All tokens pickle alike, so the bytes of a dump that has no other inside it do not depend on other picklers.
"""

from __future__ import annotations

import gc
import itertools
import operator
import pickle
import threading
import weakref
from typing import Any, Callable

from cloudpickle_jx.extend import Reduction, StandIn, last_of


class State:
    """Lasts until its pickler is dropped, or clears its memo."""

    token: _Token | None = None
    #: False for a pickler whose `fast` is set.
    has_memo = True
    #: Whether the pickler's memo is what a failed dump left of it.
    has_failed = False

    def reduce(self, obj: Any, protocol: int) -> Reduction:
        raise NotImplementedError

    def __del__(self) -> None:
        _tokens.pop(id(self.token), None)

    def find_pickler(self) -> tuple[Any, list[Any]]:
        """The pickler, and the objects in its memo, oldest first.

        A reducer is not told its pickler, and a compiled one has no frame, so this searches the heap. That
        is slow, and happens only for a refusal or for a stream's first callback that has no name. Without
        it a refusal could not say where in the Python graph its object is, and a lambda that Java holds
        would fail with pickle's own AttributeError, which has no path.
        """
        for each in gc.get_objects():
            if issubclass(type(each), pickle.Pickler):
                memo = vars(pickle.Pickler)["memo"].__get__(each).copy()
            elif issubclass(type(each), pickle._Pickler):
                memo = dict(getattr(each, "memo", ()))
            else:
                continue
            if id(self.token) in memo and _newest(obj for _, obj in memo.values()) is self.token:
                return each, [obj for _, obj in sorted(memo.values(), key=lambda entry: entry[0])]
        return None, []


class _Token(StandIn):
    """Other picklers come to hold it too, so it does not keep its state alive."""

    def __init__(self, state: State | None) -> None:
        self.state: Callable[[], Any] = (lambda: None) if state is None else weakref.ref(state)
        #: 0 until its own pickler has asked it.
        self.serial = 0
        self.is_in_other_memos = False

    def __reduce__(self) -> Reduction:
        _thread.asked.append(self)
        if self.serial:
            self.is_in_other_memos = True
        elif (state := self.state()) is not None:
            # Only now may other threads see it, or one of them could be the first to ask.
            self.serial = next(_serials)
            _tokens.pop(id(state.token), None)
            _tokens[id(self)] = state.token = _thread.latest = self
        return tuple, ()


class _ThisThread(threading.local):
    def __init__(self) -> None:
        #: The tokens that were asked since the last step.
        self.asked: list[_Token] = []
        self.latest = _Token(None)


_thread = _ThisThread()
_serials = itertools.count(1)
#: By id: the current token of each state.
_tokens: dict[int, _Token] = {}
_NEWCOMER = _Token(None)


def with_state(kind: type[State], obj: Any, attributes: Any = None) -> Reduction:
    """Pickles as what the pickler's state makes of `obj`. A pickler with none is given one of this kind."""
    _thread.asked.clear()
    request = _Request()
    request.kind, request.obj, request.guess = kind, obj, _thread.latest
    return operator.getitem, ((_NEWCOMER, request.guess, request), -1), attributes


class _Request(StandIn):
    """An object to write once it is known which pickler asks."""

    __slots__ = ("guess", "kind", "obj")
    guess: _Token
    kind: type[State]
    obj: Any

    def __reduce_ex__(self, protocol: Any) -> Reduction:
        state = self.guess.state()
        if not _thread.asked and not self.guess.is_in_other_memos and state is not None:
            return state.reduce(self.obj, protocol)
        asked = _take_asked()
        if _NEWCOMER in asked:
            return self._issue_token(self.kind(), protocol)
        others = [token for token in _tokens.copy().values() if token not in asked]

        def pick_newest(asked: list[_Token]) -> Reduction:
            token = _newest(set(others).difference(asked))
            state = None if token is None else token.state()
            if state is None:
                state = self.kind()
                state.has_failed = True
            return self._issue_token(state, protocol)

        return last_of(*others, _Step(pick_newest))

    def _issue_token(self, state: State, protocol: int) -> Reduction:
        def proceed(asked: list[_Token]) -> Reduction:
            state.has_memo = _NEWCOMER not in asked
            return state.reduce(self.obj, protocol)

        # The memo keeps this step, and nothing but the step keeps the state alive.
        return last_of(_NEWCOMER, _Token(state), _Step(proceed))


class _Step(StandIn):
    """Stands after some tokens, and so is reduced once the pickler has asked them, or has not."""

    def __init__(self, decide: Callable[[list[_Token]], Reduction]) -> None:
        self._decide = decide

    def __reduce__(self) -> Reduction:
        return self._decide(_take_asked())


def _take_asked() -> list[_Token]:
    asked, _thread.asked = _thread.asked, []
    return asked


def _newest(objects: Any) -> _Token | None:
    tokens = (each for each in objects if type(each) is _Token)
    return max(tokens, key=lambda token: token.serial, default=None)
