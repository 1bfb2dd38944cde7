"""Python objects that Java holds, and reducers for Java classes. Each is tried as a pickle and as a deepcopy."""

import copy
import copyreg
import functools
import io
import pickle
import sys

import jpype
import pytest
from support import WITH_JVM, J, define, round_trip, same

import cloudpickle_jx as jx

pytestmark = pytest.mark.usefixtures("jvm", "installed")


@pytest.fixture(params=[round_trip, copy.deepcopy])
def clone(request):
    return request.param


@pytest.fixture
def Tally(jvm):
    source = """
        @jpype.JImplements("zoo.Plain$Listener")
        class Tally:
            def __init__(self): self.total = 0
            @jpype.JOverride
            def heard(self, value): self.total += value
    """
    return define(source, jpype=jpype)["Tally"]


class Ear:
    def __init__(self):
        self.got = []

    def heard(self, value):
        self.got.append(int(value))


class CallableEar(Ear):
    def __call__(self, value):
        self.got.append("called")


def listener(target):
    return J("zoo.Plain$Listener") @ target


@pytest.mark.parametrize("bus_first", [False, True])
def test_an_implementation_is_one_object_on_both_heaps(clone, Tally, bus_first):
    bus, tally = J("zoo.Plain").Bus(), Tally()
    bus.listeners.addAll([tally, tally])
    tally.bus = bus
    got = clone([bus, tally] if bus_first else [tally, bus])
    copied_bus, copied = got if bus_first else got[::-1]
    copied_bus.send(3)
    assert (copied.total, tally.total) == (6, 0)
    assert copied_bus.listeners[0] is copied and same(copied.bus, copied_bus)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda ear: listener(ear.heard),
        lambda ear: listener(functools.partial(Ear.heard, ear)),
        lambda ear: jpype.JProxy("zoo.Plain$Listener", inst=ear),
        lambda ear: jpype.JProxy("zoo.Plain$Listener", inst=ear, convert=True),
        lambda ear: jpype.JProxy(["zoo.Plain$Listener", "java.lang.Runnable"], dict={"heard": ear.heard}),
    ],
)
def test_each_way_of_handing_python_to_java(clone, wrap):
    bus, ear = J("zoo.Plain").Bus(), CallableEar()
    proxy = wrap(ear)
    bus.listeners.add(proxy)
    ear.bus = bus
    copied_ear, copied_bus, copied_proxy = clone((ear, bus, proxy))
    copied_bus.send(4)
    assert (copied_ear.got, ear.got) == ([4], [])
    # Asked of Java, because Python gets the target for some of these and not the proxy.
    identities = J("java.util.Collections").newSetFromMap(J("java.util.IdentityHashMap")())
    identities.addAll(copied_bus.listeners)
    assert identities.contains(copied_proxy)


def test_a_lambda_with_defaults_that_leads_back_to_its_holder():
    bus, seen = J("zoo.Plain").Bus(), []

    def hear(value, seen=seen, bus=bus):
        seen.append((int(value), bus.listeners.size()))

    bus.listeners.add(listener(hear))
    hear = round_trip(hear)
    seen, bus = hear.__defaults__
    bus.send(1)
    assert seen == [(1, 1)] and bus.listeners[0] is hear


def test_many_listeners_that_all_lead_back(clone, Tally):
    bus = J("zoo.Plain").Bus()
    for _ in range(3000):
        tally = Tally()
        tally.listeners = bus.listeners
        bus.listeners.add(tally)
    got = clone(bus)
    got.send(1)
    assert all(each.total == 1 and same(each.listeners, got.listeners) for each in got.listeners)


def test_long_runs_of_java_objects_around_ones_with_callbacks(clone, Tally):
    boxes = [J("zoo.Plain").Box(Tally() if n % 40 == 39 else str(n)) for n in range(130)]
    for box in boxes[39::40]:
        box.value.boxes = [J("zoo.Plain").Box(f"inner {n}") for n in range(20)]
    got = clone(boxes)
    assert [box.value for box in got[:39] + got[120:]] == [*map(str, range(39)), *map(str, range(120, 130))]
    assert [box.value for box in got[79].value.boxes] == [f"inner {n}" for n in range(20)] and got[
        80
    ].value == "80"


def test_a_ring_that_crosses_between_the_heaps_thousands_of_times(clone, Tally):
    boxes = [J("zoo.Plain").Box(Tally()) for _ in range(3000)]
    for box, following in zip(boxes, [*boxes[1:], boxes[0]]):
        box.value.next = following
    start = box = clone(boxes[0])
    for _ in range(2999):
        box = box.value.next
        assert not same(box, start)
    assert same(box.value.next, start)


@pytest.mark.parametrize("holder", ["List.of", "Proxied", "TreeSet", "HashSet"])
@pytest.mark.parametrize("from_python", [False, True])
def test_java_that_needs_its_callback_to_be_built(clone, holder, from_python):
    source = """
        @jpype.JImplements("java.lang.Comparable")
        class Named:
            name = "unset"
            def __hash__(self): return len(self.name)
            @jpype.JOverride
            def compareTo(self, other): return len(self.name) - len(other.name)
    """
    named = define(source, jpype=jpype)["Named"]()
    named.name = "a"
    if holder in ("List.of", "Proxied"):
        named.holder = (
            J("java.util.List").of(named) if holder == "List.of" else J("zoo.Hooked").Proxied(named)
        )
    else:
        named.holder = J(f"java.util.{holder}")([named])
    got = clone(named).holder if from_python else clone(named.holder)
    inside = got.value if holder == "Proxied" else got.iterator().next()
    assert inside is not named and same(inside.holder, got) and (holder == "Proxied" or got.contains(inside))


