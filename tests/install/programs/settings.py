"""A module of the programs' own."""

import functools
import threading

print("settings imported")

LEVEL = 1
REGISTRY = {}
UNSET = object()
LOCK = threading.Lock()


def is_unset(value=UNSET):
    return value is UNSET


def colour():
    return "red"


def greet():
    return "hello"


def remember(item, seen=[]):  # noqa: B006
    seen.append(item)
    return seen


def counting(function):
    @functools.wraps(function)
    def counted():
        counted.calls += 1
        return counted.calls

    counted.calls = 0
    return counted


@counting
def tick():
    pass


class Plugin:
    known = []

    def __init_subclass__(cls):
        Plugin.known.append(cls)

    def name(self):
        return "plain"
