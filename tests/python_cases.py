"""Python objects that cloudpickle refuses or changes: (source that binds `obj`, checks on `got`)."""

import sys

CASES = {
    "closures share a cell": (
        """
        def counter():
            count = 0
            def add():
                nonlocal count
                count += 1
            class Reader:
                def read(self): return count
            return add, Reader(), add.__closure__[0]
        obj = counter()
        """,
        "got[0](); assert got[1].read() == 1 == got[2].cell_contents",
    ),
    "an empty cell stays shared": (
        """
        def pair():
            def set_(n):
                nonlocal late
                late = n
            return set_, lambda: late
            late = 0
        obj = pair()
        """,
        "got[0](4); assert got[1]() == 4",
    ),
    "globals of nested class bodies": (
        """
        import threading
        RATE, shadowed, guard, twice = 3, 4, threading.Lock(), threading.Lock()
        def obj(flag):
            class Outer:
                guard = 1
                shadowed = shadowed + guard
                if flag: twice = 1
                else: twice = 2
                class Inner: rate = RATE
                total = twice + Inner.rate
            return Outer.shadowed, Outer.total
        """,
        "assert got(True) == (5, 4)",
    ),
    "a submodule used only in nested code": (
        "import xml.dom.minidom\nobj = lambda: (lambda: xml.dom.minidom.parseString('<a/>').firstChild.tagName)()",
        "assert got() == 'a'",
    ),
    "aliases and composite flags": (
        """
        import enum
        class Mode(enum.Flag):
            NONE, READ, WRITE = 0, 1, 2
            BOTH = 3
            LOAD = 1
            RUN = 4
        obj = Mode, Mode.BOTH, Mode.READ | Mode.RUN
        """,
        """
        Mode, both, mixed = got
        assert list(Mode.__members__) == ["NONE", "READ", "WRITE", "BOTH", "LOAD", "RUN"] and Mode.LOAD is Mode.READ
        assert both is Mode.BOTH is Mode.READ | Mode.WRITE and mixed is Mode.READ | Mode.RUN and ~mixed is Mode.WRITE
        """,
    ),
    "members made by __new__ and __init__": (
        """
        import enum
        class Labelled(bytes, enum.Enum):
            def __new__(cls, number, label):
                member = bytes.__new__(cls, [number])
                member._value_ = number
                return member
            def __init__(self, number, label): self.label = label
        class Axis(Labelled):
            X = 1, "across"
            Y = 2, "up"
            SIDEWAYS = 1, "again"
            def shout(self): return self.label.upper()
        Axis.X.next = Axis.Y
        obj = Axis.X
        """,
        """
        Axis = type(got)
        assert (got, got.value, got.shout()) == (b"\\x01", 1, "ACROSS") and got.next is Axis(2)
        assert Axis.SIDEWAYS is got and len(Axis) == 2
        """,
    ),
    "enums of dates, tuples and members named like properties": (
        """
        import collections, datetime, enum
        class Day(datetime.date, enum.Enum): START = 2020, 1, 2
        class Size(collections.namedtuple("Pair", "w h"), enum.Enum): SMALL = 1, 2
        class Field(enum.Enum):
            name = "n"
            value = object()
        Field.name.width = 3
        obj = Day.START, Size.SMALL, Field.name, Field.value
        """,
        """
        assert (got[0].year, got[1].h, got[2].value, got[2].width) == (2020, 2, "n", 3)
        assert type(got[2])["value"] is got[3]
        """,
    ),
    "slots": (
        """
        class Base:
            __slots__ = "x"
        class Vault(Base):
            __slots__ = {"__code": "secret", "__weakref__": None}
            def __init__(self): self.x, self.__code = 1, 2
            def code(self): return self.__code
        obj = Vault()
        """,
        """
        import weakref
        assert (got.x, got.code()) == (1, 2) and not hasattr(got, "__dict__") and weakref.ref(got)() is got
        assert type(got).__slots__["__code"] == "secret"
        """,
    ),
    "named tuples": (
        """
        import typing
        class Span(typing.NamedTuple):
            start: int
            end: int = 9
            def size(self): return self.end - self.start
        obj = Span(4)
        """,
        "assert got.size() == 5 and got._replace(end=5) == (4, 5) and not hasattr(got, '__dict__')",
    ),
    "dataclass markers": (
        """
        import dataclasses
        @dataclasses.dataclass(frozen=True)
        class Order:
            qty: int
            tags: list = dataclasses.field(default_factory=list)
        obj = Order(1)
        """,
        """
        import dataclasses
        qty, tags = dataclasses.fields(got)
        assert qty.default is qty.default_factory is tags.default is dataclasses.MISSING
        @dataclasses.dataclass(frozen=True)
        class Rush(type(got)): fee: int = 0
        assert Rush(2).tags == [] and dataclasses.replace(got, qty=3).qty == 3
        """,
    ),
    "overrides equal to the base's": (
        """
        import argparse, collections
        class Base: retries = 3
        class Pinned(Base): retries = 3
        class Parser(argparse.Namespace):
            def __eq__(self, other): return True
            __init__ = argparse.Namespace.__init__
        obj = Pinned, Parser
        """,
        """
        import argparse
        got[0].__base__.retries = 9
        assert got[0].retries == 3 and vars(got[1])["__init__"] is argparse.Namespace.__init__
        """,
    ),
    "qualified names": (
        "def make():\n    class Outer:\n        class Inner: pass\n    return Outer.Inner\nobj = make()",
        "assert got.__qualname__ == 'make.<locals>.Outer.Inner'",
    ),
    "exceptions with their own signatures": (
        """
        class Doubled(Exception):
            def __init__(self, what): super().__init__(f"no {what}")
        class Keywords(KeyError):
            __slots__ = ("slot",)
            def __new__(cls, *, code): return super().__new__(cls)
            def __init__(self, *, code): self.code = self.slot = code
        class Missing(FileNotFoundError):
            def __init__(self, path): super().__init__(2, "gone", path)
        class Quit(SystemExit):
            def __init__(self): super().__init__(4)
        class Frozen(Exception):
            def __init__(self, a, b): vars(self)["a"] = a
            def __setattr__(self, name, value): raise AttributeError(name)
        obj = Doubled("luck"), Keywords(code=7), Missing("f"), Quit(), Frozen(1, 2)
        """,
        """
        assert [str(got[0]), got[1].code, got[1].slot, str(got[2])] == ["no luck", 7, 7, "[Errno 2] gone: 'f'"]
        assert (got[2].errno, got[3].code, got[4].a, got[4].args) == (2, 4, 1, (1, 2))
        """,
    ),
    "the standard library's exceptions": (
        """
        import json, subprocess, urllib.error
        obj = [
            subprocess.CalledProcessError(2, "ls", output="out"),
            urllib.error.URLError("down"),
            json.JSONDecodeError("bad", "{", 1),
        ]
        obj[2].__cause__ = KeyError("k")
        """,
        """
        assert (got[0].returncode, got[0].stdout, got[1].reason, got[2].pos) == (2, "out", "down", 1)
        assert isinstance(got[2].__cause__, KeyError)
        """,
    ),
    "fields that a built-in exception got later": (
        """
        obj = OSError("x"), BlockingIOError(11, "again", 5)
        obj[0].errno, obj[0].filename = 5, "f"
        """,
        "assert (got[0].errno, got[0].filename, got[1].characters_written) == (5, 'f', 5)",
    ),
    "typed dicts that inherit": (
        """
        import typing
        class Base(typing.TypedDict): x: int
        class obj(Base, total=False): y: int
        """,
        "assert (got.__required_keys__, got.__optional_keys__, got(x=1)) == ({'x'}, {'y'}, {'x': 1})",
    ),
    "an exception's own __reduce__ wins": (
        """
        class Own(Exception):
            def __init__(self, a, b): self.a = a
            def __reduce__(self): return Own, ("reduced", 0)
        obj = Own(1, 2)
        obj.__cause__ = KeyError()
        """,
        "assert got.a == 'reduced' and isinstance(got.__cause__, KeyError)",
    ),
    "context, and a cause that cannot be pickled": (
        """
        import threading
        try:
            try:
                try: 1 / 0
                except Exception: raise KeyError(threading.Lock())
            except Exception as error: raise ValueError("outer") from error
        except Exception as error: obj = error
        """,
        """
        assert got.args == ("outer",) and got.__suppress_context__ and got.__cause__ is got.__context__
        assert "KeyError, which could not be pickled" in str(got.__cause__)
        assert isinstance(got.__cause__.__context__, ZeroDivisionError) and not got.__cause__.__suppress_context__
        """,
    ),
    "a long chain of causes that ends in a cycle": (
        """
        obj = first = ValueError(0)
        for n in range(3000):
            obj, previous = ValueError(n + 1), obj
            obj.__cause__ = previous
        first.__cause__ = obj
        """,
        "link = got\nfor _ in range(3001): link = link.__cause__\nassert link is got",
    ),
    "caches": (
        """
        import functools
        class Maths:
            @functools.cache
            def fib(self, n): return n if n < 2 else self.fib(n - 1) + self.fib(n - 2)
        @functools.lru_cache(5)
        def twice(n):
            "Doubles."
            return 2 * n if n < 9 else twice(1)
        twice(1); twice.note = "mine"
        obj = Maths(), twice
        """,
        """
        maths, twice = got
        assert twice.cache_info() == (0, 0, 5, 0) and (twice.__name__, twice.__doc__, twice.note) == ("twice", "Doubles.", "mine")
        assert maths.fib(60) == 1548008755920 and twice(9) == 2 and twice.cache_info().currsize == 2
        """,
    ),
    "descriptors": (
        """
        import abc, functools
        class tagged(property):
            def __init__(self, tag, getter):
                super().__init__(getter)
                self.tag = tag
        class eager(functools.cached_property): pass
        class noted(classmethod): note = "n"
        class Tank(abc.ABC):
            size = tagged("t", lambda self: 5)
            @eager
            def ml(self): return 7
            @functools.cached_property
            def dl(self): return 8
            @noted
            def name(cls): return cls.__name__
        obj = Tank()
        obj.dl
        """,
        """
        own = vars(type(got))
        assert (got.size, own["size"].tag, got.ml, got.name(), own["name"].note) == (5, "t", 7, "Tank", "n")
        assert vars(got) == {"dl": 8, "ml": 7}
        """,
    ),
    "single dispatch": (
        """
        import collections.abc, functools
        @functools.singledispatch
        def kind(x): return "other"
        kind.register(collections.abc.Mapping, lambda x: "mapping")
        class Printer:
            @functools.singledispatchmethod
            def show(self, x): return "other"
            @show.register
            def _(self, x: int): return "int"
        class Seen: pass
        kind(Seen()); Printer().show(Seen())
        obj = kind, Printer()
        """,
        """
        kind, printer = got
        assert (kind({}), kind(1), printer.show(1), printer.show("")) == ("mapping", "other", "int", "other")
        kind.register(int, lambda x: "int")
        assert kind(1) == "int" and int in kind.registry
        """,
    ),
    "structs": (
        """
        import struct
        class Header(struct.Struct): pass
        obj = struct.Struct("<I"), Header(">H")
        obj[1].name = "h"
        """,
        "assert got[0].size == 4 and got[1].pack(1) == b'\\0\\1' and got[1].name == 'h'",
    ),
    "weak references": (
        """
        import weakref
        class Node:
            def name(self): return "node"
        node = Node()
        node.links = weakref.ref(node), weakref.proxy(node), weakref.WeakMethod(node.name), weakref.ref(Node()), weakref.ref(int)
        obj = weakref.WeakValueDictionary(a=node), weakref.WeakKeyDictionary({node: 1}), node
        """,
        """
        by_name, by_node, node = got
        reference, proxy, method, dead, imported = node.links
        assert reference() is by_name["a"] is node and by_node[node] == 1 and proxy.links is node.links
        assert method()() == "node" and dead() is None and imported() is int
        """,
    ),
    "a mapping proxy stays a view": (
        "import types\nsettings = {}\nobj = types.MappingProxyType(settings), settings",
        "got[1]['a'] = 1; assert got[0]['a'] == 1",
    ),
    "a module by value shares its functions' globals": (
        """
        import types
        obj = types.ModuleType("made_up")
        exec("count = 0\\ndef bump():\\n    global count\\n    count += 1", vars(obj))
        obj.itself = obj
        """,
        "got.bump(); assert got.count == 1 and got.itself is got",
    ),
    "a base by value that requires a keyword": (
        """
        import typing
        T = typing.TypeVar("T")
        class Base(typing.Generic[T]):
            registry = []
            def __init_subclass__(cls, *, key):
                super().__init_subclass__()
                cls.key = key
                Base.registry.append(cls)
        class Child(Base[T], key="c"): __slots__ = ("x",)
        obj = Child
        """,
        """
        assert got.key == "c" and got.registry == [got] and got[int].__origin__ is got
        class More(got, key="m"): pass
        assert got.registry == [got, More] and not [name for name in vars(got) if " " in name]
        """,
    ),
    "a metaclass by value that requires a keyword, and counts": (
        """
        class Meta(type):
            count = 0
            def __new__(cls, name, bases, body, unit): return super().__new__(cls, name, bases, body)
            def __init__(cls, name, bases, body, unit):
                Meta.count += 1
                cls.unit = unit
        class obj(metaclass=Meta, unit="m"): pass
        """,
        "assert (got.unit, type(got).count) == ('m', 1)",
    ),
    "a registry by value": (
        """
        registry = {}
        class Base:
            name = "base"
            def __init_subclass__(cls): registry[cls.name] = cls
        class A(Base): name = "a"
        class B(Base): name = "b"
        obj = A, B, registry
        """,
        "assert got[2] == {'a': got[0], 'b': got[1]}",
    ),
    "an imported hook sees the whole class, and changes it once": (
        """
        import exporting
        class obj(exporting.Plugin):
            name, tags = "csv", []
            @classmethod
            def key(cls): return cls.name.upper()
            def run(self): return 1
        """,
        """
        import exporting
        assert exporting.Plugin.registry == {"CSV": got} and exporting.calls.count("csv") == 1
        assert got().run() == ("wrapped", 1) and got.tags == ["hooked"]
        """,
    ),
    "an imported hook that wants an empty class": (
        "import exporting\nclass obj(exporting.Sealing):\n    def f(self): return 1",
        "import exporting\nassert (got.seal, got().f(), exporting.calls.count('obj')) == ('sealed', 1, 1)",
    ),
    "imported hooks that require a keyword": (
        """
        import abc, exporting
        class Ftp(exporting.Handler, scheme="ftp"): pass
        class Row(metaclass=exporting.Table, table="rows"):
            @abc.abstractmethod
            def f(self): pass
        obj = Ftp, Row
        """,
        """
        import exporting, inspect
        assert exporting.handlers == {got[0].scheme: got[0]} and exporting.Table.names == {got[1].table: got[1]}
        assert inspect.isabstract(got[1]) and not isinstance(1, got[1])
        """,
    ),
    "a hook by value that calls an imported module": (
        """
        import exporting
        class Base:
            def __init_subclass__(cls): exporting.calls.append(cls.label)
        class obj(Base): label = "by value"
        """,
        "import exporting\nassert exporting.calls.count('by value') == 1",
    ),
    "what a module exports": (
        """
        from random import random
        from exporting import EMPTY, NOTHING, UNSET, bump, tally
        import exporting
        exporting.ADDED = object()
        tally.count = 5; random.__self__.seed(1)
        obj = lambda x=NOTHING: x is NOTHING, EMPTY, UNSET, bump, tally, exporting.ADDED, random, random
        """,
        """
        import exporting, random
        is_nothing, empty, unset, bump, tally, added, draw, same_draw = got
        assert is_nothing(exporting.NOTHING) and empty is exporting.EMPTY and type(added) is object
        assert unset is not exporting.UNSET and draw.__self__ is not random.random.__self__ and draw is same_draw
        bump()
        assert tally is not exporting.tally and tally.count == 6
        """,
    ),
    "an imported hook with a keyword that has a default": (
        "import exporting\nclass obj(exporting.Announced, loud=True): pass",
        "import exporting\nassert got.loud is True and got in exporting.announced()",
    ),
    "containers whose own code rebuilds links and locks": (
        """
        import collections, datetime, threading
        class Node:
            parent = None
            def __getstate__(self): return {"name": "node"}
        class Tree(dict):
            def __setitem__(self, key, node): node.parent = self; super().__setitem__(key + "!", node)
        class Row(list):
            def extend(self, nodes):
                for node in nodes: node.parent = self; self.append(node)
        class Tally(collections.Counter):
            def __init__(self, *items): self.lock, self.notes = threading.Lock(), []; super().__init__(*items)
        class Day(datetime.date):
            def __init__(self, *parts): self.lock = threading.Lock()
        class Lazy(collections.defaultdict):
            def __init__(self): super().__init__(self.make); self.size = 2
            def make(self): return [0] * self.size
        class Vivid(collections.defaultdict):
            __getattr__ = collections.defaultdict.__getitem__
        obj = Tree(), Row(), Tally("aab"), Day(2020, 1, 2), Lazy(), Vivid(list)
        obj[0]["a"] = Node(); obj[1].extend([Node()]); obj[2].notes.append(obj[0]); obj[5].name = "n"
        """,
        """
        tree, row, tally, day, lazy, vivid = got
        assert list(tree) == ["a!"] and tree["a!"].parent is tree and len(row) == 1 and row[0].parent is row
        assert tally == {"a": 2, "b": 1} and tally.lock.acquire(False) and tally.notes[0] is tree and day.lock.acquire(False)
        assert lazy["new"] == [0, 0] and vivid.name == "n" and not vivid
        """,
    ),
    "a logger of a class of its own": (
        """
        import logging
        class Loud(logging.Logger): pass
        logging.setLoggerClass(Loud); obj = logging.getLogger("a logger of its own"); logging.setLoggerClass(logging.Logger)
        """,
        "import logging\nassert got is logging.getLogger('a logger of its own') and got.manager is logging.root.manager",
    ),
    "a cause that cannot be loaded, and one that the graph shares with": (
        """
        class Broken(Exception):
            def __reduce__(self): return int, ("no number",)
        request, held = ["request"], KeyError("held")
        obj = ValueError(request), ValueError(), ValueError(), held
        obj[0].__cause__, obj[1].__cause__, obj[2].__cause__ = KeyError(request), Broken(), held
        """,
        """
        assert got[0].__cause__.args[0] is got[0].args[0] and got[2].__cause__ is got[3]
        assert "Broken, which was not loaded" in str(got[1].__cause__)
        """,
    ),
    "annotations in strings": (
        """
        import dataclasses, decimal, sys, threading, typing
        from fractions import Fraction
        Prices, guard = typing.List[decimal.Decimal], threading.Lock()
        Unsendable = type("Unsendable", (), {"guard": guard, "__module__": "elsewhere"})
        @dataclasses.dataclass
        class Order:
            share: "Fraction"
            next: "typing.Optional[Order]" = None
        class Line(typing.NamedTuple): order: "Order"
        def total(line: "Line", more: typing.List["Fraction"]) -> "Prices": pass
        def unresolved(a: "Unsendable", b: "guard", c: "Nowhere", d: "not Python ("): pass
        script = vars(sys.modules["__main__"])
        script.update({name: globals()[name] for name in ("Fraction", "Order", "typing")})
        obj = Order, total, unresolved
        """,
        """
        import decimal, fractions, sys, typing
        Order, total, unresolved = got
        hints = typing.get_type_hints(total)
        assert hints["return"] == typing.List[decimal.Decimal] and hints["more"] == typing.List[fractions.Fraction]
        assert Order.__annotations__["share"] == "Fraction" and unresolved.__annotations__["b"] == "guard"
        if sys.version_info >= (3, 10):
            assert typing.get_type_hints(Order) == {"share": fractions.Fraction, "next": typing.Optional[Order]}
            assert typing.get_type_hints(hints["line"]) == {"order": Order}
        """,
    ),
    "a descriptor that looks itself up in its class": (
        """
        import exporting
        class Gauge: level = exporting.Reading(7)
        obj = Gauge()
        """,
        "assert got.level == 7 and vars(type(got))['level'].owner is type(got)",
    ),
    "finished futures": (
        """
        from concurrent.futures import Future
        obj = Future(), Future(), Future()
        obj[0].add_done_callback(lambda future: None)
        obj[0].set_result([1]); obj[1].set_exception(KeyError("gone")); obj[2].cancel()
        """,
        """
        seen = []
        got[0].add_done_callback(seen.append)
        assert got[0].result(0) == [1] and seen == [got[0]] and got[1].exception(0).args == ("gone",) and got[2].cancelled()
        """,
    ),
    "iterators that have begun": (
        """
        import fractions, itertools as it
        obj = [
            it.count(3), it.count(fractions.Fraction(1, 2), 2), it.count(2 ** 70), it.repeat("a"), it.repeat("b", 3),
            it.chain("a", "bc", "d"), it.chain("a"), it.cycle("ab"), it.cycle("abcd"), it.starmap(pow, [(2, n) for n in range(4)]),
            it.filterfalse(None, [0, 1, "", ()]), it.compress("abcd", [1, 1, 0, 1]),
        ]
        for each in obj: list(it.islice(each, 2))
        next(obj[7])
        """,
        """
        import itertools
        assert [list(itertools.islice(each, 3)) for each in got] == [
            [5, 6, 7], [4.5, 6.5, 8.5], [2 ** 70 + n for n in (2, 3, 4)], list("aaa"), ["b"],
            list("cd"), [], list("bab"), list("cda"), [4, 8], [()], ["d"],
        ]
        """,
    ),
    "a wrapper round an annotated method of an abstract class": (
        """
        import abc, functools
        class timed:
            def __init__(self, function): functools.update_wrapper(self, function)
            def __get__(self, instance, owner): return functools.partial(self.__wrapped__, instance)
        class Base(abc.ABC):
            Size = int
            @timed
            def twice(self, n: Size) -> int: return 2 * n
        obj = Base()
        """,
        "assert got.twice(2) == 4 and vars(type(got))['twice'].__wrapped__.__annotations__['n'] is int",
    ),
    "registrations with abstract base classes": (
        """
        import collections.abc, enum, numbers
        class Deck: pass
        class Unit(enum.Enum): ONE = 1
        collections.abc.Sequence.register(Deck); numbers.Number.register(Unit)
        obj = Deck(), Unit.ONE
        """,
        """
        import collections.abc, numbers
        assert isinstance(got[0], collections.abc.Sequence) and isinstance(got[1], numbers.Number)
        assert not isinstance(got[0], collections.abc.MutableSequence)
        """,
    ),
    "attributes of the standard library's subclasses": (
        """
        import collections, datetime, decimal, fractions, pathlib, random
        class Index(collections.defaultdict):
            def __init__(self, name): super().__init__(list); self.name = name
        class Votes(collections.Counter): __slots__ = ("name",)
        class Day(datetime.date): pass
        class Money(decimal.Decimal): pass
        class Share(fractions.Fraction): __slots__ = ("name",)
        class Place(pathlib.PurePosixPath): pass
        obj = [Index("n"), Votes("aab"), Day(2020, 1, 2), Money("1.5"), Share(1, 2), Place("a")]
        obj[0]["self"].append(obj[0])
        for each in obj[:4] + obj[5:]: each.name_ = "n"
        obj[1].name = obj[4].name = "slot"
        class Dice(random.Random): pass
        obj.append(Dice(1)); obj[-1].sides = 6
        """,
        """
        index, votes, day, money, share, place, dice = got
        assert dice.sides == 6 and dice.random() == type(dice)(1).random()
        assert [each.name_ for each in (index, votes, day, money, place)] == ["n"] * 5 and votes.name == share.name == "slot"
        assert index["self"][0] is index and index["new"] == [] and index.name == "n" and votes["a"] == 2
        assert (day.year, money, share, str(place)) == (2020, 1.5, 0.5, "a")
        """,
    ),
    "dicts whose items are their attributes": (
        """
        import collections
        class Settings(dict):
            __slots__ = ("source", "__dict__")
            def __init__(self, **items): super().__init__(items); self.__dict__ = self; self.source = "file"
        class Ordered(collections.OrderedDict):
            def __init__(self): super().__init__(rate=1); self.__dict__ = self
        class Tagged(dict): pass
        obj = Settings(rate=1, inner=Settings(rate=1)), Ordered(), Tagged(rate=1)
        obj[0].whole, obj[2].rate = obj[0], 3
        """,
        """
        settings, ordered, tagged = got
        for each in (settings, settings.inner, ordered, tagged): each.rate = 2
        assert settings["rate"] == settings["inner"]["rate"] == ordered["rate"] == 2 and tagged["rate"] == 1
        assert settings.whole is settings and settings.source == "file" and "source" not in settings
        """,
    ),
    "containers with constructors and methods of their own": (
        """
        import collections, types
        class Recent(collections.OrderedDict):
            def __init__(self, room): super().__init__(); self.room = room
            def __setitem__(self, key, value):
                super().__setitem__(key, value)
                if len(self) > self.room: self.popitem(last=False)
        class Replay(collections.deque):
            def __init__(self, room, name): super().__init__("ab", room); self.name = name
        class Window(collections.deque):
            def __init__(self, size=3): super().__init__([0] * size)
        class Tags(set):
            def __init__(self, owner, tags=()): super().__init__(tags); self.owner = owner
        class Packet(bytearray):
            def __init__(self, name, data=b""): super().__init__(data); self.name = name
        class Options(types.SimpleNamespace):
            def __init__(self, rate): super().__init__(rate=rate)
        class Audited(dict):
            def __setitem__(self, key, value): self.log.append(key); super().__setitem__(key + "!", value)
        class Doubled(list):
            def extend(self, items): super().extend(2 * each for each in items)
            def append(self, item): self.extend([item])
        obj = Recent(2), Replay(2, "r"), Window(1), Tags("me", [1]), Packet("p", b"x"), Options(3), Audited(), Doubled([1, 2])
        obj[0]["a"], obj[0]["b"] = obj[0], 2
        obj[0].move_to_end("a")
        obj[6].log = []; obj[6]["k"] = 1
        """,
        """
        recent, replay, window, tags, packet, options, audited, doubled = got
        recent["c"] = 3; replay.append("c")
        assert list(recent) == ["a", "c"] and recent["a"] is recent and (list(replay), replay.name) == (["b", "c"], "r")
        assert list(window) == [0] and (tags, tags.owner) == ({1}, "me") and (packet, packet.name) == (b"x", "p")
        assert options.rate == 3 and (audited, audited.log) == ({"k!": 1}, ["k"]) and doubled == [1, 2]
        """,
    ),
    "a container that leaves part of itself to its constructor": (
        """
        import collections
        class Jobs(collections.deque):
            def __init__(self, jobs=()): super().__init__(jobs); self.made = True
            def __setstate__(self, state): self.name = state["name"]
        obj = Jobs("a"); obj.name = "n"
        """,
        "assert list(got) == ['a'] and got.made and got.name == 'n'",
    ),
    "values with constructors of their own": (
        """
        import collections, datetime, decimal, functools, random
        class Vector(tuple):
            def __new__(cls, *parts): return super().__new__(cls, parts)
        class Celsius(float):
            def __new__(cls, fahrenheit): return super().__new__(cls, (fahrenheit - 32) / 1.8)
        class Pair(collections.namedtuple("Pair", "a b")):
            def __new__(cls, text): return super().__new__(cls, *text.split())
        class Flags(frozenset):
            def __new__(cls, *flags): return super().__new__(cls, flags)
        class Money(decimal.Decimal):
            def __new__(cls, amount, unit): self = super().__new__(cls, amount); self.unit = unit; return self
        class Zone(datetime.tzinfo):
            def __init__(self, hours): self.hours = hours
        class Dice(random.Random):
            def __new__(cls, sides): return super().__new__(cls)
            def __init__(self, sides): super().__init__(1); self.sides = sides
        class Step(functools.partial):
            def __new__(cls, name, function): self = super().__new__(cls, function, 3); self.name = name; return self
        class Symbol(str):
            def __new__(cls, text):
                import sys
                return vars(sys).setdefault(f"symbol {id(cls)} {text}", super().__new__(cls, text))
        obj = Vector(1, 2), Celsius(212), Pair("x y"), Flags(1, 2), Money("1.5", "EUR"), Zone(2), Dice(6), Step("s", max), Symbol("a")
        """,
        """
        *plain, money, zone, dice, step, symbol = got
        assert plain == [(1, 2), 100, ("x", "y"), {1, 2}] and type(plain[0]).__name__ == "Vector"
        assert (money, money.unit, zone.hours, step(1), step.name) == (1.5, "EUR", 2, 3, "s")
        assert dice.sides == 6 and dice.random() == type(dice)(1).random() and symbol is type(symbol)("a")
        """,
    ),
    "members of enums whose hooks require a keyword": (
        """
        import enum
        class Tagged:
            by_tag = {}
            def __init_subclass__(cls, *, tag): Tagged.by_tag[tag] = cls
        class Kind(Tagged, enum.Enum, tag="kind"): A = 1
        class Measured(enum.EnumMeta):
            def __new__(meta, name, bases, body, *, unit):
                cls = super().__new__(meta, name, bases, body); cls.unit = unit; return cls
            def __init__(cls, *arguments, unit): pass
        class Length(enum.IntFlag, metaclass=Measured, unit="m"): A, B = 1, 2
        obj = Kind.A, Length.A, Tagged, Measured
        """,
        """
        kind, length, Tagged, Measured = got
        assert Tagged.by_tag == {"kind": type(kind)} and type(kind)(1) is kind and type(kind).__mro__[1] is Tagged
        assert type(type(length)) is Measured and length.unit == "m" and type(length)(3) == length | 2
        """,
    ),
    "new types and type variables": (
        """
        import typing
        Sku = typing.NewType("Sku", int)
        T = typing.TypeVar("T", bound=int, covariant=True)
        obj = Sku, T, typing.List[T]
        """,
        """
        assert got[0](1) == 1 and got[0].__supertype__ is int and got[0].__name__ == "Sku"
        assert got[1].__bound__ is int and got[1].__covariant__ and got[2].__parameters__ == (got[1],)
        """,
    ),
}

