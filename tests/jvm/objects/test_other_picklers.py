"""Java objects under picklers that are not ours, after install()."""

import copy
import copyreg
import gc
import importlib
import io
import pickle
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import jpype
import pytest
from graphs import graphs, shares_java_objects
from hypothesis import given
from hypothesis import strategies as st
from support import PROTOCOLS, WITH_JVM, J, round_trip, same

import cloudpickle_jx as jx
from cloudpickle_jx.testing import diff

pytestmark = pytest.mark.usefixtures("jvm", "installed")
ENGINES = [pickle.Pickler, pickle._Pickler]


def compiled(obj, protocol=None):
    return pickle.loads(pickle.dumps(obj, protocol))


def pure_python(obj, protocol=None):
    return pickle._loads(pickle._dumps(obj, protocol))


def dill_writes_functions():
    """Its releases lag behind Python's changes to code objects."""
    import dill

    try:
        return bool(dill.dumps(lambda: None))
    except AttributeError:
        return False


def by_dill(obj, protocol=None):
    import dill

    return dill.loads(dill.dumps(obj, protocol))


def by_joblib(obj, protocol=None):
    import joblib

    file = io.BytesIO()
    joblib.dump(obj, file, protocol=protocol)
    return joblib.load(io.BytesIO(file.getvalue()))


def by_stock_cloudpickle(obj, protocol=None):
    from cloudpickle.cloudpickle import CloudPickler

    file = io.BytesIO()
    CloudPickler(file, protocol).dump(obj)
    return pickle.loads(file.getvalue())


PICKLERS = [
    compiled,
    pure_python,
    by_stock_cloudpickle,
    pytest.param(by_dill, marks=pytest.mark.engine("dill")),
    pytest.param(by_joblib, marks=pytest.mark.engine("joblib")),
]
NO_FUNCTIONS = ["java", "java-serializable"]


def box(value=None):
    return J("zoo.Plain").Box(value)


class Ear:
    def __init__(self):
        self.got = []

    def heard(self, value):
        self.got.append(int(value))


class Key:
    """Java hashes it by an attribute, which pickle sets last."""

    def __init__(self, number):
        self.number = number

    def hashCode(self):
        return self.number

    def equals(self, other):
        return other.hashCode() == self.number


def load_all(file):
    unpickler, loaded = pickle.Unpickler(source := io.BytesIO(file.getvalue())), []
    while source.tell() < len(file.getvalue()):
        loaded.append(unpickler.load())
    return loaded


@pytest.mark.parametrize("clone", PICKLERS)
@given(data=st.data(), protocol=st.sampled_from(PROTOCOLS))
def test_graphs_keep_their_values_and_their_sharing(clone, data, protocol):
    writes_functions = clone is by_stock_cloudpickle or (clone is by_dill and dill_writes_functions())
    carries = [*NO_FUNCTIONS, "functions"] if writes_functions else NO_FUNCTIONS
    graph = data.draw(graphs(carries))
    got = clone(graph, protocol)
    assert not diff(graph, got)
    assert not shares_java_objects(graph, got)


@pytest.mark.parametrize("clone", PICKLERS)
def test_handles(clone):
    items, array = J("java.util.ArrayList")([1]), jpype.JInt[:](range(9))
    values = [jpype.JInt(3), jpype.JChar("€"), J("java.lang.Long")(4), jpype.JString("é"), items.getClass()]
    classes = [J("zoo.Plain").Box, J("java.util.Map").Entry, jpype.JInt, jpype.JString, jpype.JInt[:, :]]
    for original, got in zip(values, clone(values)):
        assert type(got) is type(original) and got == original
    assert all(got is cls for got, cls in zip(clone(classes), classes))

    null, field = jpype.JObject(None, J("java.util.List")), vars(J("zoo.Plain").Box)["value"]
    got = clone([items.add, items, J("java.util.List") @ items, null, array[2:7:2], array, field])
    got[0](2)
    assert list(got[1]) == [1, 2] and list(items) == [1]
    assert type(got[2]) is type(got[3]) is J("java.util.List") and same(got[2], got[1]) and same(got[3], None)
    got[5][4] = 40
    assert list(got[4]) == [2, 40, 6] and got[6] is field
    assert clone(J("java.lang.Math").abs)(-2) == 2
    assert clone(jpype.JPackage("zoo")).Plain is J("zoo.Plain")

    error = J("zoo.Plain").Trouble("lost", box(items))
    error._itself = error
    got, got_items = clone([error, items])
    assert got.getMessage() == "lost" and same(got.where[0].value, got_items) and got._itself is got