class Named:
    def __init__(self, name):
        self.key = jpype.JProxy("java.lang.Runnable", inst=self)
        self.keys = J("java.util.HashSet")()
        self.name = name
        self.keys.add(self.key)

    def hashCode(self):
        return len(self.name)


@pytest.mark.parametrize("seed", [{}, {0: "never finished"}])
def test_a_deep_copy_is_complete_while_the_caller_holds_the_memo(seed):
    memo = dict(seed)
    for name in ("first", "and second"):
        for twin in copy.deepcopy((Named(name), [Named(name), Named("x")]), memo)[1]:
            assert twin.keys.contains(twin.key)


def test_an_implementation_whose_init_takes_arguments(clone):
    source = """
        @jpype.JImplements("java.util.function.IntSupplier")
        class Fixed:
            def __init__(self, value): self.value = value
            @jpype.JOverride
            def getAsInt(self): return self.value
    """
    fixed = define(source, jpype=jpype)["Fixed"](7)
    assert J("java.util.OptionalInt").empty().orElseGet(clone(J("zoo.Plain").Box(fixed)).value) == 7


def test_a_live_function_is_never_changed(clone):
    changes = []
    sys.addaudithook(
        lambda event, args: event == "object.__setattr__" and args[0] is listener and changes.append(1)
    )
    assert clone(J("zoo.Plain").Box(J("zoo.Plain$Listener") @ listener)).value is listener and not changes


class UsesJavaAsItLoads:
    def __setstate__(self, state):
        state["bus"].send(5)
        vars(self).update(state)


def test_python_code_meets_only_finished_java_objects(clone, Tally):
    inner, outer = UsesJavaAsItLoads(), UsesJavaAsItLoads()
    for user in (inner, outer):
        user.bus = J("zoo.Plain").Bus()
        user.bus.listeners.add(Tally())
    outer.bus.listeners[0].inner = inner
    tally = clone(outer).bus.listeners[0]
    assert tally.total == tally.inner.bus.listeners[0].total == 5


def test_callbacks_in_a_fresh_process(script):
    script(
        WITH_JVM,
        """
        @jpype.JImplements("zoo.Plain$Listener", deferred=True)
        class Tally:
            total = 0
            @jpype.JOverride
            def heard(self, value): self.total += value
        bus, seen = J("zoo.Plain").Bus(), []
        bus.listeners.addAll([Tally(), J("zoo.Plain$Listener") @ (lambda value: seen.append(value))])
        Path("a.pkl").write_bytes(jx.dumps((bus, seen)))
        """,
    )
    script(
        """
        bus, seen = pickle.loads(Path("a.pkl").read_bytes())
        bus.send(2)
        assert seen == [2] and bus.listeners[0].total == 2
        """
    )


def reopen(connection):
    return J("zoo.Plain").Connection, (connection.address(),)


@pytest.mark.parametrize("registered_for", ["Connection", "Link"])
def test_a_reducer_rebuilds_an_object_wherever_it_sits(clone, monkeypatch, registered_for):
    zoo = J("zoo.Plain")
    monkeypatch.setitem(copyreg.dispatch_table, getattr(zoo, registered_for), reopen)
    connection = zoo.Connection("db:1")
    deep = J("zoo.Hooked").Manual(J("java.util.Map").of("db", J("java.util.Optional").of(connection)))
    before = zoo.Connection.opened
    direct, deep, again = clone([connection, deep, zoo.Link @ connection])
    assert zoo.Connection.opened == before + 1 and direct.address() == "db:1" and type(again) is zoo.Link
    assert same(deep.value["db"].get(), direct) and same(again, direct) and not same(direct, connection)


def test_a_reducer_whose_arguments_are_java_objects_of_the_same_graph(monkeypatch):
    box = J("zoo.Plain").Box(J("zoo.Plain").Connection("db"))
    box.other = J("java.time.LocalDate").EPOCH

    def rebuild(owner, date):
        return J("zoo.Plain").Connection(f"{type(owner).__name__} {date}")

    monkeypatch.setitem(copyreg.dispatch_table, type(box.value), lambda _: (rebuild, (box, box.other)))
    assert round_trip(box).value.address() == "zoo.Plain.Box 1970-01-01"


def test_a_picklers_own_table_and_a_jdk_interface():
    class Restarting(jx.Pickler):
        dispatch_table = {
            J("java.util.concurrent.ExecutorService"): lambda _: (executors.newCachedThreadPool, ())
        }

    executors, file = J("java.util.concurrent.Executors"), io.BytesIO()
    Restarting(file).dump(J("zoo.Plain").Box(executors.newSingleThreadExecutor()))
    assert not pickle.loads(file.getvalue()).value.isShutdown()


def test_a_reducer_that_builds_the_wrong_class_is_an_error(monkeypatch):
    monkeypatch.setitem(copyreg.dispatch_table, J("java.util.Random"), lambda _: (str, ("no generator",)))
    with pytest.raises(pickle.UnpicklingError, match="Orchard.random is a java.util.Random"):
        round_trip(J("orchard.Orchard")(1))
