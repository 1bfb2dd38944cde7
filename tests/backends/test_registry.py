import io
import pickle
import sys
import zlib

import jpype
import pytest
from support import WITH_JVM, J, is_installed, names_in, same

import cloudpickle_jx as jx
from cloudpickle_jx._cli.inspection import inspect
from cloudpickle_jx._core import registry


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_backends", dict(registry._backends))
    monkeypatch.setattr(registry, "OFFERS", dict(registry.OFFERS))
    monkeypatch.setattr(registry, "_carriers", registry._carriers)


class Handle:
    def __init__(self, number):
        self.number = number

    def __reduce__(self):
        raise TypeError("only HandlePickler can")


class HandlePickler(pickle.Pickler):
    def persistent_id(self, obj):
        return f"handle {obj.number}" if type(obj) is Handle else None


class HandleUnpickler(pickle.Unpickler):
    def persistent_load(self, pid):
        assert pid.startswith("handle ")
        return Handle(int(pid.split()[1]))


HANDLES = jx.Backend("handles", HandlePickler, HandleUnpickler)


def test_the_backends_that_ship():
    expected = {"cloudpickle", "jvm", "jpickler", "python"}
    expected |= {"dill"} if is_installed("dill") else set()
    expected |= {"pickle5", "pickle5-python"} if is_installed("pickle5") else set()
    assert set(jx.backends()) == expected


@pytest.mark.optional_backends
@pytest.mark.engine("dill", *(["pickle5"] if sys.version_info < (3, 11) else []))
def test_ci_has_the_optional_backends():
    assert "dill" in jx.backends() and ("pickle5" in jx.backends()) == (sys.version_info < (3, 11))


def test_a_strangers_ids_and_the_users_never_meet():
    class Mine(jx.Pickler):
        def persistent_id(self, obj):
            return "handle 99" if obj is sys.stdin else None

    class MineBack(pickle.Unpickler):
        def persistent_load(self, pid):
            return f"the user's {pid}"

    jx.register_backend(HANDLES)
    file = io.BytesIO()
    Mine(file, backend="handles").dump([Handle(1), sys.stdin])
    handle, mine = MineBack(io.BytesIO(file.getvalue())).load()
    assert handle.number == 1 and mine == "the user's handle 99"
    assert pickle.loads(jx.dumps(Handle(2), backend="handles")).number == 2


def test_unknown_and_unavailable_backends_list_the_others():
    jx.register_backend(jx.Backend("absent", HandlePickler, HandleUnpickler, requires=("no_such_module",)))
    assert "absent" not in jx.backends()
    for name, cause in (("nonsense", "no backend named 'nonsense'"), ("absent", "no_such_module")):
        with pytest.raises(jx.BackendError, match=f"{cause}.*cloudpickle, .*jpickler"):
            jx.dumps(1, backend=name)


def test_a_stream_whose_backend_is_missing_here():
    jx.register_backend(HANDLES)
    data = jx.dumps(1, backend="handles")
    del registry._backends["handles"]
    with pytest.raises(pickle.UnpicklingError, match="no backend named 'handles'.*python"):
        pickle.loads(data)


def test_a_name_is_not_taken_over_by_accident():
    jx.register_backend(HANDLES)
    jx.register_backend(HANDLES)
    for name in ("handles", "python"):
        with pytest.raises(jx.BackendError, match="replace=True"):
            jx.register_backend(jx.Backend(name, pickle.Pickler, pickle.Unpickler))


def test_a_subclass_whose_reducers_a_backend_would_ignore():
    class Custom(jx.Pickler):
        dispatch_table = {}

    with pytest.raises(TypeError, match="ignore"):
        Custom(io.BytesIO(), backend="python")


@pytest.mark.parametrize(
    ("name", "value"),
    [("dispatch_table", {Handle: lambda _: (int, ())}), ("reducer_override", lambda _: (int, ()))],
)
def test_an_instance_whose_reducers_a_backend_would_ignore(name, value):
    file = io.BytesIO()
    pickler = jx.Pickler(file, backend="python")
    setattr(pickler, name, value)
    with pytest.raises(TypeError, match="would ignore"):
        pickler.dump(1)
    assert file.getvalue() == b""


def test_a_strangers_carrier_needs_no_backend_argument():
    class Opener:
        def __reduce__(self):
            return getattr, ("handle {}", "format")

    class ShapeCarrier(jx.Carrier):
        module = __name__
        used = False

        def reducer_for(self, cls):
            return self.reduce if cls is Handle else None

        def reduce(self, handle):
            self.used = True
            return self.anchor, (handle.number,)

        def opener(self):
            return Opener() if self.used else None

    jx.register_backend(jx.Backend("shapes", jx.Pickler, jx.Unpickler, carrier=ShapeCarrier))
    assert pickle.loads(jx.dumps([Handle(1), Handle(2)])) == ["handle 1", "handle 2"]
    assert "format" not in names_in(jx.dumps([1]))


