"""copy_without(), and the refusals that print the line which calls it."""

import copy
import io
import pickle
import threading

import pytest
from support import ROOT, J, round_trip, same

import cloudpickle_jx as jx

pytestmark = pytest.mark.usefixtures("jvm", "installed", "taking_back")


def by_pickler(obj):
    file = io.BytesIO()
    jx.Pickler(file, 2).dump(obj)
    return pickle.loads(file.getvalue())


ROUTES = {
    "deepcopy": copy.deepcopy,
    "dumps": round_trip,
    "Pickler": by_pickler,
    "pickle": lambda obj: pickle.loads(pickle.dumps(obj)),
    "json": lambda obj: jx.json.loads(jx.json.dumps(obj)),
}
every_route = pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)


@pytest.fixture
def taking_back():
    yield
    for name in ("Client", "Heir", "Tangle", "Hooked", "External"):
        jx.copy_without(live(name))


def live(name):
    return J(f"live.Live${name}")


def connected(name="Client"):
    client = live(name)()
    client.connect("first")
    return client


def lines_in(text):
    return [line.strip() for line in str(text).splitlines() if "copy_without(" in line]


@every_route
def test_fields_are_left_out_and_each_copy_is_completed(route):
    client = connected()
    client.other = J("java.util.ArrayList")([client, connected()])
    jx.copy_without(live("Client"), "reader", "cache", then=lambda each: each.connect(f"at {each.handle}"))
    jx.copy_without("live.Live.Client", "handle")
    first, again = route([client, client])
    for each in (first, first.other[1], route(first)):
        assert (str(each), each.cache) == ("9 at 0", None)
    assert same(first, again) and same(first.other[0], first)
    assert (str(client), list(client.cache), client.handle) == ("9 first", ["kept"], 77)


@every_route
def test_then_runs_once_for_each_copy_inner_ones_and_superclasses_first(route):
    calls = []
    outer, inner = connected("Heir"), connected()
    outer.other, outer.score = inner, 1
    jx.copy_without(live("Client"), "reader", then=lambda each: calls.append("replaced"))
    jx.copy_without(live("Client"), then=lambda each: calls.append(int(each.score)))
    jx.copy_without(live("Heir"), "writer", then=lambda each: calls.append("heir"))
    route({"outer": outer, "inner": inner})
    assert calls == [9, 1, "heir"]


def test_a_subclass_may_leave_out_an_inherited_field_for_itself_alone():
    jx.copy_without(live("Heir"), "writer", "cache")
    for route in ROUTES.values():
        assert route(live("Heir")()).cache is None and list(route(live("Client")()).cache) == ["kept"]


class Holder:
    def __init__(self, client):
        self.client = client

    def __setstate__(self, state):
        self.seen = str(state["client"])

    def run(self):
        pass


@every_route
def test_python_sees_a_copy_complete_even_behind_a_callback(route):
    jx.copy_without(live("Client"), "reader", then=lambda each: each.connect("again"))
    assert route(Holder(connected())).seen == "9 again"
    inner = connected()
    tasks = J("java.util.ArrayList")([J("java.util.function.Supplier") @ [inner].pop])
    if route is not copy.deepcopy:  # It shares the methods of built-in objects.
        assert str(route(tasks)[0]()) == "9 again"


@every_route
def test_hooks_do_not_see_the_fields(route):
    hooked, external = live("Hooked")(), live("External")()
    external.reader, hooked.self, external.score = hooked.reader, hooked, 3
    for name in ("Hooked", "External"):
        jx.copy_without(live(name), "reader")
    hooked, external = route([hooked, external])
    assert (hooked.reader, external.reader, hooked.score, external.score) == (None, None, 9, 3)
    assert same(hooked.self, hooked)


def test_explain_does_not_miss_what_is_left_out():
    external = live("External")()
    external.reader = J("java.lang.Thread")()
    jx.copy_without(live("External"), "reader")
    assert not jx.explain(external)


def test_what_makes_no_new_connection():
    calls, client = [], connected()
    jx.copy_without(live("Client"), "reader", then=calls.append)
    assert same(copy.copy(client).reader, client.reader)
    assert jx.fingerprint(client) == jx.fingerprint(live("Client")()) and not jx.explain(client)
    assert calls == []


