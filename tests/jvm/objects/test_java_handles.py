"""Everything that JPype hands out, anywhere in a Python graph."""

import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import jpype
import pytest
from support import PROTOCOLS, WITH_JVM, J, define, names_in, round_trip, same

import cloudpickle_jx as jx

pytestmark = pytest.mark.usefixtures("jvm")


@pytest.mark.parametrize(
    "source",
    [
        "jpype.JString('héllo \\U0001F600')",
        "jpype.JString('')",
        "J('java.lang.Long')(2**40)",
        "J('java.lang.Character')('€')",
        "J('java.lang.Boolean').TRUE",
        "J('java.lang.Float')(0.25)",
        "jpype.JInt(-7)",
        "jpype.JByte(-1)",
        "jpype.JLong(2**62)",
        "jpype.JFloat(0.1)",
        "jpype.JChar('€')",
        "jpype.JBoolean(False)",
        "jpype.JObject(None, J('java.util.List'))",
        "jpype.JObject(None, jpype.JInt[:])",
        "jpype.JObject(None, J('java.lang.Integer'))",
        "jpype.JObject(None, jpype.JString)",
        "jpype.JObject('text', J('java.lang.Object'))",
        "J('java.lang.Number') @ J('java.lang.Integer')(5)",
        "J('java.util.Collection') @ J('java.util.ArrayList')([1])",
        "J('zoo.Plain').class_",
    ],
)
@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_values_keep_their_python_type(source, protocol):
    original = eval(source)
    got = round_trip(original, protocol)
    assert type(got) is type(original)
    assert same(got, None) if same(original, None) else got == original


def test_an_unpaired_surrogate_survives():
    text = jpype.JString(jpype.JChar[:]([0xD800, 65]))
    assert round_trip(text).equals(text)


@pytest.mark.parametrize(
    "source",
    [
        "J('zoo.Plain')",
        "J('zoo.Plain').Suit",
        "J('java.util.Map').Entry",
        "jpype.JInt",
        "jpype.JString",
        "jpype.JObject",
        "jpype.JClass",
        "jpype.JDouble[:, :]",
        "J('zoo.Plain').Box[:]",
        "vars(J('zoo.Plain').Box)['value']",
        "vars(J('zoo.Plain').Colour)['RED']",
        "J('zoo.Plain').chain",
        "J('zoo.Plain').Bus.send",
        "J('java.io.PrintStream').print_",
    ],
)
def test_classes_fields_and_methods_come_back_as_themselves(source):
    assert round_trip(eval(source)) is eval(source)


def test_bound_methods_stay_bound_to_the_copy():
    items, tally = J("java.util.ArrayList")(), J("zoo.Plain").Tally()
    add, append, text, run, items, tally = round_trip(
        (items.add, items.append, items.toString, tally.anonymous(2).run, items, tally)
    )
    add("a")
    append("b")
    run()
    assert text() == "[a, b]" and tally.total == 2


@pytest.mark.parametrize(
    "part", [slice(1, 3), slice(None, None, 2), slice(None, None, -1), slice(4, 1, -2), slice(2, 2)]
)
@pytest.mark.parametrize("kind", [jpype.JInt, jpype.JString])
def test_a_slice_stays_a_view_of_its_array(part, kind):
    values = [1, 2, 3, 4, 5] if kind is jpype.JInt else list("abcde")
    whole = kind[:](values)
    view, whole = round_trip((whole[part], whole))
    assert list(view) == values[part]
    values.reverse()
    whole[:] = values
    assert list(view) == values[part]


def test_exceptions_keep_their_cause_and_can_be_raised():
    error = J("java.io.IOException")("disk", J("java.lang.IllegalStateException")("why"))
    error.__notes__, error.__cause__ = ["from Python"], KeyError("k")
    assert round_trip(error).__cause__.args == ("k",)
    with pytest.raises(J("java.io.IOException")) as caught:
        raise round_trip(error)
    assert caught.value.getCause().getMessage() == "why" and caught.value.__notes__ == ["from Python"]


