import collections
import datetime
import fractions
import pathlib
import random
import threading
import types

import jpype
import numpy as np
import pytest
from support import J

from cloudpickle_jx._testing.specimens import Holder
from cloudpickle_jx.testing import diff

pytestmark = pytest.mark.usefixtures("jvm")


class Forgetful:
    __slots__ = ("kept", "__dict__")

    def __init__(self, kept, dropped):
        self.kept, self.dropped = kept, dropped

    def __getstate__(self):
        return {}


def box(value):
    return J("zoo.Plain$Box")(value)


def java(name, *arguments):
    return J(f"java.util.{name}")(*arguments)


def callback(*children):
    return jpype.JProxy("java.util.function.Supplier", inst=Holder(*children))


def advanced(generator, steps):
    for _ in range(steps):
        generator.nextInt()
    return generator


#: By the path of the one difference: a graph that depends on a number.
VARYING = {
    "obj": lambda n: n,
    "obj['a'][1]": lambda n: {"a": [0, n]},
    "obj.kept": lambda n: Forgetful(n, 0),
    "obj.dropped": lambda n: Forgetful(0, n),
    "obj.x": lambda n: types.SimpleNamespace(x=n),
    "obj[0]": lambda n: collections.deque([n]),
    "obj['k']": lambda n: collections.defaultdict(list, k=n),
    "obj[1][0]": lambda n: np.array([[0, 0], [n, 0]]),
    "obj.__closure__['n']": lambda n: lambda: n,
    "obj.<element>.children[0]": lambda n: {Holder(n), Holder("same")},
    "obj[2]": lambda n: jpype.JInt[:]([0, 0, n]),
    "obj['units'][0].value": lambda n: {"units": java("ArrayList", [box(n)])},
    "obj['map'].value": lambda n: java("HashMap", {"map": box(n)}),
    "obj.<element>.value": lambda n: java("HashSet", [box(n), box("same")]),
    "obj.value.children[0]": lambda n: box(callback(n)),
    "obj.value.value": lambda n: J("java.util.Optional").of(box(n)),
    "obj[3]": lambda n: [0, 0, 0, advanced(java("Random", 1), n)],
    "obj.message": lambda n: J("java.lang.Exception")(str(n)),
}


@pytest.mark.parametrize("path", VARYING)
def test_a_difference_is_found_at_its_path(path):
    make = VARYING[path]
    assert not diff(make(1), make(1))
    assert [each.path for each in diff(make(1), make(2))] == [path]


@pytest.mark.parametrize(
    "pair",
    [
        lambda: (1, 1.0),
        lambda: (0.0, -0.0),
        lambda: ([None], [None, None]),
        lambda: ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        lambda: ({1, 2}, {1, 3}),
        lambda: (np.zeros(2, "int32"), np.zeros(2, "float32")),
        lambda: (np.array(["a"]), np.array(["b"])),
        lambda: (datetime.date(2000, 1, 1), datetime.date(2000, 1, 2)),
        lambda: (fractions.Fraction(1, 2), fractions.Fraction(1, 3)),
        lambda: (random.Random(1), random.Random(2)),
        lambda: (ValueError("a"), ValueError("b")),
        lambda: (types.MappingProxyType({1: 1}), types.MappingProxyType({1: 2})),
        lambda: (lambda: 1, lambda: 2),
        lambda: (jpype.JInt(1), jpype.JLong(1)),
        lambda: (java("ArrayList"), J("java.util.List") @ java("ArrayList")),
        lambda: (jpype.JInt[:](4)[1:], jpype.JInt[:](4)[:3]),
        lambda: (java("Date", 1), java("Date", 2)),
        lambda: (J("java.lang.StringBuilder")("a"), J("java.lang.StringBuilder")("b")),
        lambda: (java("LinkedHashSet", ["a", "b"]), java("LinkedHashSet", ["b", "a"])),
        lambda: (java("TreeSet"), java("TreeSet", J("java.util.Collections").reverseOrder())),
    ],
)
def test_other_values_differ(pair):
    assert diff(*pair())
    assert not diff(pair()[0], pair()[0])


def test_what_does_not_count():
    used, fresh = pathlib.PurePath("a/b"), pathlib.PurePath("a/b")
    hash(used)
    price, word = J("java.math.BigDecimal")("1.5"), ("a",)
    price.toString()
    assert not diff(
        [used, price, java("ArrayList", 1000), float("nan"), word, word, threading.Lock()],
        [
            fresh,
            J("java.math.BigDecimal")("1.5"),
            java("ArrayList"),
            float("nan"),
            word,
            (*word,),
            threading.Lock(),
        ],
    )


def test_sharing_counts_across_the_heaps():
    unit = box(1)
    found = diff([unit, java("ArrayList", [unit])], [unit, java("ArrayList", [box(1)])])
    assert str(found) == "obj[1][0]: is the same object as obj[0] only in the first"


def test_sharing_counts_inside_an_object_that_both_graphs_hold():
    game = Holder([])
    assert diff([game, game.children[0]], [game, []])


def test_a_view_differs_from_one_of_another_map():
    table = java("HashMap", {"a": 1})
    assert diff([table, table.keySet()], [table, java("HashMap", table).keySet()])


def test_a_key_that_its_table_no_longer_finds():
    lost = java("HashSet", [key := java("ArrayList", [1])])
    key.add(2)
    assert "is found by its table only in the second" in str(diff(lost, java("HashSet", [key])))


def test_members_that_look_alike_are_matched_by_what_holds_them():
    def graph(shift):
        members = [Holder() for _ in range(200)]
        owners = {Holder(Holder(each)) for each in members}
        return set(members), owners, set(members[:100]), set(members[100 - shift : 200 - shift])

    assert not diff(graph(0), graph(0))
    assert diff(graph(0), graph(1))


def test_depth_needs_no_recursion():
    def chain(last):
        for _ in range(20_000):
            last = [last]
        return last

    assert [each.reason for each in diff(chain(1), chain(2))] == ["1 != 2"]


@pytest.mark.engine("pandas")
def test_frames_count_by_their_values():
    import pandas

    built = pandas.DataFrame({"a": [1]})
    built["b"] = [2]
    assert not diff(built, pandas.DataFrame({"a": [1], "b": [2]}))
    assert diff(built, pandas.DataFrame({"a": [1], "b": [3]}))