def test_entry_points(script):
    script.write("plug-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: plug\nVersion: 1.0\n")
    script.write(
        "plug-1.0.dist-info/entry_points.txt",
        "[cloudpickle_jx.backends]\nplug = plug:BACKEND\nbroken = no_such_module:BACKEND\n",
    )
    script.write(
        "plug.py",
        """
        import pickle, cloudpickle_jx
        class Loud(pickle.Unpickler):
            def load(self): return super().load().upper()
        BACKEND = cloudpickle_jx.Backend("plug", pickle.Pickler, Loud)
        """,
    )
    script(
        """
        import warnings, cloudpickle_jx as jx
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            jx.dumps(1)
            Path("a.pkl").write_bytes(jx.dumps("quiet", backend="plug"))
            assert "plug" in jx.backends() and "broken" not in jx.backends()
        (report,) = [str(each.message) for each in caught if each.category is RuntimeWarning]
        assert "'broken'" in report and "No module named 'no_such_module'" in report
        """
    )
    script("assert pickle.loads(Path('a.pkl').read_bytes()) == 'QUIET'")


def test_an_entry_point_whose_module_dumps_and_registers_as_it_is_imported(script):
    script.write("plug-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: plug\nVersion: 1.0\n")
    script.write("plug-1.0.dist-info/entry_points.txt", "[cloudpickle_jx.backends]\nplug = plug:BACKEND\n")
    script.write("damaged-1.0.dist-info/entry_points.txt", "[cloudpickle_jx.backends]\nno equals sign\n")
    source = """
        import cloudpickle_jx as jx
        jx.dumps(1)
        class Rounding(jx.Carrier):
            module = "plug"
            def reducer_for(self, cls): return (lambda _: (int, ())) if cls is complex else None
        BACKEND = jx.Backend("plug", jx.Pickler, jx.Unpickler, carrier=Rounding)
    """
    check = "import cloudpickle_jx as jx; assert jx.loads(jx.dumps(1j)) == 0"
    for ending in ("", "    jx.register_backend(BACKEND)"):
        script.write("plug.py", source + ending)
        script(check)
        script("import plug", check)


@pytest.mark.parametrize("protocol", [2, 5])
def test_files_that_jpickler_wrote_without_us(jvm, protocol):
    from jpype.pickle import JPickler

    shared, file = J("java.util.ArrayList")([1]), io.BytesIO()
    JPickler(file, protocol).dump({"a": shared, "b": J("zoo.Hooked").Box(shared)})
    got = jx.loads(file.getvalue())
    assert list(got["a"]) == [1] and same(got["b"].value, got["a"])


def test_such_a_file_in_a_fresh_process(script, classes):
    script(
        WITH_JVM,
        "import jpype.pickle; jpype.pickle.JPickler(open('a', 'wb', 0)).dump(J('zoo.Hooked').Box('x'))",
    )
    load = "import cloudpickle_jx as jx; assert jx.load(open('a', 'rb')).value == 'x'"
    script(load, env={"CLOUDPICKLE_JX_CLASSPATH": str(classes)})
    assert (
        "UnpicklingError: JUnpickler failed with java.lang.ClassNotFoundException"
        in script(load, status=1).stderr
    )


def test_jpickler_refuses_what_it_would_get_wrong(jvm):
    for obj in (jpype.JInt[:]([1, 2, 3])[1:], J("zoo.Plain").Box(1)):
        with pytest.raises(jx.RefusedError, match="default backend"):
            jx.dumps(obj, backend="jpickler")


def test_our_pickler_with_a_strangers_unpickler():
    class Loud(jx.Unpickler):
        def load(self):
            return super().load().upper()

    jx.register_backend(jx.Backend("loud", jx.Pickler, Loud))
    assert pickle.loads(jx.dumps("quiet", backend="loud")) == "QUIET"


def test_a_pickler_that_would_ignore_the_users_persistent_ids():
    class Delegating:
        def __init__(self, file, protocol):
            self.dump = pickle.Pickler(file, protocol).dump

    class Mine(jx.Pickler):
        def persistent_id(self, obj):
            return "key" if obj == "secret" else None

    jx.register_backend(jx.Backend("delegating", Delegating, pickle.Unpickler))
    file = io.BytesIO()
    with pytest.raises(jx.BackendError, match="never calls its persistent_id"):
        Mine(file, backend="delegating").dump(["secret"])
    jx.Pickler(file, backend="delegating").dump([1])
    assert pickle.loads(file.getvalue()) == [1]


def test_inspect_takes_a_payload_that_is_no_pickle():
    class Compressing:
        def __init__(self, file, protocol):
            self.dump = lambda obj: file.write(zlib.compress(pickle.dumps(obj, protocol)))

    jx.register_backend(jx.Backend("zlib", Compressing, pickle.Unpickler))
    assert inspect(jx.dumps([1], backend="zlib"))["backend"] == "zlib"
