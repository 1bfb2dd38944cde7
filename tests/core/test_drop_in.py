"""`import cloudpickle_jx as cloudpickle` changes nothing that a program relies on."""

import collections
import copyreg
import gc
import inspect
import io
import pickle
import weakref

import cloudpickle
import pytest
from support import PROTOCOLS, TESTS, J, is_installed, same

import cloudpickle_jx as jx
from cloudpickle_jx._core import upstream

PROGRAMS = TESTS / "core" / "programs"


class Point:
    def __init__(self, x):
        self.x = x


class Pipe:
    """A file that can only be read, or written, from start to end."""

    def __init__(self, data=b""):
        self.buffer = io.BytesIO(data)
        self.read, self.readline, self.write = self.buffer.read, self.buffer.readline, self.buffer.write


def test_every_public_name_is_there():
    assert set(cloudpickle.__all__) <= set(jx.__all__)
    assert [name for name in dir(cloudpickle) if not name.startswith("_") and not hasattr(jx, name)] == []
    assert jx.CloudPickler is jx.Pickler and issubclass(jx.Pickler, cloudpickle.Pickler)


@pytest.mark.parametrize("name", ["dump", "dumps", "load", "loads", "Pickler"])
def test_signatures_only_gain_a_keyword(name):
    def described(function):
        parameters = inspect.signature(function).parameters.values()
        return [(each.name, each.kind, each.default) for each in parameters if each.name != "backend"]

    assert described(getattr(jx, name)) == described(getattr(cloudpickle, name))


def test_cloudpickles_private_names_have_not_moved():
    assert upstream.is_compatible(cloudpickle.cloudpickle)
    assert type(upstream.CLOUDPICKLE.reducers) is dict and property in upstream.CLOUDPICKLE.reducers
    for maker in (upstream.CLOUDPICKLE.make_class, upstream.CLOUDPICKLE.make_enum):
        assert list(inspect.signature(maker).parameters)[upstream.TRACKING_ID_POSITION] == "class_tracker_id"
    assert upstream.SUBMODULES_KEY in inspect.getsource(upstream.CLOUDPICKLE.fill_function)
    assert upstream.ABC_REGISTRY_KEY in inspect.getsource(upstream.CLOUDPICKLE.fill_class)


def test_a_program_with_no_java_imports_nothing_for_java_or_workers(script):
    script(
        """
        import cloudpickle_jx as jx
        assert jx.loads(jx.dumps(lambda: 1))() == 1
        assert not [name for name in sys.modules if name.startswith(("cloudpickle_jx._jvm", "cloudpickle_jx._install"))]
        assert {"install", "json"} <= set(dir(jx)) and jx.install.__module__ == "cloudpickle_jx"
        """
    )


def test_importing_and_installing_import_no_engine(script):
    script(
        """
        import cloudpickle_jx
        cloudpickle_jx.loads(cloudpickle_jx.dumps(lambda: 1))
        cloudpickle_jx.install()
        engines = "jpype _jpype numpy torch ray dask distributed joblib loky dill gymnasium multiprocessing"
        assert not set(engines.split()) & set(sys.modules)
        import cloudpickle
        cloudpickle_jx.uninstall()
        assert cloudpickle_jx.dumps([1, {"a": b"b"}]) == cloudpickle.dumps([1, {"a": b"b"}])
        """
    )


def test_streams_load_where_only_cloudpickle_is(script):
    script.python(PROGRAMS / "dump_python_only.py")
    script(
        """
        sys.modules["cloudpickle_jx"] = sys.modules["jpype"] = None
        order, failed, cached = pickle.loads(Path("a.pkl").read_bytes())
        assert (order.name, str(failed), cached()) == ("LOW", "code 3", 5)
        """
    )


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_unseekable_files_with_several_dumps(jvm, protocol):
    out = Pipe()
    for obj in (lambda: 1, J("zoo.Plain").Box(2), "three"):
        jx.dump(obj, out, protocol)
    source = Pipe(out.buffer.getvalue())
    assert (jx.load(source)(), jx.load(source).value, jx.load(source)) == (1, 2, "three")
    with pytest.raises(EOFError):
        jx.load(source)


@pytest.mark.parametrize("kind", [bytearray, memoryview, pickle.PickleBuffer])
@pytest.mark.parametrize("protocol", [2, 5])
def test_loads_takes_any_buffer(jvm, kind, protocol):
    large, box = jx.loads(kind(jx.dumps([bytes(100_000), J("zoo.Plain").Box(2)], protocol)))
    assert large == bytes(100_000) and box.value == 2


