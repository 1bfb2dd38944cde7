"""Code that one Python dumps and another runs: (source that binds `obj`, checks on `got`)."""

import sys

CASES = {
    "a schedule": (
        """
        import math
        def schedule(start):
            def rate(progress: float) -> float:  # PRIVATE REMARK
                # PRIVATE REMARK
                return start * math.cos(progress) + len("# no comment")
            return rate
        obj = schedule(3)
        """,
        "assert got(0) == 15 and got.__annotations__['return'] is float",
    ),
    "names that the standard library has moved": (
        """
        from re import error
        from threading import Lock
        from warnings import catch_warnings, simplefilter
        from weakref import ref
        obj = error, Lock, catch_warnings, simplefilter, ref
        """,
        """
        import re, threading, warnings, weakref
        assert got[0] is re.error and got[1]().acquire() and got[4] is weakref.ref
        assert got[2:4] == (warnings.catch_warnings, warnings.simplefilter)
        """,
    ),
    "lambdas that share a line": (
        """
        k = 2
        obj = ["é", lambda x: x + 1, lambda x: x + 1.0, lambda x: (lambda y: x * y * k), lambda f=lambda: 4, *a: {1: f()}]
        obj += [obj[3](5), (lambda x:  # PRIVATE REMARK
            x
            - 1)]
        """,
        """
        assert [repr(f(1)) for f in got[1:3]] == ["2", "2.0"] and got[3](3)(4) == 24
        assert (got[4](), got[5](1), got[6](1)) == ({1: 4}, 10, 0)
        """,
    ),
    "every kind of signature and body": (
        '''
        import contextlib, functools, os.path, types
        def logged(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs): return "logged", function(*args, **kwargs)
            return wrapper
        @logged
        def full(a, /, b=2,
                 *rest: int, c, d={"x": 1}, **more) -> "str: x":
            "Docstring."
            text = """two
          lines"""
            try:
                with contextlib.suppress(KeyError): d["y"]
                assert a, "no a"
            except AssertionError as error:
                return str(error)
            finally:
                b += 1
            return f"{a!r:>{b}}{rest}{c}{more}", text, [n for n in range(c) if n in {0, 2}], os.path.basename("a/b")
        def factorial(n): return n * factorial(n - 1) if n else 1
        async def waits(n): return [each async for each in counts(n)], await old_style()
        async def counts(n):
            for each in range(n): yield each
        @types.coroutine
        def old_style():
            return 7
            yield
        @contextlib.contextmanager
        def managed(): yield "inside"
        obj = full, factorial, waits, managed
        ''',
        """
        import asyncio
        full, factorial, waits, managed = got
        assert full(1, c=3, e=5) == ("logged", ("  1()3{'e': 5}", "two\\n  lines", [0, 2], "b"))
        assert full(0, c=1) == ("logged", "no a") and full.__doc__ == "Docstring."
        assert factorial(5) == 120 and asyncio.run(waits(2)) == ([0, 1], 7)
        with managed() as inside: assert inside == "inside"
        """,
    ),
    "methods, private names and super": (
        """
        class Base:
            def greet(self): return "base"
        class _Child(Base):
            __count = 1
            def greet(self):
                def inner(): return self.__count
                return super().greet(), inner(), __class__.__name__
            def maker(self): return lambda: self.__count
            @property
            def __hidden(self): return 2
            @classmethod
            def make(cls): return cls().__hidden
        obj = _Child(), _Child().maker()
        """,
        "assert got[0].greet() == ('base', 1, '_Child') and got[0].make() == 2 and got[1]() == 1",
    ),
    "names and lines in what it defines and raises": (
        """
        def obj():
            class Local:
                def method(self):

                    raise KeyError
            return Local
        """,
        """
        cls = got()
        assert (cls.__qualname__, cls.method.__qualname__) == ("obj.<locals>.Local", "obj.<locals>.Local.method")
        try: cls().method()
        except KeyError as error: frame = error.__traceback__.tb_next
        assert (frame.tb_lineno, frame.tb_frame.f_code.co_name) == (6, "method")
        """,
    ),
    "postponed annotations": (
        """
        from __future__ import annotations
        import typing
        def outer():
            Local = int
            def middle():
                def inner(x: Local, y: Undefined): pass
                return inner.__annotations__
            return middle
        class Row(typing.NamedTuple): x: int
        class Movie(typing.TypedDict): year: int
        obj = outer(), Row(1), Movie, typing.Optional["int"]
        """,
        """
        import typing
        assert got[0]() == {"x": "Local", "y": "Undefined"} and got[1].x == 1
        assert typing.get_type_hints(got[2]) == {"year": int} and got[3] == typing.Optional["int"]
        """,
    ),
    "dataclasses": (
        """
        import dataclasses, typing
        @dataclasses.dataclass(order=True, frozen=True)
        class Base:
            x: int
            limit: typing.ClassVar[int] = 9
            note: str = dataclasses.field(default="n", compare=False, repr=False, metadata={"unit": "m"})
        @dataclasses.dataclass
        class Job:
            name: str
            scale: dataclasses.InitVar[int] = 2
            base: Base = Base(1)
            tags: list = dataclasses.field(default_factory=lambda: ["t"])
            size: int = dataclasses.field(init=False, default=0)
            def __post_init__(self, scale): self.size = scale * 10
            def __eq__(self, other): return "own"
        Job.__str__ = Job.__repr__
        obj = Job("a"), {Base(2): 1}
        """,
        """
        import dataclasses, inspect
        job, Job, Base = got[0], type(got[0]), type(got[0].base)
        assert str(Job("b", 3)) == "Job(name='b', base=Base(x=1), tags=['t'], size=30)" and (job == 1) == "own"
        assert got[1][Base(2, "other")] == 1 and Base(1) < Base(2) and Job("c").base is job.base
        assert dataclasses.replace(job.base, x=4).x == 4 and dataclasses.fields(Base)[1].metadata["unit"] == "m"
        assert inspect.signature(Job).parameters["name"].annotation is str and repr(dataclasses.fields(job))
        try: job.base.other = 1
        except dataclasses.FrozenInstanceError: pass
        else: raise AssertionError
        @dataclasses.dataclass(frozen=True)
        class More(Base): y: int = 3
        assert More(1, "n", 2).y == 2 and repr(Base.__dataclass_params__)
        """,
    ),
    "generated methods that others hold": (
        """
        import dataclasses, functools
        def counted(cls):
            init, equal = cls.__init__, cls.__eq__
            @functools.wraps(init)
            def wrapper(self, *args): init(self, *args); self.made = True
            cls.__init__, cls.__eq__ = wrapper, lambda self, other: ("wrapped", equal(self, other))
            return cls
        @counted
        @dataclasses.dataclass(order=True)
        class Base: x: int = 3
        class obj(Base): smaller = Base.__lt__
        """,
        """
        import inspect
        assert got().made and got(1).smaller(got()) and (got(3) == got()) == ("wrapped", True)
        assert list(inspect.signature(got).parameters) == ["x"]
        """,
    ),
    "optional types": (
        "import typing\nfrom typing import Union\ndef obj(x: typing.Optional[int]): return Union[int, str]",
        "import typing\nassert (got(1), got.__annotations__['x']) == (typing.Union[int, str], typing.Optional[int])",
    ),
    "named tuples of both kinds": (
        """
        import collections
        class Point(collections.namedtuple("Point", "x def y", rename=True, defaults=[5])):
            def __repr__(self): return "own " + super().__repr__()
        obj = Point(1, 2), Point._make
        """,
        """
        import copy
        Point = type(got[0])
        assert repr(Point(0, 1)) == "own Point(x=0, _1=1, y=5)" and got[1]([1, 2, 5]) == got[0] == copy.copy(got[0])
        assert got[0]._replace(y=0)._asdict() == {"x": 1, "_1": 2, "y": 0}
        """,
    ),
    "protocols, generics and paths": (
        """
        import typing
        from pathlib import Path
        T = typing.TypeVar("T")
        @typing.runtime_checkable
        class Sized(typing.Protocol[T]):
            def size(self) -> T: ...
        class Box(Sized[int], typing.Generic[T]):
            def size(self): return Path("a/b").name
        obj = Sized, Box, Path("c")
        """,
        """
        Sized, Box, path = got
        class Duck: size = len
        assert isinstance(Duck(), Sized) and not isinstance(1, Sized) and not isinstance(Duck(), Box)
        assert Box[int]().size() == "b" and path.name == "c"
        """,
    ),
    "enums with methods": (
        """
        import enum
        class Level(enum.IntEnum):
            LOW, HIGH = 1, 2
            @classmethod
            def _missing_(cls, value): return cls.LOW
        class Bits(enum.IntFlag): A, B = 1, 2
        class Word(str, enum.Enum):
            YES = "y"
            def loud(self): return self.value.upper()
        obj = Level, Bits.A | Bits.B, Word.YES
        """,
        """
        Level, both, yes = got
        assert Level(7) is Level.LOW and 4 | both == 7 and both & 1 is type(both).A and yes.loud() == "Y"
        assert repr(Level.HIGH) == "<Level.HIGH: 2>" and repr(yes) == "<Word.YES: 'y'>"
        """,
    ),
}

