"""Functions and classes, made at top level or under the guard, and changed afterwards."""

import abc
import collections
import ctypes
import dataclasses
import enum
import functools
import multiprocessing
import typing
from os import environ

import mode
import settings

print("top level")
Point = collections.namedtuple("Point", "x y")
NOBODY = object()
T = typing.TypeVar("T")


class Color(enum.Enum):
    RED = 1


@dataclasses.dataclass(frozen=True)
class Job:
    size: int = 1
    tags: tuple = ()
    owner: object = dataclasses.field(default=NOBODY, repr=False, compare=False)


class Shape(abc.ABC, typing.Generic[T]):
    __slots__ = ("side",)
    made = 0

    @abc.abstractmethod
    def area(self): ...


class Square(Shape):
    def __init__(self, side):
        super().__init__()
        self.side = side
        Shape.made += 1

    @property
    def area(self):
        return self.side**2


class Pair(ctypes.Structure):
    _fields_ = [("a", ctypes.c_int)]


class Mine(settings.Plugin):
    pass


class Attributes(dict):
    __getattr__ = dict.__getitem__


class Wrapper:
    def __new__(cls, inner):
        return super().__new__(cls)

    def __init__(self, inner):
        self.inner = inner

    def __getattr__(self, name):
        return getattr(self.inner, name)


@functools.singledispatch
def describe(value):
    return "anything"


@functools.cache
def double(number):
    return 2 * number


def version():
    return "first"


def counter():
    count = 0

    def step():
        nonlocal count
        count += 1
        return count

    return step, lambda: count


def look(job):
    step()
    environ["FROM_WORKER"] = "yes"
    return [
        (Job().owner is NOBODY, dataclasses.fields(Job)[-1].default is NOBODY, settings.colour()),
        (job, type(job) is Job, by_job[job], Color.RED is color, origin, type(origin) is Point),
        (square.area, isinstance(square, Shape), Shape.made, Pair(3).a, Late().name(), version(), peek()),
        (
            settings.is_unset(),
            settings.is_unset(unset),
            settings.greet(),
            settings.remember(2),
            settings.tick(),
        ),
        ([each.__name__ for each in settings.Plugin.known], settings.Plugin.known[0] is Mine, Mine().name()),
        (options.rate, wrapped.upper(), describe(square), describe(1), double(4), repr(Job), __name__),
        (environ["SET_LATE"], "FROM_WORKER" in __import__("os").environ, xml.dom.minidom.Node.TEXT_NODE),
        (Suit.CLUBS.name, settings.REGISTRY["job"] is by_job, settings.LOCK.locked(), "DOOMED" in globals()),
    ]


DOOMED = 1

if __name__ == "__main__":
    mode.start()
    import xml.dom.minidom

    class Late(settings.Plugin):
        def name(self):
            return super().name() + " late"

    class Suit(enum.Enum):
        CLUBS = 1

    def version():
        return "second"

    del DOOMED
    by_job, color, origin, square = {Job(2): "found"}, Color.RED, Point(0, 0), Square(3)
    options, wrapped, unset = Attributes(rate=0.5), Wrapper("text"), settings.UNSET
    step, peek = counter()
    step(), settings.remember(1), settings.tick()
    describe.register(Square, lambda value: "square")
    settings.greet = lambda: "patched"
    settings.REGISTRY["job"] = by_job
    Mine.name = lambda self: "patched too"
    environ["SET_LATE"] = "late"
    with open(settings.__file__, "a") as edited:
        edited.write("def colour(): return 'edited while the program runs'\n")
    with multiprocessing.Pool(1) as pool:
        print(*pool.apply(look, (Job(2),)), sep="\n")
        print(pool.map(double, [1]), type(pool.apply(Late)) is Late, pool.apply(Suit, (1,)) is Suit.CLUBS)