if sys.version_info >= (3, 10):
    CASES["parameter specifications"] = (
        """
        import typing
        P = typing.ParamSpec("P")
        def obj(f: typing.Callable[P, int], *args: P.args, **kwargs: P.kwargs): pass
        """,
        """
        hints = got.__annotations__
        assert hints["args"].__origin__ is hints["kwargs"].__origin__ is hints["f"].__parameters__[0]
        """,
    )

if sys.version_info >= (3, 11):
    CASES["exception groups"] = (
        """
        class Batch(ExceptionGroup):
            def __new__(cls, errors, code): return super().__new__(cls, "batch", errors)
            def __init__(self, errors, code): self.code = code
        obj = Batch([KeyError(1)], 5)
        obj.add_note("noted")
        """,
        "assert (got.message, got.code, got.exceptions[0].args, got.__notes__) == ('batch', 5, (1,), ['noted'])",
    )
    CASES["flag boundaries"] = (
        """
        import enum
        class Bits(enum.IntFlag, boundary=enum.CONFORM):
            A = 1
            def __init__(self, value): self.twice = 2 * value
        class Word(enum.StrEnum): ONE = enum.auto()
        obj = Bits, Word.ONE
        """,
        "assert got[0](3) is got[0].A and got[0].A.twice == 2 and str(got[1]) == 'one'",
    )

