"""One suite for every registered backend, for what it claims to carry."""

import copy
import copyreg
import io
import pickle
import threading

import graphs
import jpype
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from support import PROTOCOLS, WITH_JVM, J, define, round_trip, same

import cloudpickle_jx as jx

BACKENDS = jx.backends()
OUR_OWN = [name for name, backend in BACKENDS.items() if "java" in backend.carries]

pytestmark = pytest.mark.usefixtures("jvm")
every_backend = pytest.mark.parametrize("backend", BACKENDS)


def claiming(claim):
    return pytest.mark.parametrize(
        "backend", [name for name, each in BACKENDS.items() if claim in each.carries]
    )


@every_backend
@pytest.mark.parametrize("protocol", PROTOCOLS[2:])
@given(data=st.data())
def test_graphs_keep_their_values_and_their_sharing(backend, protocol, data):
    nodes = graphs.build(data.draw(graphs.recipes(BACKENDS[backend].carries)))
    roots = nodes[: data.draw(st.integers(1, len(nodes)))]
    got = round_trip(roots, protocol, backend=backend)
    assert graphs.shape(got) == graphs.shape(roots)
    assert not any(graphs.is_java(old) and same(old, new) for old, new in zip(roots, got))


@given(recipe=graphs.recipes(["java", "java-serializable"]))
@settings(max_examples=settings().max_examples * 5)
def test_deepcopy_keeps_values_and_sharing(recipe):
    # Python's own deepcopy makes two of a set that is in a cycle.
    roots = graphs.build([("list" if kind.startswith("set") else kind, rest) for kind, rest in recipe])[:3]
    with jx.install():
        assert graphs.shape(copy.deepcopy(roots)) == graphs.shape(roots)


def test_the_comparison_notices_lost_sharing():
    """What a reduction per Java object does: each value is right, and identity is gone."""
    roots = graphs.build([("plain", [2]), ("ArrayList", [2]), ("serial", ["a"])])[:2]
    assert graphs.shape([round_trip(root) for root in roots]) != graphs.shape(roots)


@pytest.mark.parametrize(
    "pair",
    [
        lambda: ([None], [0]),
        lambda: (jpype.JInt[:]([1, 2, 3]), jpype.JInt[:]([1, 0, 3])),
        lambda: ([J("java.util.ArrayList")()], [J("java.util.List") @ J("java.util.ArrayList")()]),
    ],
)
def test_the_comparison_notices_other_values(pair):
    left, right = pair()
    assert graphs.shape(left) != graphs.shape(right)


class Token:
    def __init__(self, number):
        self.number = number


TOKENS = [Token(n) for n in range(3)]


class WithUserIds:
    def persistent_id(self, obj):
        return ("token", obj.number) if type(obj) is Token else None

    def persistent_load(self, pid):
        kind, number = pid
        assert kind == "token"
        return TOKENS[number]


class OnePickler(RuleBasedStateMachine):
    """Everything that one pickler has written loads, whatever failed in between."""

    backend = None

    def __init__(self):
        super().__init__()
        self.file = io.BytesIO()
        self.buffers = []
        pickler = type("Pickler", (WithUserIds, self.backend.pickler), {})
        self.pickler = pickler(self.file, protocol=5, buffer_callback=self.buffers.append)
        #: One list per run of dumps that share a memo.
        self.runs = [[]]
        self.nodes = []

    @rule(recipe=graphs.recipes(), token=st.sampled_from(TOKENS))
    def dump_new(self, recipe, token):
        nodes = graphs.build(recipe)
        self.nodes += nodes
        self.dump([nodes[0], nodes[-1]], token)

    @precondition(lambda self: self.nodes)
    @rule(positions=st.lists(st.integers(0, 99), min_size=1, max_size=2), token=st.sampled_from(TOKENS))
    def dump_known(self, positions, token):
        self.dump([self.nodes[position % len(self.nodes)] for position in positions], token)

    def dump(self, roots, token):
        self.pickler.dump((roots, token))
        self.runs[-1].append((roots, token))

    @rule(recipe=graphs.recipes(), in_java=st.booleans(), padding=st.sampled_from([0, 100_000]))
    def fail(self, recipe, in_java, padding):
        nodes = graphs.build(recipe)
        self.nodes += nodes
        size = self.file.tell()
        with pytest.raises(jx.RefusedError):
            self.pickler.dump(
                [nodes, "x" * padding, J("java.lang.Thread")() if in_java else threading.Lock()]
            )
        assert self.file.tell() == size

    @rule()
    def clear_memo(self):
        self.pickler.clear_memo()
        self.runs.append([])

    @invariant()
    def everything_loads(self):
        file, buffers = io.BytesIO(self.file.getvalue()), iter(self.buffers)
        for run in self.runs:
            unpickler = type("Unpickler", (WithUserIds, self.backend.unpickler), {})(file, buffers=buffers)
            got = [unpickler.load() for _ in run]
            assert [token for _, token in got] == [token for _, token in run]
            assert graphs.shape([roots for roots, _ in got]) == graphs.shape([roots for roots, _ in run])
        assert not file.read()