@pytest.mark.parametrize("clone", PICKLERS)
@pytest.mark.parametrize("start", range(3))
def test_a_cycle_through_a_callback_from_each_of_its_members(clone, start):
    bus, ear = J("zoo.Plain").Bus(), Ear()
    ear.bus, ear.proxy = bus, jpype.JProxy("zoo.Plain$Listener", inst=ear)
    bus.listeners.addAll([ear.proxy, J("zoo.Plain$Listener") @ ear.heard])
    got = clone([(ear, bus, ear.proxy)[start], ear, bus])
    got[2].send(5)
    assert (got[1].got, ear.got) == ([5, 5], []) and same(got[1].bus, got[2])


@pytest.mark.parametrize("clone", PICKLERS)
def test_a_java_set_whose_key_hashes_on_the_python_object_that_holds_the_set(clone):
    key = Key(12345)
    key.peers = J("java.util.HashSet")([jpype.JProxy("java.lang.Runnable", inst=key)])
    peers = clone(key).peers
    assert peers.size() == 1 and peers.contains(peers.iterator().next())


@pytest.mark.skipif(sys.gettrace() is not None, reason="a debugger or coverage is tracing")
@pytest.mark.parametrize("engine", [pickle.Unpickler, pickle._Unpickler])
def test_such_a_set_is_complete_while_the_caller_still_holds_the_unpickler(engine):
    keys, file = [Key(number) for number in (12345, 678, 9)], io.BytesIO()
    for key in keys:
        key.peers = J("java.util.HashSet")([jpype.JProxy("java.lang.Runnable", inst=key)])
    pickler = pickle.Pickler(file)
    pickler.dump([keys[0]])
    pickler.dump([keys[1], Nested(keys[2])])
    unpickler = engine(io.BytesIO(file.getvalue()))
    for _ in range(2):
        peers = unpickler.load()[0].peers
        assert peers.size() == 1 and peers.contains(peers.iterator().next())
        assert sys.gettrace() is None


@pytest.mark.parametrize("engine", ENGINES)
def test_a_pickler_whose_dispatch_table_leaves_copyreg_out(engine):
    items, ear, file = J("java.util.ArrayList")(), Ear(), io.BytesIO()
    items.addAll([J("zoo.Plain$Listener") @ ear.heard, jpype.JProxy("zoo.Plain$Listener", inst=ear)])
    pickler = engine(file)
    pickler.dispatch_table = {}
    pickler.dump([J("java.util.List") @ items, items.size, jpype.JObject(None, jpype.JString), ear])
    got, size, null, got_ear = pickle.loads(file.getvalue())
    assert type(got) is J("java.util.List") and size() == 2 and got[0].__self__ is got_ear
    assert type(null) is J("java.lang.String")


def test_a_copy_of_cloudpickle_inside_any_library(tmp_path, monkeypatch):
    shutil.copytree(Path(cloudpickle.__file__).parent, tmp_path / "some_library")
    monkeypatch.syspath_prepend(tmp_path)
    dumps = importlib.import_module("some_library").dumps
    cls, absolute = pickle.loads(dumps([J("zoo.Plain$Box"), J("java.lang.Math").abs]))
    assert cls is J("zoo.Plain$Box") and absolute(-2) == 2


def test_a_ring_that_crosses_between_the_heaps_a_thousand_times():
    ears = [Ear() for _ in range(1000)]
    boxes = [box(jpype.JProxy("zoo.Plain$Listener", inst=ear, convert=True)) for ear in ears]
    for ear, following in zip(ears, [*boxes[1:], boxes[0]]):
        ear.next = following
    start = each = compiled(boxes[0])
    for _ in range(999):
        each = each.value.next
        assert not same(each, start)
    assert same(each.value.next, start)


def test_a_large_array_goes_out_of_band():
    array, buffers = jpype.JDouble[:](100_000), []
    array[-1] = 2
    data = pickle.dumps([box(array), array], 5, buffer_callback=buffers.append)
    holder, got = pickle.loads(data, buffers=buffers)
    assert len(data) < 10_000 and same(holder.value, got) and got[-1] == 2


@given(
    engines=st.lists(st.sampled_from(ENGINES), min_size=2, max_size=12),
    turns=st.lists(st.tuples(st.integers(0, 11), st.integers(0, 3)), max_size=40),
)
def test_picklers_that_take_turns_each_keep_their_own_sharing(engines, turns):
    shared = [box() for _ in range(4)]
    files = [io.BytesIO() for _ in engines]
    picklers = [engine(file) for engine, file in zip(engines, files)]
    written = [[] for _ in engines]
    for who, what in turns:
        written[who % len(engines)].append(root := box(shared[what]))
        picklers[who % len(engines)].dump(root)
    for file, roots in zip(files, written):
        assert not diff(roots, load_all(file))