def test_a_java_exception_as_the_cause_of_a_python_one():
    try:
        try:
            J("java.lang.Integer").parseInt("x")
        except jpype.JException as cause:
            raise ValueError("bad config") from cause
    except ValueError as error:
        got = round_trip(error)
    assert isinstance(got.__cause__, J("java.lang.NumberFormatException"))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_identity_holds_across_wrappers_and_heaps(protocol):
    game = J("orchard.Orchard")(2)
    graph = {"mine": game.pickers[1], "again": game.pickers[1], "game": game, game.pickers[0]: "key"}
    graph["self"], graph["same wrapper"] = graph, game
    got = round_trip(graph, protocol)
    assert same(got["mine"], got["again"]) and same(got["mine"], got["game"].pickers[1])
    assert got[got["game"].pickers[0]] == "key" and got["self"] is got and got["same wrapper"] is got["game"]


def test_in_a_scripts_own_functions_and_classes_in_a_fresh_process(script):
    script(
        WITH_JVM,
        """
        import jpype.imports
        import java.util
        from zoo import Plain
        SHARED = J("java.util.ArrayList")(["x"])
        def make(captured):
            def read(default=SHARED, *, keyword=Plain.Suit.HEARTS) -> Plain.Box:
                from java.lang import StringBuilder
                return same(default, SHARED), same(captured[0], SHARED), str(StringBuilder(str(keyword)))
            return read
        class Env:
            Suit, package, table = Plain.Suit, jpype.JPackage("zoo"), SHARED
            def empty(self): return java.util.HashSet()
        Path("a.pkl").write_bytes(jx.dumps((make([SHARED]), Env())))
        """,
    )
    script(
        """
        read, env = pickle.loads(Path("a.pkl").read_bytes())
        assert read() == (True, True, "HEARTS") and env.empty().isEmpty() and env.table[0] == "x"
        assert env.package.Plain.Suit is env.Suit
        """
    )


def test_no_java_no_trace_while_a_jvm_runs(script):
    scope = define("class Point: pass\nshared = [1]\nobj = [Point(), lambda: shared, shared, shared]")
    data = jx.dumps(scope["obj"])
    assert "jpype" not in names_in(data)
    (script.folder / "a").write_bytes(data)
    script(
        "sys.modules['cloudpickle_jx'] = None; got = pickle.loads(Path('a').read_bytes())",
        "assert got[1]() is got[2] is got[3]",
    )


def test_one_pickler_keeps_java_identity_from_dump_to_dump():
    game, file = J("orchard.Orchard")(2), io.BytesIO()
    pickler = jx.Pickler(file)
    for obj in (
        game,
        "nothing from Java",
        [J("java.lang.Object")()],
        J("zoo.Plain").Box(game.pickers[1]),
        game.pickers,
    ):
        pickler.dump(obj)
    file.seek(0)
    unpickler = pickle.Unpickler(file)
    game, _, _, box, pickers = (unpickler.load() for _ in range(5))
    assert same(box.value, game.pickers[1]) and same(pickers, game.pickers)


@pytest.mark.parametrize("one_pickler", [False, True])
@pytest.mark.parametrize("one_unpickler", [False, True])
def test_several_dumps_in_one_file_however_they_are_paired(one_pickler, one_unpickler):
    file = io.BytesIO()
    pickler = jx.Pickler(file)
    for n in range(3):
        boxes = [J("zoo.Plain").Box(n), J("zoo.Plain").Box(-n)]
        pickler.dump(boxes) if one_pickler else jx.dump(boxes, file)
    file.seek(0)
    load = jx.Unpickler(file).load if one_unpickler else lambda: pickle.load(file)
    assert [[box.value for box in load()] for _ in range(3)] == [[0, 0], [1, -1], [2, -2]]


def test_threads_and_nesting():
    class Sealed:
        def __init__(self, inner):
            self.inner = inner

        def __getstate__(self):
            return jx.dumps(self.inner)

        def __setstate__(self, state):
            self.inner = jx.loads(state)

    def copy(n):
        box = J("zoo.Plain").Box
        before, sealed, after = round_trip([box(n), Sealed([box(n + 1)]), box(n + 2)])
        return before.value, sealed.inner[0].value, after.value

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(copy, range(300))) == [(n, n + 1, n + 2) for n in range(300)]


def test_convert_strings(script):
    script(
        """
        import jpype, cloudpickle_jx as jx
        from support import J, start_jvm
        start_jvm(convertStrings=True)
        Path("a.pkl").write_bytes(jx.dumps([jpype.JString("a"), J("zoo.Plain").Box("b"), J("zoo.Plain").chain]))
        """
    )
    script(
        """
        import jpype
        text, box, _ = pickle.loads(Path("a.pkl").read_bytes())
        assert isinstance(text, jpype.JString) and type(box.value) is str
        """
    )
