"""Python objects come back as they left."""

import copyreg
import importlib.util
import json
import os
import pickle
import threading
from pathlib import Path
from types import MappingProxyType

import cloudpickle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_cases import CASES
from support import Scripts, define, names_in, round_trip

import cloudpickle_jx as jx

VARIANTS = [(None, 5), (None, 2), ("python", 4)]
CHECKER = Path(__file__).with_name("check_cases.py")


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """Every case, loaded in a fresh process per variant: classes must be new to the loader."""
    script = Scripts(tmp_path_factory.mktemp("cases"))
    results = {}
    for backend, protocol in VARIANTS:
        streams = {}
        for name, (source, _) in CASES.items():
            try:
                streams[name] = jx.dumps(define(source)["obj"], protocol, backend=backend)
            except Exception as error:
                results[name, backend, protocol] = f"dump: {error!r}"
        (script.folder / "streams").write_bytes(pickle.dumps(streams))
        checked = json.loads(script.python(CHECKER, "streams").stdout)
        results.update({(name, backend, protocol): text for name, text in checked.items()})
        if (backend, protocol) == VARIANTS[0]:
            checked = json.loads(script.python(CHECKER, "streams", "cloudpickle_jx").stdout)
            results.update({(name, "without this package"): text for name, text in checked.items()})
    return results


@pytest.mark.parametrize("name", CASES)
def test_case(outcomes, name):
    for backend, protocol in VARIANTS:
        assert outcomes[name, backend, protocol] == "holds", outcomes[name, backend, protocol]


@pytest.mark.parametrize("name", CASES)
def test_only_type_syntax_need_this_package(outcomes, name):
    assert (outcomes[name, "without this package"] != "holds") == (name == "type parameter syntax")


LIVE = """
    import enum
    registry, RATE = [], 1
    class Base:
        def __init_subclass__(cls): registry.append(cls)
    class Env(Base):
        made = 0
        def rate(self): return RATE
    class Coin(enum.Enum):
        DIME = 10
        def __init__(self, cents): self.seen = 0
"""


@pytest.mark.parametrize("backend", [None, "python"])
def test_loading_leaves_a_live_class_alone(backend):
    scope = define(LIVE)
    data = jx.dumps([scope["Env"](), scope["Coin"].DIME], backend=backend)
    scope["Env"].made = scope["RATE"] = scope["Coin"].DIME.seen = 5
    env, coin = jx.loads(data)
    assert type(env) is scope["Env"] and coin is scope["Coin"].DIME
    assert (env.made, env.rate(), coin.seen, scope["registry"]) == (5, 5, 5, [scope["Env"]])


def test_plain_pickle_leaves_the_attributes_of_live_members_alone():
    dime = define(LIVE)["Coin"].DIME
    data, dime.seen = jx.dumps(dime), 5
    assert pickle.loads(data) is dime and dime.seen == 5


def test_plain_pickle_leaves_a_live_class_alone_once_installed(script):
    script(
        LIVE,
        """
        import cloudpickle, cloudpickle_jx
        data = cloudpickle.dumps(Env())
        cloudpickle_jx.install()
        Env.made = RATE = 5
        env = pickle.loads(data)
        assert (env.made, env.rate()) == (5, 5)
        """,
    )


def test_in_a_worker_a_newer_definition_wins(script):
    scope = define(LIVE)
    for version in (1, 2):
        scope["Env"].made = scope["Coin"].DIME.seen = version
        (script.folder / str(version)).write_bytes(jx.dumps([scope["Env"], scope["Coin"].DIME]))
    script(
        """
        import cloudpickle_jx as jx
        first = pickle.loads(Path("1").read_bytes())
        jx.dumps(first)
        second = jx.loads(Path("2").read_bytes())
        assert first == second and (first[0].made, first[1].seen) == (2, 2)
        """
    )


def test_a_registered_reducer_beats_our_rules(monkeypatch):
    class Failed(Exception):
        def __init__(self, code):
            pass

    monkeypatch.setitem(copyreg.dispatch_table, Failed, lambda error: (str, ("mine",)))
    assert round_trip(Failed(1)) == "mine"


