import copy
import functools

import jpype
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from support import J, round_trip

from cloudpickle_jx._testing.specimens import Holder, Named
from cloudpickle_jx.testing import diff, graphs

pytestmark = pytest.mark.usefixtures("jvm")


@given(graphs())
def test_a_graph_prints_as_the_code_that_builds_it(graph):
    *lines, roots = repr(graph).splitlines()
    scope = {
        **vars(jpype),
        "__name__": "__main__",
        "Holder": Holder,
        "Named": Named,
        "partial": functools.partial,
    }
    exec("\n".join(lines), scope)
    assert not diff(eval(roots, scope), list(graph))


@pytest.mark.usefixtures("installed")
@given(graphs(st.decimals() | st.integers(0, 9).map(lambda seed: J("java.util.Random")(seed))))
def test_graphs_with_the_users_leaves_survive_each_kind_of_copy(graph):
    assert not diff(graph, round_trip(graph))
    assert not diff(graph, copy.deepcopy(graph))


def test_lost_sharing_is_found_and_shrinks_to_a_few_lines():
    def loses_sharing(graph):
        in_java = [each for each in graph if isinstance(each, jpype.JObject)]
        return diff(in_java, [round_trip(each) for each in in_java])

    smallest = find(graphs(carries={"java-serializable"}), loses_sharing, settings=settings(max_examples=500))
    assert len(repr(smallest).splitlines()) <= 5, smallest


def test_with_no_jvm_jpype_is_not_even_imported(script):
    done = script(
        """
        from hypothesis import given, settings
        from cloudpickle_jx.testing import assert_replays, diff, graphs

        @settings(max_examples=20, derandomize=True, database=None)
        @given(graphs())
        def replays(graph):
            assert_replays(graph, lambda graph: graph)
        replays()
        assert "jpype" not in sys.modules

        @settings(derandomize=True, database=None)
        @given(graphs())
        def fails(graph):
            assert graph[0] != {}
        try:
            fails()
        except AssertionError as error:
            print(*error.__notes__)
        """
    )
    assert "n0 = {}\n" in done.stdout
