"""Keeps state per pickler, for reducers that are not told which pickler calls them.

A pickler gives itself away through its memo: it asks an object to reduce itself only the first time
that it meets it. So we show it tokens, and see which of them it does not ask.

- Every pickler is first shown `_NEWCOMER`. One that asks it has no state yet, and is shown no other
  pickler's token, so its bytes do not depend on what else is being pickled.
- Each state has a token, which its pickler has memoized. A pickler that comes back is shown the token
  that this thread issued last, which is nearly always its own.
- Failing that, it is shown every token. It memoizes those too, so it then gets a new one: a pickler's
  own token is always the newest in its memo.
"""

from __future__ import annotations

import collections
import functools
import gc
import itertools
import pickle
import threading
import weakref
from typing import Any, Callable, Protocol

from cloudpickle_jx.extend import Reduction, StandIn, last_of


class Request(Protocol):
    """What to write, once it is known who asks."""

    def new_state(self) -> State:
        """For a pickler that has none. Only its memo may keep the result alive."""

    def with_state(self, state: Any) -> Reduction: ...

    def without_memo(self) -> Reduction:
        """For a pickler whose `fast` is set."""

    def after_failure(self) -> Reduction:
        """For a pickler whose memo is what a failed dump left of it."""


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


class _ThisThread(threading.local):
    def __init__(self) -> None:
        #: The tokens that were asked since `_show`.
        self.asked: list[_Token] = []
        self.issued: collections.deque[_Token] = collections.deque(maxlen=8)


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
            _tokens[id(self)] = state.token = self
            _thread.issued.append(self)
        return tuple, ()


class _Next(StandIn):
    """Stands after some tokens, and so is reduced once the pickler has asked them, or has not."""

    __slots__ = ("_decide",)

    def __init__(self, decide: Callable[[list[_Token]], Reduction]) -> None:
        self._decide = decide

    def __reduce__(self) -> Reduction:
        asked, _thread.asked = _thread.asked, []
        return self._decide(asked)


_thread = _ThisThread()
_serials = itertools.count(1)
#: By id: the current token of each state.
_tokens: dict[int, _Token] = {}
_NEWCOMER = _Token(None)


def reduce_with_state(request: Request) -> Reduction:
    """A function and its arguments, which pickle as whatever `request` makes of the pickler's state."""
    return _show([_NEWCOMER], _greet, request)


def _show(tokens: list[_Token], decide: Callable[..., Reduction], *arguments: Any) -> Reduction:
    _thread.asked.clear()
    return last_of(*tokens, _Next(functools.partial(decide, *arguments)))


def _greet(request: Request, asked: list[_Token]) -> Reduction:
    if asked:
        return _issue_token(request, request.new_state())
    for token in reversed(_thread.issued):
        if id(token) in _tokens:
            return _show([token], _check_guess, request, token)
    return _show_all(request, None)


def _issue_token(request: Request, state: State) -> Reduction:
    return _show([_NEWCOMER, _Token(state)], _proceed, request, state)


def _proceed(request: Request, state: State, asked: list[_Token]) -> Reduction:
    # The memo keeps this step, whose arguments keep the state.
    return request.without_memo() if _NEWCOMER in asked else request.with_state(state)


def _check_guess(request: Request, token: _Token, asked: list[_Token]) -> Reduction:
    if asked:
        return _show_all(request, token)
    state = token.state()
    if token.is_in_other_memos or state is None:
        return _show_all(request, None)
    return request.with_state(state)


def _show_all(request: Request, ruled_out: _Token | None) -> Reduction:
    tokens = [token for token in _tokens.copy().values() if token is not ruled_out]
    return _show(tokens, _pick_newest, request, tokens)


def _pick_newest(request: Request, shown: list[_Token], asked: list[_Token]) -> Reduction:
    token = _newest(set(shown).difference(asked))
    state = None if token is None else token.state()
    return request.after_failure() if state is None else _issue_token(request, state)


def _newest(objects: Any) -> _Token | None:
    tokens = (each for each in objects if type(each) is _Token)
    return max(tokens, key=lambda token: token.serial, default=None)
