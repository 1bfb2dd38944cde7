"""A user's program. It never mentions abacus_jx, which the entry points bring in."""

import copy
import multiprocessing
import pickle
import sys
from pathlib import Path

import abacus
import errand
import pytest
from support import J, same, start_jvm

import cloudpickle_jx as jx
from cloudpickle_jx import extend


def graph_of(rod):
    box = J("zoo.Plain").Box(1)
    return {"rods": [rod, rod.another_handle()], "box": box, "outer": J("zoo.Plain").Box(box)}


def use(graph):
    """Changes the graph through one path, and sees the change through the other."""
    first, second = graph["rods"]
    first.add(5)
    assert second.beads() == 2 and same(graph["outer"].value, graph["box"])
    return graph


def new_rod(beads):
    return abacus.Rod.new(beads), multiprocessing.current_process().name


def main():
    abacus.start(10)
    rod = abacus.Rod.new(7)
    assert "abacus_jx" not in sys.modules
    assert pickle.loads(jx.dumps(rod)).beads() == 7, "the very first dump"
    assert b"abacus" not in jx.dumps([1, range(2)])
    with pytest.raises(jx.RefusedError, match=r"obj\['a'\]\[0\]: abacus.Frame.*Send its rods"):
        jx.dumps({"a": [abacus.Frame(0)]})

    jx.install()
    # No JVM runs yet, and no rod is sent: only the runtime's own hooks give this worker its abacus.
    with multiprocessing.Pool(1) as pool:
        assert pool.apply_async(new_rod, (3,)).get(60)[0].beads() == 3

    start_jvm()
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        use(pickle.loads(jx.dumps(graph_of(rod), protocol)))
    Path("graph.pkl").write_bytes(jx.dumps(graph_of(rod)))
    use(copy.deepcopy(graph_of(rod)))
    copy.copy(rod).add(1)
    with multiprocessing.Pool(1) as pool:
        assert pool.apply_async(use, (graph_of(rod),)).get(60)["rods"][1].beads() == 2
    back, in_worker = errand.run(lambda graph: (use(graph), extend.is_worker()), graph_of(rod))
    assert in_worker and not extend.is_worker() and back["rods"][1].beads() == 2 and back["box"].value == 1
    assert rod.beads() == 7

    jx.uninstall()
    assert errand.serialize.__module__ == "errand"
    with pytest.raises(TypeError, match="address in this process"):
        copy.deepcopy(rod)


if __name__ == "__main__":
    main()