def test_a_subclass_with_its_own_reducer_override(jvm):
    class Doubling(jx.Pickler):
        def reducer_override(self, obj):
            return (Point, (obj.x * 2,)) if type(obj) is Point else super().reducer_override(obj)

    file = io.BytesIO()
    Doubling(file).dump([Point(2), lambda: 1, property(), J("zoo.Plain").Box(3)])
    point, function, _, box = pickle.loads(file.getvalue())
    assert (point.x, function(), box.value) == (4, 1, 3)


@pytest.mark.parametrize("where", ["class", "chained", "instance"])
def test_dispatch_tables(where):
    table = {Point: lambda point: (str, (point.x,))}
    if where == "chained":
        table = collections.ChainMap(table, jx.Pickler.dispatch_table)
    file = io.BytesIO()
    pickler = type("Custom", (jx.Pickler,), {} if where == "instance" else {"dispatch_table": table})(file)
    if where == "instance":
        pickler.dispatch_table = table
    pickler.dump([Point(1), lambda: 2])
    text, function = pickle.loads(file.getvalue())
    assert (text, function()) == ("1", 2)


def test_reducers_that_are_registered_after_the_pickler_was_made(monkeypatch):
    file = io.BytesIO()
    pickler = jx.Pickler(file)
    pickler.dump(Point(1))
    monkeypatch.setitem(copyreg.dispatch_table, Point, lambda point: (str, ("copyreg",)))
    pickler.dump(Point(2))
    monkeypatch.setitem(
        cloudpickle.CloudPickler.dispatch_table.maps[0], Point, lambda point: (str, ("cloudpickle",))
    )
    pickler.dump(Point(3))
    file.seek(0)
    unpickler = jx.Unpickler(file)
    assert (unpickler.load().x, unpickler.load(), unpickler.load()) == (1, "copyreg", "cloudpickle")


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("dumps_before", [0, 1, 3000])
def test_a_failed_dump_is_taken_back(protocol, dumps_before):
    file, early, late = io.BytesIO(), ["early"], ["late"]
    pickler = jx.Pickler(file, protocol)
    for n in range(dumps_before):
        pickler.dump([early, str(n)])
    with pytest.raises(TypeError):
        pickler.dump([early, late, "x" * 100_000, (n for n in ())])
    pickler.dump([early, late, late])
    file.seek(0)
    unpickler = pickle.Unpickler(file)
    *before, last = (unpickler.load() for _ in range(dumps_before + 1))
    assert last == [early, late, late] and last[1] is last[2] and all(each[0] is last[0] for each in before)


def test_a_dump_keeps_nothing_alive():
    gc.disable()
    try:
        point = Point(lambda: 1)
        watch = weakref.ref(point)
        jx.dumps(point)
        jx.Pickler(io.BytesIO()).dump(point)
        jx.dumps([point, watch])
        del point
        assert watch() is None
    finally:
        gc.enable()


def test_a_users_find_class_sees_the_names_in_a_java_stream(jvm):
    class Renaming(pickle.Unpickler):
        def find_class(self, module, name):
            return collections.UserDict if name == "Point" else super().find_class(module, name)

    point, box = Renaming(io.BytesIO(jx.dumps([Point(1), J("zoo.Plain").Box(2)]))).load()
    assert type(point) is collections.UserDict and box.value == 2


@pytest.mark.engine("torch")
@pytest.mark.parametrize("zipped", [True, False])
def test_torch_save_and_load(jvm, zipped):
    import torch

    game, weights, file = J("orchard.Orchard")(1), torch.arange(6.0), io.BytesIO()
    state = {
        "weights": weights,
        "view": weights[2:],
        "game": game,
        "picker": game.pickers[0],
        "rate": lambda: 3,
    }
    torch.save(state, file, pickle_module=jx, _use_new_zipfile_serialization=zipped)
    for module in (jx, pickle):
        file.seek(0)
        got = torch.load(file, pickle_module=module, weights_only=False)
        got["weights"][2] = 9
        assert got["view"][0] == 9 and got["rate"]() == 3 and same(got["picker"], got["game"].pickers[0])


@pytest.mark.skipif(
    not (is_installed("test") and is_installed("test.pickletester")),
    reason="this Python ships without its tests",
)
@pytest.mark.parametrize("with_jvm", [False, True])
def test_cpythons_pickletester_fails_nothing_that_cloudpickle_passes(script, with_jvm):
    script.python(PROGRAMS / "run_pickletester.py", *["jvm"] * with_jvm, timeout=240)