class Nested:
    def __init__(self, value):
        self.value = value

    def __getstate__(self):
        return pickle.dumps(self.value)

    def __setstate__(self, state):
        self.value = pickle.loads(state)


def test_a_dump_inside_a_dump():
    inner = box("shared")
    first, nested, last = compiled([box(inner), Nested([box(inner), inner]), box(inner)])
    assert same(first.value, last.value) and same(nested.value[0].value, nested.value[1])
    assert not same(nested.value[1], first.value)


class Yielding:
    """Makes the threads take turns in the middle of their dumps."""

    barrier = threading.Barrier(4)

    def __reduce__(self):
        self.barrier.wait(60)
        return int, ()


def test_threads_and_a_pickler_that_moves_between_them():
    inner = box()

    def work(_):
        got = compiled([each for _ in range(20) for each in (box(inner), Yielding())])[::2]
        return all(same(each.value, got[0].value) for each in got)

    file = io.BytesIO()
    pickler = pickle.Pickler(file)
    pickler.dump(box(inner))
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(4)))
        pool.submit(pickler.dump, box(inner)).result()
    first, second = load_all(file)
    assert same(first.value, second.value)


def test_the_bytes_do_not_depend_on_other_picklers():
    roots = [box(box()), box("a"), J("zoo.Plain")]
    alone = pickle.dumps(roots)
    others = [engine(io.BytesIO()) for engine in ENGINES]
    for other in others:
        other.dump(roots)
    assert pickle.dumps(roots) == alone


@pytest.mark.parametrize("engine", ENGINES)
def test_clear_memo_starts_afresh(engine):
    held, file = box("before"), io.BytesIO()
    pickler = engine(file)
    pickler.dump(held)
    start = file.tell()
    held.value = "after"
    pickler.clear_memo()
    pickler.dump([box(held), held])
    outer, got = pickle.loads(file.getvalue()[start:])
    assert got.value == "after" and same(outer.value, got)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_pickler_without_a_memo(engine):
    bus, file = J("zoo.Plain").Bus(), io.BytesIO()
    bus.listeners.add(J("zoo.Plain$Listener") @ Ear().heard)
    pickler = engine(file)
    pickler.fast = True
    pickler.dump([bus, box(jpype.JLong[:](10_000)), J("zoo.Plain"), jpype.JInt(2), bus.listeners.size])
    got, large, cls, number, size = pickle.loads(file.getvalue())
    got.send(1)
    assert got.listeners[0].__self__.got == [1] and len(large.value) == 10_000
    assert cls is J("zoo.Plain") and type(number) is jpype.JInt and size() == 1


def test_a_finished_dump_keeps_nothing_alive():
    ear = Ear()
    held = box(J("zoo.Plain$Listener") @ ear.heard)
    watcher = J("java.lang.ref.WeakReference")(held)
    bystander = pickle.Pickler(io.BytesIO())
    bystander.dump(box())
    pickler = pickle.Pickler(io.BytesIO())
    pickler.dump(held)
    bystander.dump(box())
    del pickler, held, ear
    gc.collect()
    J("java.lang.System").gc()
    assert watcher.get() is None


