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

import functools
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


class Request(StandIn):
    """Something to write once it is known who asks. A subclass says what."""

    __slots__ = ("_guess",)

    def new_state(self) -> State:
        """For a pickler that has none. Only its memo may keep the result alive."""
        raise NotImplementedError

    def with_state(self, state: Any) -> Reduction:
        raise NotImplementedError

    def without_memo(self) -> Reduction:
        """For a pickler whose `fast` is set."""
        raise NotImplementedError

    def after_failure(self) -> Reduction:
        """For a pickler whose memo is what a failed dump left of it."""
        raise NotImplementedError

    def reduction(self, attributes: Any = None) -> Reduction:
        """Pickles as whatever this request makes of the pickler's state."""
        _thread.asked.clear()
        guess = self._guess = _thread.latest
        return operator.getitem, ((_NEWCOMER, guess, self), -1), attributes

    def __reduce_ex__(self, protocol: Any) -> Reduction:
        guess, state = self._guess, self._guess.state()
        if not _thread.asked and not guess.is_in_other_memos and state is not None:
            return self.with_state(state)
        asked = _take_asked()
        if _NEWCOMER in asked:
            return self._issue_token(self.new_state())
        others = [token for token in _tokens.copy().values() if token not in asked]
        return last_of(*others, _Step(functools.partial(self._pick_newest, others)))

    def _pick_newest(self, shown: list[_Token], asked: list[_Token]) -> Reduction:
        token = _newest(set(shown).difference(asked))
        state = None if token is None else token.state()
        return self.after_failure() if state is None else self._issue_token(state)

    def _issue_token(self, state: State) -> Reduction:
        # The memo keeps this step, whose arguments keep the state.
        return last_of(_NEWCOMER, _Token(state), _Step(functools.partial(self._proceed, state)))

    def _proceed(self, state: State, asked: list[_Token]) -> Reduction:
        return self.without_memo() if _NEWCOMER in asked else self.with_state(state)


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
