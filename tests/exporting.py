"""An importable module, with what the cases in python_cases.py import from one."""

import abc
import functools
import inspect

NOTHING = object()
calls = []
handlers = {}


class Marker:
    def __init__(self, name):
        self.name = name


class Tally:
    def __init__(self):
        self.count = 0

    def bump(self):
        self.count += 1


class Empty:
    __slots__ = ()


EMPTY = Empty()
UNSET = Marker("<unset>")
tally = Tally()
bump = tally.bump


class Plugin:
    """Files each subclass under what the subclass says."""

    name = "base"
    registry = {}

    def __init_subclass__(cls, **keywords):
        super().__init_subclass__(**keywords)
        Plugin.registry[cls.key()] = cls
        calls.append(cls.name)
        if "run" in vars(cls):
            run = cls.run
            cls.run = lambda self: ("wrapped", run(self))
            cls.tags.append("hooked")

    @classmethod
    def key(cls):
        return cls.name


class Handler:
    def __init_subclass__(cls, *, scheme):
        cls.scheme = scheme
        handlers[scheme] = cls


class Sealing:
    """Refuses a class that has what it is about to add, as `dataclass` does."""

    def __init_subclass__(cls):
        if "seal" in vars(cls):
            raise TypeError("it has a seal already")
        cls.seal = "sealed"
        calls.append(cls.__name__)


class Table(abc.ABCMeta):
    names = {}

    def __new__(cls, name, bases, body, *, table):
        made = super().__new__(cls, name, bases, {**body, "table": table})
        cls.names[table] = made
        return made


class Announced:
    """Files each subclass where only a call reaches it."""

    def __init_subclass__(cls, loud=False):
        cls.loud = loud
        announced().append(cls)


@functools.cache
def announced():
    return []


class Reading:
    """Is pickled by name, as cachetools' descriptors are."""

    def __init__(self, value):
        self.value = value

    def __set_name__(self, owner, name):
        self.owner, self.name = owner, name

    def __get__(self, instance, owner):
        return self.value

    def __reduce__(self):
        return inspect.getattr_static, (self.owner, self.name)