@every_route
def test_an_error_of_then_reaches_the_caller(route):
    jx.copy_without(live("Client"), "reader", then=lambda each: 1 // 0)
    with pytest.raises(ZeroDivisionError):
        route(connected())


def test_a_then_that_cannot_be_pickled_is_named():
    lock = threading.Lock()
    jx.copy_without(live("Client"), "reader", then=lambda each: each.connect(str(lock.locked())))
    assert str(copy.deepcopy(connected())) == "9 False"
    with pytest.raises(jx.RefusedError, match=r"obj\[0\].<then of copy_without>.*lock"):
        jx.dumps([connected()])


def test_mistakes_are_named():
    with pytest.raises(ValueError, match=r"no instance field 'raeder'.*reader"):
        jx.copy_without(live("Client"), "raeder")
    with pytest.raises(ValueError, match="not a class on the class path"):
        jx.copy_without("live.Typo", "reader")
    with pytest.raises(ValueError, match=r"java\.lang\.Runnable"):
        jx.copy_without(J("java.lang.Runnable"), then=print)
    with pytest.raises(TypeError, match=r"Holder is a Python class.*__getstate__"):
        jx.copy_without(Holder, "client")
    with pytest.raises(TypeError, match="each field by its name"):
        jx.copy_without(live("Client"), ["reader"])
    with pytest.raises(TypeError, match="then"):
        jx.copy_without(live("Client"), "reader", then="connect")
    with pytest.raises(jx.RefusedError):
        jx.dumps(connected())


@every_route
def test_a_refusal_has_the_whole_path_and_the_lines_that_end_it(route):
    graph = {"envs": [Holder(live("Tangle")())]}
    with pytest.raises(jx.RefusedError) as raised:
        route(graph)
    assert raised.value.path.startswith("obj['envs'][0].client.")
    lines = lines_in(raised.value)
    assert lines == [
        'cloudpickle_jx.copy_without("live.Live$Client", "reader")',
        'cloudpickle_jx.copy_without("live.Live$Tangle", "captured", "direct", "listed", "sameList")',
    ]
    assert lines == lines_in(jx.explain(graph)) == list(jx.explain(graph).cures)
    exec("\n".join(lines), {"cloudpickle_jx": jx})
    assert str(route(live("Tangle")()).clients["one"]) == "9 null"


def test_a_stream_carries_the_call_unless_the_loader_has_its_own(script):
    jx.copy_without(live("Client"), "reader", then=lambda each: each.connect("writer's"))
    (script.folder / "ours").write_bytes(jx.dumps(connected()))
    (script.folder / "stock").write_bytes(pickle.dumps([connected(), connected()]))
    script("""
        import copy, cloudpickle_jx as jx
        load = lambda name: pickle.loads(Path(name).read_bytes())
        client = load("stock")[1]
        assert {str(each) for each in (client, copy.deepcopy(client), jx.loads(jx.dumps(client)))} == {"9 writer's"}
        jx.copy_without("live.Live$Client", then=lambda each: each.connect("loader's"))
        assert str(load("ours")) == "9 loader's"
    """)


@pytest.mark.engine("joblib")
def test_calls_before_the_jvm_starts_hold_here_and_in_workers(script):
    script(
        """
        import copy, multiprocessing, cloudpickle_jx as jx
        from support import J, start_jvm

        def use(_):
            client = J("live.Live$Client")()
            client.connect("first")
            return str(copy.deepcopy(client))

        if __name__ == "__main__":
            jx.copy_without("live.Live.Client", "reader", then=lambda each: each.connect("again"))
            jx.copy_without("live.Live$Hooked", "raeder")
            assert "jpype" not in sys.modules
            jx.install()
            start_jvm()
            assert use(0) == "9 again"
            assert "raeder" in str(jx.explain(J("live.Live$Hooked")()))
            import joblib
            assert joblib.Parallel(2)([joblib.delayed(use)(0)]) == ["9 again"]
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                assert pool.map(use, [0]) == ["9 again"]
        """
    )


@pytest.mark.engine("supersuit")
def test_the_example_gives_each_copy_a_connection_of_its_own(script):
    printed = script.python(ROOT / "examples" / "live_server.py").stdout
    assert lines_in(printed) == [
        'cloudpickle_jx.copy_without("duel.Client", "in", "out", "reader", "socket")'
    ]
    assert "[11, 11, 11, 11]" in printed and "original: 1\n" in printed and "played: 5\n" in printed