@pytest.mark.parametrize("backend", OUR_OWN)
def test_one_pickler_through_dumps_failures_and_clear_memo(backend):
    machine = type("Machine", (OnePickler,), {"backend": BACKENDS[backend]})
    steps = settings(max_examples=settings().max_examples // 3, stateful_step_count=10)
    run_state_machine_as_test(machine, settings=steps)


@every_backend
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_both_loaders_at_every_protocol(backend, protocol):
    obj = {"text": "é", "bytes": b"\xff", "numbers": [1, 2.5, 2**70], "set": {1}}
    data = jx.dumps(obj, protocol, backend=backend)
    assert pickle.loads(data) == jx.loads(data) == obj


@every_backend
@pytest.mark.parametrize("out_of_band", [False, True])
def test_buffers(backend, out_of_band):
    array, buffers = np.arange(100_000), []
    data = jx.dumps([array], 5, lambda buffer: not out_of_band or buffers.append(buffer), backend=backend)
    (got,) = pickle.loads(data, buffers=buffers)
    assert np.array_equal(got, array) and got.flags.writeable
    # dill writes arrays its own way, always in band.
    assert len(buffers) == (out_of_band and backend != "dill") == (len(data) < array.nbytes)


@every_backend
def test_several_dumps_and_a_failed_one(backend):
    file = io.BytesIO()
    jx.dump([1], file, backend=backend)
    with pytest.raises(jx.RefusedError):
        jx.dump(["x" * 100_000, (n for n in ())], file, backend=backend)
    jx.dump([2], file, backend=backend)
    file.seek(0)
    assert (pickle.load(file), jx.load(file), file.read()) == ([1], [2], b"")


@every_backend
def test_a_users_persistent_ids(backend):
    file = io.BytesIO()
    type("Pickler", (WithUserIds, jx.Pickler), {})(file, backend=backend).dump([TOKENS[1], "plain"])
    file.seek(0)
    assert type("Unpickler", (WithUserIds, pickle.Unpickler), {})(file).load() == [TOKENS[1], "plain"]


@every_backend
def test_a_reducer_that_is_registered_late(backend, monkeypatch):
    assert round_trip(Token(1), backend=backend).number == 1
    monkeypatch.setitem(copyreg.dispatch_table, Token, lambda token: (str, (token.number,)))
    assert round_trip(Token(1), backend=backend) == "1"


@claiming("functions")
def test_functions_and_classes_of_a_script(backend):
    scope = define("RATE = 3\nclass Fee:\n    def of(self, n): return n * RATE\nobj = Fee(), lambda: RATE")
    fee, rate = round_trip(scope["obj"], backend=backend)
    assert (fee.of(2), rate()) == (6, 3)


@pytest.mark.parametrize(
    "backend", [name for name, each in BACKENDS.items() if "java-serializable" not in each.carries]
)
def test_java_objects_are_refused_where_they_are_not_claimed(backend):
    with pytest.raises(jx.RefusedError):
        jx.dumps([J("java.util.ArrayList")([1])], backend=backend)


def test_each_java_backend_starts_a_jvm_in_a_fresh_process(script):
    names = [name for name, each in BACKENDS.items() if "java-serializable" in each.carries]
    script(
        WITH_JVM,
        f"for name in {names}: Path(name).write_bytes(jx.dumps([J('zoo.Hooked').Box('a')], backend=name))",
    )
    for name in names:
        script(f"assert pickle.loads(Path({name!r}).read_bytes())[0].value == 'a'")