def test_a_submodule_that_is_imported_later_is_seen(tmp_path, monkeypatch):
    (tmp_path / "late_package").mkdir()
    for name in ("__init__", "part"):
        (tmp_path / "late_package" / f"{name}.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    function = define("import late_package\nf = lambda: late_package.part")["f"]
    assert "late_package.part" not in names_in(jx.dumps(function))
    importlib.import_module("late_package.part")
    assert "late_package.part" in names_in(jx.dumps(function))


MODULE = "import math\nSIZE = 3\nclass Env:\n    def area(self): return math.floor(SIZE ** 2)\ndef make(): return Env()\n"


@pytest.mark.parametrize(
    "importing",
    [
        "sys.path.insert(0, 'lib'); import base; jx.dumps(base.Env); sys.path.remove('lib')",
        "sys.path.insert(0, 'lib'); import pack.base as base; sys.path.remove('lib')",
        "sys.path.insert(0, 'lib'); import loose.base as base; sys.path.remove('lib')",
        "base = from_file('base')",
        "base = from_file('made.up')",
        "base = from_file('colorsys')",
        "base = from_file('json.base')",
        "base = sys.modules['base'] = type(sys)('base'); exec(Path('lib/base.py').read_text(), vars(base))",
    ],
)
def test_a_module_that_cannot_be_imported_by_name_goes_by_value(script, importing):
    for name in ("lib/base.py", "lib/pack/base.py", "lib/loose/base.py"):
        script.write(name, MODULE)
    script.write("lib/pack/__init__.py", "")
    script(
        """
        import importlib.util, json, cloudpickle_jx as jx
        def from_file(name):
            spec = importlib.util.spec_from_file_location(name, "lib/base.py")
            sys.modules[name] = module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
        """,
        importing,
        "Path('a.pkl').write_bytes(jx.dumps([base.Env(), base.make, lambda: base.make()]))",
    )
    script(
        """
        env, make, indirect = pickle.loads(Path("a.pkl").read_bytes())
        assert env.area() == 9 and type(env) is type(make()) is type(indirect())
        """
    )


@pytest.mark.parametrize("obj", ["base.Env()", "base"])
def test_a_module_that_only_the_loader_lacks(script, obj):
    script.write("lib/base.py", MODULE)
    script(
        f"sys.path.append('lib'); import base, cloudpickle_jx as jx; Path('a').write_bytes(jx.dumps({obj}))"
    )
    error = script(
        "import cloudpickle_jx as jx; jx.loads(Path('a').read_bytes())", status=1
    ).stderr.splitlines()[-1]
    assert (
        error.startswith("ModuleNotFoundError: No module named 'base'")
        and "register_pickle_by_value" in error
    )


@pytest.mark.parametrize(
    "library", ["numpy, pytest", pytest.param("numpy, pytest, tlz", marks=pytest.mark.engine("tlz"))]
)
def test_installed_modules_go_by_name(script, library):
    """These make up submodules, and tlz also gives each the __file__ of another."""
    script(
        f"import {library}",
        """
        import cloudpickle_jx as jx
        from support import names_in

        installed = [
            module
            for name, module in sys.modules.copy().items()
            if type(module) is type(sys) and module.__name__ == name
            if "-packages" in (getattr(module, "__file__", None) or "-packages")
        ]
        assert len(installed) > 100
        by_value = [each.__name__ for each in installed if "dynamic_subimport" in names_in(jx.dumps(each))]
        assert not by_value, by_value
        """,
    )


BODIES = [
    "x = 1",
    "x = [1]; y = x",
    "def method(self, n=2, *, k=3): return n * k * RATE",
    "def method(self): return super().__repr__()[:1]",
    "@property\n    def method(self): 'Doc'; return RATE",
    "@classmethod\n    def method(cls): return cls.__name__",
    "@staticmethod\n    def method(): return math.floor(2.5)",
    "def __eq__(self, other): return True",
    "__hash__ = None",
    "x: int = 4",
    "class Inner: x = 2",
    "method = functools.partialmethod(lambda self, n: n, 4)",
    "def __init__(self): self.own = {'a': (1, frozenset([2]))}",
    "def __getstate__(self): return {'own': 'from getstate'}",
    "log = logging.getLogger('a'); keys = {1: 2}.keys()",
]
BASES = [
    "",
    "Base",
    "abc.ABC",
    "typing.Generic[T]",
    "Base, typing.Generic[T]",
    "dict",
    "metaclass=Meta",
    "Exception",
]
VALUES = [
    "lambda n=[1]: n + [RATE]",
    "recursive",
    "functools.partial(recursive, 2)",
    "Base().greet",
    "Colour.RED",
    "Colour",
    "Level.HIGH",
    "T",
    "typing.List[T]",
    "Movie",
    "Pair(1, 2)",
    "Data(1)",
    "Shape",
    "math",
    "type(None), type(len), NotImplemented, Ellipsis",
    "recursive.__code__.co_consts",
    "collections.defaultdict(lambda: 3), collections.OrderedDict(a=1).items()",
    "memoryview(b'ab'), types.MappingProxyType({1: 2}), weakref.WeakSet([Base]), Base",
    "str.upper, [].append, int.__add__, dict.fromkeys, type(recursive).__code__",
    "operator.attrgetter('a.b'), re.compile('a'), OSError(2, 'x', 'f'), StopIteration(3)",
]
PREAMBLE = """
import abc, collections, dataclasses, enum, functools, logging, math, operator, re, sys, types, typing, weakref
RATE, T = 2, typing.TypeVar("T")
def recursive(n=3): return n and n + recursive(n - 1)
class Meta(type):
    def tell(cls): return "meta"
class Base:
    x = 1
    def greet(self): return "hello"
class Colour(enum.Enum):
    RED = "r"
    def method(self): return self.value * 2
class Level(enum.IntEnum): HIGH = 3
class Movie(typing.TypedDict, total=False): title: str
class Shape(typing.Protocol):
    def method(self): ...
Pair = collections.namedtuple("Pair", "a b")
@dataclasses.dataclass(order=True)
class Data:
    a: int
    b: typing.ClassVar[int] = 2
"""
OBSERVE = """
import json, re, types
def observe(obj, depth=0):
    seen = [type(obj).__name__, str(obj.__doc__) if isinstance(obj, (type, types.FunctionType)) else None]
    if isinstance(obj, type):
        seen += [[base.__name__ for base in obj.__mro__], sorted(getattr(obj, "__annotations__", None) or ())]
    elif type(obj).__name__ != "Subject":
        seen.append(re.sub(r"0x\\w+|\\w+\\.<locals>\\.|Subject\\.", "", repr(obj)))
    if depth < 2:
        for name in ("x", "y", "own", "method", "tell", "Inner", "log", "keys", "args", "__total__"):
            seen.append(observe(getattr(obj, name), depth + 1) if hasattr(obj, name) else None)
        if isinstance(obj, (tuple, list)):
            seen += [observe(each, depth) for each in obj]
        elif callable(obj):
            try: seen.append(observe(obj(), depth + 1))
            except Exception as error: seen.append(type(error).__name__)
    return seen
def view(data):
    try: return observe(pickle.loads(data))
    except Exception: return "cannot be loaded"
"""


def test_whatever_cloudpickle_gets_right_stays_right(tmp_path):
    streams = []

    @given(st.lists(st.sampled_from(BODIES), max_size=4), st.sampled_from(BASES), st.permutations(VALUES))
    def collect(bodies, bases, values):
        body = "".join(f"    {each}\n" for each in [*bodies, "pass"])
        scope = define(
            f"{PREAMBLE}class Subject({bases}):\n{body}obj = [Subject, Subject(), *({values[0]},)]"
        )
        expected = define(OBSERVE)["observe"](scope["obj"])
        streams.append(
            (f"{bases}\n{body}{values[0]}", expected, cloudpickle.dumps(scope["obj"]), jx.dumps(scope["obj"]))
        )

    collect()
    for value in VALUES:
        obj = define(f"{PREAMBLE}obj = [{value}]")["obj"]
        streams.append((value, define(OBSERVE)["observe"](obj), cloudpickle.dumps(obj), jx.dumps(obj)))
    script = Scripts(tmp_path)
    (tmp_path / "streams").write_bytes(pickle.dumps(streams))
    loading = "print(json.dumps([view(each[{}]) for each in pickle.loads(Path('streams').read_bytes())]))"
    theirs = json.loads(script(OBSERVE, loading.format(2)).stdout)
    ours = json.loads(script("sys.modules['cloudpickle_jx'] = None", OBSERVE, loading.format(3)).stdout)
    assert sum(seen == stream[1] for seen, stream in zip(theirs, streams)) > len(streams) // 2
    for (source, expected, *_), their_view, our_view in zip(streams, theirs, ours):
        assert not lost(expected, their_view, our_view), source


def lost(expected, theirs, ours):
    """What their copy shows as the original does, and ours does not."""
    if all(isinstance(view, list) and len(view) == len(expected) for view in (expected, theirs, ours)):
        return [part for views in zip(expected, theirs, ours) for part in lost(*views)]
    return [(expected, ours)] if theirs == expected != ours or ours == "cannot be loaded" else []


@pytest.mark.engine("torch")
def test_modules_of_a_class_of_their_own():
    import torch

    assert round_trip(lambda: (torch.ops, torch.backends.cudnn))() == (torch.ops, torch.backends.cudnn)


def test_a_readable_text_file_becomes_its_contents_as_in_cloudpickle(tmp_path):
    (tmp_path / "a").write_text("text")
    with open(tmp_path / "a") as file:
        assert round_trip(file).read() == "text"


def test_a_cause_that_holds_a_weak_reference_does_not_stop_the_exception():
    import weakref

    error, target = ValueError("outer"), threading.Event()
    error.__cause__ = KeyError(weakref.ref(target))
    assert round_trip(error).args == ("outer",)


@pytest.mark.parametrize("protocol", [0, 2])
def test_a_compiled_class_without_a_name_does_not_go_by_value(protocol):
    with pytest.raises(jx.RefusedError):
        jx.dumps(threading.Lock(), protocol)


@pytest.mark.parametrize("mode", ["a+", "w+", "r+"])
def test_a_file_that_is_open_for_writing_too_arrives_read_only(tmp_path, mode):
    (tmp_path / "log").touch()
    with open(tmp_path / "log", mode) as file:
        file.write("text")
        file.seek(1)
        copy = round_trip(round_trip(file))
    assert (copy.read(), copy.getvalue(), copy.name) == ("ext", "text", file.name)
    with pytest.raises(OSError, match="never reach the file"):
        print("more", file=copy)


@pytest.mark.engine("joblib", "pydantic")
def test_a_class_that_holds_its_own_bound_method_reaches_a_pool(script):
    script(
        """
        import cloudpickle_jx, joblib, pydantic
        cloudpickle_jx.install()
        class Order(pydantic.BaseModel):
            qty: int
            @pydantic.field_validator("qty")
            @classmethod
            def doubled(cls, value): return 2 * value
        orders = joblib.Parallel(2)(joblib.delayed(lambda n: Order(qty=n))(n) for n in (1, 2))
        assert [(type(each), each.qty) for each in orders] == [(Order, 2), (Order, 4)]
        """
    )


def test_a_class_that_was_loaded_elsewhere_dumps_to_the_same_bytes(script):
    chain = Path(__file__).with_name("dump_again.py")
    assert int(script.python(chain, "first", env={"PYTHONHASHSEED": "1"}).stdout) > 60
    assert script.python(chain, "again", env={"PYTHONHASHSEED": "2"}).stdout == "[]\n[]\n"


def test_the_environment_is_the_loaders_and_stays_out_of_the_stream(monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    read = define("from os import environ\ndef read(get=environ.get): return environ['TOKEN'], get('TOKEN')")[
        "read"
    ]
    data, view = jx.dumps(read), jx.dumps(MappingProxyType(os.environ))
    digits = jx.fingerprint(os.environ)
    monkeypatch.setenv("TOKEN", "the loader's")
    assert b"hunter2" not in data and pickle.loads(data)() == read() == ("the loader's",) * 2
    assert b"hunter2" not in view and pickle.loads(view)["TOKEN"] == "the loader's"
    assert jx.fingerprint(os.environ) != digits