# Written in what an older Python lacks, and still meaningful there.
if sys.version_info >= (3, 10):
    CASES["slotted dataclasses and unions"] = (
        """
        import dataclasses
        @dataclasses.dataclass(slots=True, frozen=True)
        class Pair:
            x: int | None
            y: int = dataclasses.field(default=4, init=False)
        obj = Pair(1)
        """,
        """
        import copy, typing
        assert type(got)(1) == got == copy.copy(got) and got.y == 4 and not hasattr(got, "__dict__")
        assert type(got).__annotations__["x"] == typing.Optional[int]
        """,
    )

if sys.version_info >= (3, 12):
    CASES["a generic function"] = ("def obj[T](x: T) -> T: return x, T.__name__", "assert got(1) == (1, 'T')")

#: By name: (source, the function that the error names, the oldest Python that can load it, if any but the writer).
REFUSED = {
    "no source": ("exec('def made(): return 1')\nobj = made", "made", None),
}

if sys.version_info >= (3, 10):
    REFUSED["newer syntax"] = ("def obj(x):\n    match x:\n        case _: return 1", "obj", (3, 10))
    REFUSED["keyword-only fields"] = (
        "import dataclasses\n@dataclasses.dataclass\nclass obj:\n    _: dataclasses.KW_ONLY\n    x: int = 1",
        "obj.__init__",
        (3, 10),
    )
