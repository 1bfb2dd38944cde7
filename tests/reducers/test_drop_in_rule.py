"""Where cloudpickle's copy works, ours is the same or nearer the original, and loads wherever that does."""

import collections
import datetime
import gzip
import io
import pickle
import random
import threading
from concurrent.futures import Future

import cloudpickle
import exporting
import pytest
from support import TESTS, define, round_trip

import cloudpickle_jx as jx


@pytest.mark.parametrize("version", [2, 3])
def test_what_a_release_wrote_still_loads(version):
    stream = gzip.decompress((TESTS / f"golden/version{version}/python_objects.pkl.gz").read_bytes())
    recent, doubled, vector, error, triple, exported = pickle.loads(stream)
    assert (recent, recent.room, doubled, vector, triple(2)) == ({"a": 1}, 2, [1], (1, 2), 6)
    assert str(error) == "code 3" and error.__cause__.args == ("k",)
    assert exported[0] is exporting.NOTHING and exported[1].name == "<unset>" and 0 <= exported[2]() < 1
    # Version 2 stored by name what can hold state.
    assert (exported[1:] == (exporting.UNSET, random.random)) == (version == 2)


def test_a_loader_needs_no_module_for_what_cloudpickle_leaves_out(script):
    script.write(
        "lib/extras.py",
        "import abc\nMISSING = object()\nclass Kind(abc.ABC): pass\nclass Failed(Exception): pass",
    )
    script(
        """
        sys.path.append("lib")
        import extras, cloudpickle_jx as jx
        from extras import Kind
        @Kind.register
        class Deck: kind: "Kind"
        class Joker(Kind): pass
        def deal(kind: "Kind", other: "extras.Kind") -> "Joker": return "dealt"
        error = ValueError("outer")
        error.__cause__ = extras.Failed("inner")
        Path("a").write_bytes(jx.dumps([extras.MISSING, Deck, deal, error]))
        """
    )
    script(
        """
        sys.modules["cloudpickle_jx"] = None
        missing, Deck, deal, error = pickle.loads(Path("a").read_bytes())
        assert type(missing) is object and Deck() and deal(1, 2) == "dealt" and error.args == ("outer",)
        assert str(error.__cause__) == "extras.Failed, which was not loaded: inner"
        del sys.modules["cloudpickle_jx"]
        sys.path.append("lib")
        missing, Deck, deal, error = pickle.loads(Path("a").read_bytes())
        import extras
        assert missing is extras.MISSING and issubclass(Deck, extras.Kind) and type(error.__cause__) is extras.Failed
        import typing
        assert typing.get_type_hints(deal)["return"].__base__ is extras.Kind
        """
    )


def test_a_class_that_an_annotation_names_shares_its_globals_with_the_graph(script):
    source = """
        import exporting
        count = 0
        class Counter(exporting.Marker):
            def read(self): return count
        def bump(counter: "Counter"):
            global count
            count += 1
    """
    scope = define(source)
    (script.folder / "a").write_bytes(jx.dumps([scope["bump"], scope["Counter"]("c"), scope["bump"]]))
    script(
        "bump, counter, _ = pickle.loads(Path('a').read_bytes()); bump(counter); assert counter.read() == 1"
    )


def test_a_module_that_has_left_the_path_is_the_loaders_own_where_it_has_one(script):
    script.write(
        "lib/plug.py", "state = None\ndef read(): return state\nclass Env:\n def read(self): return read()"
    )
    script.write(
        "lib/locked.py", "import threading\nguard = threading.Lock()\ndef take(): return guard.acquire()"
    )
    importing = "sys.path.insert(0, 'lib'); import plug, locked; sys.path.pop(0)"
    script(
        importing,
        """
        import cloudpickle_jx as jx
        plug.state = "the writer's"
        Path("a").write_bytes(jx.dumps([plug.read, plug.Env(), plug]))
        Path("b").write_bytes(jx.dumps(locked.take))
        """,
    )
    script(
        """
        read, env, module = pickle.loads(Path("a").read_bytes())
        assert read() == "the writer's" and "plug" not in sys.modules
        module.state = "changed"
        assert read() == env.read() == "changed"
        """,
        importing,
        """
        read, env, module = pickle.loads(Path("a").read_bytes())
        assert read is plug.read and type(env) is plug.Env and module is plug and plug.state is None
        assert pickle.loads(Path("b").read_bytes()) is locked.take
        """,
    )


def test_the_scripts_cached_functions(script):
    script(
        """
        import functools, threading, cloudpickle_jx as jx
        guard = threading.Lock()
        @functools.cache
        def guarded():
            with guard: return 1
        @functools.cache
        def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
        assert pickle.loads(jx.dumps([guarded, fib])) == [guarded, fib]
        Path("a").write_bytes(jx.dumps(fib))
        """
    )
    script("fib = print\nassert pickle.loads(Path('a').read_bytes())(80) == 23416728348467685")


@pytest.mark.parametrize("dumps", [jx.dumps, jx.extend.dumps_message])
def test_a_suppressed_context_is_never_written(dumps):
    error = ValueError("the query failed")
    error.__context__, error.__suppress_context__ = OSError("open sesame"), True
    assert b"sesame" not in dumps(error) and pickle.loads(dumps(error)).__suppress_context__


def test_a_cause_obeys_the_picklers_own_hooks():
    class Discreet(jx.Pickler):
        def persistent_id(self, obj):
            return "kept out" if obj == ["by id"] else None

        def reducer_override(self, obj):
            return (str, ("redacted",)) if type(obj) is complex else super().reducer_override(obj)

    class Reader(pickle.Unpickler):
        def persistent_load(self, key):
            return key

    error, file = ValueError(), io.BytesIO()
    error.__cause__ = KeyError()
    error.__cause__.parts = ["by id"], 1j, lambda: 3
    Discreet(file).dump(error)
    kept, redacted, function = Reader(io.BytesIO(file.getvalue())).load().__cause__.parts
    assert (kept, redacted, function()) == ("kept out", "redacted", 3)


