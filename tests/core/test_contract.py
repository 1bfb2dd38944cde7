"""What the backends that ship do beyond `check_backend`, on graphs that have the test classes too."""

import copy
import io
import pickle
import threading

import numpy as np
import pytest
from graphs import graphs, shares_java_objects
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from support import PROTOCOLS, WITH_JVM, J, define, round_trip

import cloudpickle_jx as jx
from cloudpickle_jx.testing import diff

BACKENDS = jx.backends()
OUR_OWN = [name for name, backend in BACKENDS.items() if "java" in backend.carries]

pytestmark = pytest.mark.usefixtures("jvm")
every_backend = pytest.mark.parametrize("backend", BACKENDS)


@every_backend
@given(protocol=st.sampled_from(PROTOCOLS[2:]), data=st.data())
@settings(max_examples=settings().max_examples * 2)
def test_graphs_keep_their_values_and_their_sharing(backend, protocol, data):
    graph = data.draw(graphs(BACKENDS[backend].carries))
    got = round_trip(graph, protocol, backend=backend)
    assert not diff(graph, got)
    assert not shares_java_objects(graph, got)


@given(graph=graphs(for_deepcopy=True))
@settings(max_examples=settings().max_examples * 5)
def test_deepcopy_keeps_values_and_sharing(graph):
    with jx.install():
        got = copy.deepcopy(graph)
    assert not diff(graph, got)
    assert not shares_java_objects(graph, got)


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

    @rule(nodes=graphs(), token=st.sampled_from(TOKENS))
    def dump_new(self, nodes, token):
        self.nodes += nodes
        self.dump([nodes[0], nodes[-1]], token)

    @precondition(lambda self: self.nodes)
    @rule(positions=st.lists(st.integers(0, 99), min_size=1, max_size=2), token=st.sampled_from(TOKENS))
    def dump_known(self, positions, token):
        self.dump([self.nodes[position % len(self.nodes)] for position in positions], token)

    def dump(self, roots, token):
        self.pickler.dump((roots, token))
        self.runs[-1].append((roots, token))

    @rule(nodes=graphs(), in_java=st.booleans(), padding=st.sampled_from([0, 100_000]))
    def fail(self, nodes, in_java, padding):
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
            assert not diff([roots for roots, _ in run], [roots for roots, _ in got])
        assert not file.read()


@pytest.mark.parametrize("backend", OUR_OWN)
def test_one_pickler_through_dumps_failures_and_clear_memo(backend):
    machine = type("Machine", (OnePickler,), {"backend": BACKENDS[backend]})
    steps = settings(max_examples=settings().max_examples // 3, stateful_step_count=10)
    run_state_machine_as_test(machine, settings=steps)


@every_backend
@pytest.mark.parametrize("out_of_band", [False, True])
def test_buffers(backend, out_of_band):
    array, buffers = np.arange(100_000), []
    data = jx.dumps([array], 5, lambda buffer: not out_of_band or buffers.append(buffer), backend=backend)
    (got,) = pickle.loads(data, buffers=buffers)
    assert np.array_equal(got, array) and got.flags.writeable
    # dill writes arrays its own way, always in band.
    assert len(buffers) == (out_of_band and backend != "dill") == (len(data) < array.nbytes)


@pytest.mark.parametrize("backend", [name for name, each in BACKENDS.items() if "functions" in each.carries])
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