class TestRefusals:
    @pytest.mark.parametrize("clone", PICKLERS)
    def test_it_has_the_path_and_is_no_type_error(self, clone):
        ear = Ear()
        ear.parts = [box("fine"), box(J("java.lang.Thread")())]
        with pytest.raises(jx.RefusedError, match="java.lang.Thread") as caught:
            clone({"first": box(), "ear": ear})
        assert caught.value.path == "obj['ear'].parts[1].value"
        assert not isinstance(caught.value, (TypeError, AttributeError, ValueError, RuntimeError))
        assert not isinstance(compiled(caught.value), TypeError)
        assert clone(ear.parts[0]).value == "fine"

    @pytest.mark.parametrize("clone", PICKLERS)
    def test_a_lambda_that_java_holds_is_refused_only_by_a_pickler_that_cannot_write_it(self, clone):
        holder = {"box": box(J("java.util.function.IntSupplier") @ (lambda: 7))}
        # Importing dill teaches the pure-Python engine its ways.
        is_stock = pickle._Pickler.dispatch[type(box)] is pickle._Pickler.save_global
        if clone in (by_dill, by_stock_cloudpickle) or (clone is pure_python and not is_stock):
            if clone is not by_stock_cloudpickle and not dill_writes_functions():
                pytest.skip("dill itself cannot write this Python's functions")
            assert clone(holder)["box"].value() == 7
        elif clone is compiled or is_stock:
            with pytest.raises(jx.RefusedError, match=r"obj\['box'\]\.value: function .*<lambda>"):
                clone(holder)

    def test_our_own_picklers_refusal_stays_a_type_error_in_another_process(self):
        with pytest.raises(jx.RefusedError) as caught:
            jx.dumps(J("java.lang.Thread")())
        assert isinstance(compiled(caught.value), TypeError)

    @pytest.mark.parametrize("engine", ENGINES)
    def test_a_pickler_whose_dump_failed_refuses_until_its_memo_is_cleared(self, engine):
        shared, file = box("shared"), io.BytesIO()
        pickler = engine(file, 3)
        with pytest.raises(jx.RefusedError, match="Thread"):
            pickler.dump([shared, J("java.lang.Thread")()])
        with pytest.raises(jx.RefusedError, match="an earlier dump by this pickler failed"):
            pickler.dump(box(shared))
        start = file.tell()
        pickler.clear_memo()
        pickler.dump(box(shared))
        assert pickle.loads(file.getvalue()[start:]).value.value == "shared"

    def test_records_that_went_down_with_a_failed_dump_are_missed_on_load(self):
        lost, file = box("lost"), io.BytesIO()
        pickler = pickle.Pickler(file, 3)
        pickler.dump([box(), box()])
        with pytest.raises(TypeError, match="lock"):
            pickler.dump([lost, threading.Lock()])
        pickler.dump(box(lost))
        with pytest.raises(pickle.UnpicklingError, match="after a failed dump"):
            load_all(file)

    @pytest.mark.engine("dill")
    def test_a_backend_that_claims_no_java_still_refuses(self):
        for obj in (box(), J("zoo.Plain"), box().toString):
            with pytest.raises(jx.RefusedError, match="Use the default backend"):
                jx.dumps(obj, backend="dill")


@pytest.mark.parametrize("clone", [compiled, pure_python])
def test_a_copyreg_reducer_runs_once_for_both_heaps(clone):
    thread = J("java.lang.Thread")("worker")
    holder = box(thread)
    copyreg.pickle(type(thread), lambda old: (type(old), (f"{old.getName()} again",)))
    try:
        got, again, got_holder = clone([thread, holder.value, holder])
    finally:
        del copyreg.dispatch_table[type(thread)]
    assert got.getName() == "worker again" and same(got, again) and same(got, got_holder.value)


@pytest.fixture(scope="module")
def customized(jvm):
    """Customizers cannot be taken back, so these are for classes that no other test uses."""

    @jpype.JImplementationFor("java.util.zip.Adler32")
    class Restarting:
        def __reduce__(self):
            return type(self), ()

    @jpype.JImplementationFor("java.util.concurrent.atomic.DoubleAdder")
    class Doubling:
        def __getstate__(self):
            return float(self.sum())

        def __setstate__(self, state):
            self.add(2 * state)


@pytest.mark.parametrize("clone", [round_trip, compiled, copy.copy, copy.deepcopy])
def test_a_customizers_own_methods_win(clone, customized):
    checksum, adder = J("java.util.zip.Adler32")(), J("java.util.concurrent.atomic.DoubleAdder")()
    checksum.update(7)
    adder.add(3)
    assert clone(checksum).getValue() == 1 and clone(adder).sum() == 6
    if clone is not copy.copy:
        holder, got = clone([box(checksum), checksum])
        assert same(holder.value, got) and got.getValue() == 1


def test_plain_pickle_loads_in_a_fresh_process(script):
    script.write(
        "ears.py",
        """
        import jpype

        @jpype.JImplements("zoo.Plain$Listener")
        class Ear:
            def __init__(self): self.total = 0
            @jpype.JOverride
            def heard(self, value): self.total += value
        """,
    )
    script(
        WITH_JVM,
        """
        jx.install()
        from ears import Ear
        ear, bus = Ear(), J("zoo.Plain").Bus()
        bus.listeners.add(ear)
        Path("first").write_bytes(pickle.dumps([ear, jpype.JInt(3), bus, J("orchard.Orchard")], 2))
        """,
    )
    script(
        """
        ear, number, bus, cls = pickle.loads(Path("first").read_bytes())
        bus.send(number)
        assert ear.total == 3 and cls(2).pickers.size() == 2
        """
    )


@pytest.mark.parametrize("writer", ["pickle", "jx"])
def test_a_process_that_has_only_loaded_a_file_can_copy_and_save_it(script, writer):
    script(
        WITH_JVM, f"jx.install(); Path('a.pkl').write_bytes({writer}.dumps(J('java.util.ArrayList')(['a'])))"
    )
    source = """
        import copy
        items = pickle.loads(Path("a.pkl").read_bytes())
        print(copy.copy(items), copy.deepcopy(items), pickle.loads(pickle.dumps(items)))
        """
    assert script(source).stdout == "[a] [a] [a]\n"