def test_a_cause_leaves_its_live_class_alone():
    failed = define("class Failed(Exception): count = 0")["Failed"]
    error = ValueError()
    error.__cause__ = failed()
    data, failed.count = jx.dumps(error), 5
    assert type(jx.loads(data).__cause__) is failed and failed.count == 5


class Ordered(collections.OrderedDict):
    def __init__(self, **items):
        super().__init__(**items)


class Index(collections.defaultdict):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.name = "index"


class Row(list):
    def append(self, item):
        super().append(item)


class Tree(dict):
    def __setitem__(self, key, value):
        super().__setitem__(key, value)


class Batch(list):
    def extend(self, items):
        super().extend(items)


def linked(parent):
    tree = Tree()
    tree.parent = parent
    return tree


class Pair(tuple):
    def __new__(cls, items):
        return super().__new__(cls, items)


class Failed(Exception):
    def __init__(self, inner):
        super().__init__(inner)
        self.__cause__ = inner


@pytest.mark.parametrize(
    "wrap",
    [
        lambda inner: Ordered(next=inner),
        lambda inner: Index(None, {"next": inner}),
        lambda inner: Row([inner]),
        lambda inner: Tree(next=inner),
        lambda inner: Batch([inner]),
        linked,
        lambda inner: Pair([inner]),
        lambda inner: ValueError(inner),
        Failed,
    ],
)
def test_nesting_goes_as_deep_as_under_cloudpickle(wrap):
    nested = [None]
    for _ in range(900):
        nested.append(wrap(nested[-1]))
    depth = 900
    while True:
        try:
            cloudpickle.dumps(nested[depth])
            break
        except pickle.PicklingError:
            depth -= 25
    assert depth > 100 and jx.dumps(nested[depth - 25])


@pytest.mark.parametrize("backend", [None, "python"])
@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_container_that_its_own_class_holds(backend, protocol):
    source = """
        class Rows(list):
            def extend(self, rows):
                for row in rows: self.append(row)
        Rows.shared = Rows([[n] for n in range(1500)])
    """
    rows = define(source)["Rows"].shared
    copy = round_trip(rows, protocol, backend=backend)
    assert copy == rows and not vars(copy)


def test_a_setstate_that_pickle_never_calls_is_not_called():
    class Day(datetime.date):
        def __setstate__(self, state):
            raise AssertionError

    day = Day(2020, 1, 2)
    day.note = ["kept"]
    assert round_trip(day).note == ["kept"]


def test_what_no_constructor_can_rebuild_is_refused_with_its_path():
    class Named(collections.Counter):
        def __init__(self):
            self.guard = threading.Lock()

    with pytest.raises(jx.RefusedError, match=r"obj\.guard"):
        jx.dumps(Named())
    with pytest.raises(jx.RefusedError, match=r"obj\['guard'\]"):
        jx.dumps(Tree(guard=threading.Lock()))
    with pytest.raises(jx.RefusedError, match=r"obj\.parent"):
        jx.dumps(linked(threading.Lock()))
    with pytest.raises(jx.RefusedError, match=r"obj\[0\].*not finished"):
        jx.dumps([Future()])


def test_objects_among_a_functions_constants_belong_to_the_graph():
    function, shared = define("def f(): return 'placeholder'")["f"], exporting.Marker("shared")
    constants = tuple(shared if each == "placeholder" else each for each in function.__code__.co_consts)
    function.__code__ = function.__code__.replace(co_consts=constants)
    copy, held = round_trip([function, shared])
    assert copy() is held


@pytest.mark.engine("pydantic", "cachetools")
def test_generic_models_and_cached_methods(script):
    script.write(
        "boxes.py",
        "import pydantic, typing\nT = typing.TypeVar('T')\nclass Box(pydantic.BaseModel, typing.Generic[T]): item: T",
    )
    script(
        """
        import cachetools, pydantic, typing, cloudpickle_jx as jx
        from boxes import Box
        class Item(pydantic.BaseModel): size: int
        class Prices:
            def __init__(self): self.cache = cachetools.LRUCache(4)
            @cachetools.cachedmethod(lambda self: self.cache)
            def of(self, n): return n + 1
        prices = Prices()
        assert Prices.of(prices, 1) == 2
        Path("a").write_bytes(jx.dumps([Box[int](item=5), Box[Item](item={"size": 1}), prices]))
        """
    )
    script(
        """
        number, boxed, prices = pickle.loads(Path("a").read_bytes())
        from boxes import Box
        assert type(number) is Box[int] and type(boxed) is Box[type(boxed.item)] and type(boxed)(item={"size": "2"}).item.size == 2
        assert prices.of(2) == type(prices).of(prices, 2) == 3 and len(prices.cache) == 2
        """
    )


def test_a_spawned_pool_gets_a_module_that_it_lacks_and_changes_no_later_message(script):
    script.write("lib/plug.py", "state = 'imported'\ndef read(): return state")
    script(
        """
        import multiprocessing, cloudpickle_jx
        from multiprocessing.reduction import ForkingPickler
        if __name__ == "__main__":
            sys.path.insert(0, "lib"); import plug; sys.path.pop(0)
            cloudpickle_jx.install()
            before = bytes(ForkingPickler.dumps(plug.read))
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                assert pool.apply(plug.read) == "imported"
            assert bytes(ForkingPickler.dumps(plug.read)) == before
        """
    )
