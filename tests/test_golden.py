"""What any released version has stored still loads."""

import sys

import pytest
from support import TESTS, Scripts, run_command

from cloudpickle_jx import format

GOLDEN = TESTS / "golden"
VERSIONS = range(1, format.VERSION + 1)

CHECKS = """
import gzip, io, jpype, cloudpickle_jx as jx
def read(name): return gzip.decompress(Path(folder, name + ".gz").read_bytes())
graphs = [pickle.loads(read(f"java_{name}.pkl")) for name in ("protocol2", "protocol5", "python", "installed")]
if Path(folder, "java_plain.pkl.gz").exists(): graphs.append(pickle.loads(read("java_plain.pkl")))
graphs.append(jx.json.loads(read("java.json")))
assert graphs[-1]["plain"] == {1: (float("inf"),)}
J = jpype.JClass
same = lambda a, b: J("java.lang.System").identityHashCode(a) == J("java.lang.System").identityHashCode(b)
for graph in graphs:
    relic = graph["relic"]
    parts = relic.parts
    assert same(relic.self, relic) and relic.weight == 2.5 and same(graph["cast"], parts)
    assert all(parts[key].equals(value) for key, value in J("Relic").contents().items())
    assert (parts["scroll"].title, parts["scroll"].lines) == ("Zo\\u00eb \\u20ac", 7)
    assert parts["queue"].poll() == 1 and parts["random"].nextInt() == J("java.util.Random")(1).nextInt()
    assert parts["error"].getCause().getMessage() == "why" and type(graph["cast"]) is J("java.util.Map")
    relic.large[8998] = 1
    assert list(graph["slice"]) == [1, 42]
    age, make, size, package, number = graph["handles"]
    assert age is J("Relic").Age and make().weight == 2.5 and size() == parts.size()
    assert package.Map is J("java.util.Map") and type(number) is jpype.JInt
    assert J("java.util.OptionalInt").empty().orElseGet(graph["proxy"]) == 1
    relic.callback()
    assert graph["calls"] == []
assert pickle.loads(read("jpickler.pkl")).lines == 7
unpickler = pickle.Unpickler(io.BytesIO(read("two_dumps.pkl")))
assert same(unpickler.load().parts, unpickler.load())
"""


@pytest.fixture
def run(tmp_path):
    run_command(["javac", "-d", tmp_path / "classes", *GOLDEN.glob("*.java")])
    environment = {"CLOUDPICKLE_JX_CLASSPATH": str(tmp_path / "classes")}
    return lambda version, *sources: Scripts(tmp_path)(
        f"folder = {str(GOLDEN / f'version{version}')!r}", *sources, env=environment
    )


@pytest.mark.parametrize("version", VERSIONS)
def test_java_streams(run, version):
    again = (
        "assert jx.loads(jx.dumps(J('Relic').make())).parts['lists'].equals(J('Relic').contents()['lists'])"
    )
    assert run(version, CHECKS, again).stderr == ""


@pytest.mark.parametrize("version", VERSIONS[1:])
def test_code_and_static_state(run, version):
    run(
        version,
        f"version = {version}",
        """
        import gzip, jpype
        def read(name): return gzip.decompress(Path(folder, name + ".gz").read_bytes())
        heirloom = pickle.loads(read("heirloom.pkl"))
        if version > 2:
            # A hook changes this superclass, so the rest of it is as under the JDK.
            stocked, label = heirloom.getClass().getDeclaredField("stocked"), jpype.JClass("Heirloom$Shelf").class_.getDeclaredField("label")
            stocked.setAccessible(True), label.setAccessible(True)
            assert label.get(stocked.get(heirloom)) is None
            label.set(stocked.get(heirloom), "top")
        assert heirloom.use() == read("heirloom.txt").decode()
        pair = pickle.loads(read("code.pkl"))
        assert (pair.total(), pair.price.scaled(2)(), repr(pair._replace(total=1))) == (6, 10, "Pair(price=Price(cents=5), total=1)")
        """,
    )


@pytest.mark.parametrize("version", VERSIONS[2:])
def test_fields_that_were_left_out(run, version):
    run(
        version,
        """
        import gzip
        scroll = pickle.load(gzip.open(Path(folder, "left_out.pkl.gz")))
        assert (scroll.title, scroll.lines) == (None, 9)
        """,
    )


@pytest.mark.parametrize("version", VERSIONS[2:])
def test_static_state_that_was_asked_for(run, version):
    run(
        version,
        """
        import gzip
        def read(name): return gzip.decompress(Path(folder, name + ".gz").read_bytes())
        estate, state = pickle.loads(read("estate_with_statics.pkl"))
        state.restore()
        assert estate.identities() == "=" * 13 + " true true", estate.identities()
        assert estate.state() == read("estate.txt").decode(), estate.state()
        """,
    )


@pytest.mark.parametrize("version", VERSIONS[2:])
def test_plain_superclasses_and_the_order_of_a_set(run, version):
    run(
        version,
        """
        import gzip
        trust, order = pickle.load(gzip.open(Path(folder, "trust.pkl.gz")))
        assert (trust.funds(), trust.order()) == ("5 1900 0 1900", order)
        """,
    )


@pytest.mark.parametrize("version", VERSIONS[2:])
def test_public_names(run, version):
    run(
        version,
        """
        import gzip, operator, cloudpickle_jx as jx
        names = pickle.load(gzip.open(Path(folder, "names.pkl.gz")))["names"]
        assert names.pop("__version__") and "statics" in names
        assert names == {name: operator.attrgetter(name)(jx) for name in names}
        """,
    )


def test_version_2_gives_its_static_state_to_the_classes_that_its_load_initializes(run):
    run(
        2,
        """
        import gzip
        def read(name): return gzip.decompress(Path(folder, name + ".gz").read_bytes())
        estate = pickle.loads(read("estate.pkl"))
        assert estate.identities() == "=" * 13 + " true true", estate.identities()
        assert estate.state() == read("estate.txt").decode()
        """,
    )


def test_version_2_changes_no_class_in_use(run):
    run(
        2,
        """
        import gzip, os, jpype, pytest, cloudpickle_jx as jx
        jpype.startJVM(classpath=[os.environ["CLOUDPICKLE_JX_CLASSPATH"]])
        jpype.JClass("Estate")()
        with pytest.warns(jx.StaticStateWarning, match="is in use here"):
            estate = pickle.loads(gzip.decompress(Path(folder, "estate.pkl.gz").read_bytes()))
        assert str(estate.state()).startswith("[0, [], [], 0, {}, 0.0, 0, 0, "), estate.state()
        """,
    )


def test_version_2_gives_plain_superclasses_back_field_by_field(run):
    run(
        2,
        """
        import gzip
        def read(name): return gzip.decompress(Path(folder, name + ".gz").read_bytes())
        assert pickle.loads(read("bequest.pkl")).use() == read("bequest.txt").decode()
        assert list(pickle.loads(read("kindled.pkl")).logs) == ["oak"]
        """,
    )


@pytest.mark.skipif(
    sys.version_info < (3, 12), reason="classes by value need the Python that wrote them, or later"
)
@pytest.mark.parametrize("version", VERSIONS)
def test_python_streams(run, version):
    run(
        version,
        """
        import gzip
        coin, tree = (pickle.load(gzip.open(Path(folder, f"{name}.pkl.gz"))) for name in ("enum", "alias"))
        assert coin.colour == "silver" and type(coin).TEN is coin
        assert tree.__value__.__args__[1].__args__[0].__origin__ is tree
        """,
    )