if sys.version_info >= (3, 12):
    CASES["type parameter syntax"] = (
        """
        class Node[T: Node, *Ts, **P]:
            def first[K: (int, str)](self, key: K) -> T: return key
        type Tree[V: int] = V | list[Tree[V]]
        type Plain = int
        obj = Node, Tree, Plain
        """,
        """
        Node, Tree, Plain = got
        T, Ts, P = Node.__type_params__
        assert T.__bound__ is Node and T.__infer_variance__ and Node.first.__annotations__["return"] is T
        assert Node.first.__type_params__[0].__constraints__ == (int, str) and Node.__parameters__ == (T, Ts, P)
        (V,) = Tree.__type_params__
        assert Tree.__value__ == V | list[Tree[V]] and V.__bound__ is int and Plain.__value__ is int
        """,
    )

if sys.version_info >= (3, 13):
    CASES["type parameter defaults"] = (
        "import typing\nclass Box[T = int]: pass\nobj = Box, typing.TypeVar('U', default=str)",
        "assert got[0].__type_params__[0].__default__ is int and got[1].__default__ is str",
    )

if sys.version_info >= (3, 14):
    CASES["lazy annotations"] = (
        "class Box:\n    size: int\ndef f(x: Undefined): pass\nobj = Box, f",
        "assert got[0].__annotations__ == {'size': int} and got[1].__annotations__ == {'x': 'Undefined'}",
    )
