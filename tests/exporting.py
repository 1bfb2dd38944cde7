"""An importable module, with what the cases in python_cases.py import from one."""

import abc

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
