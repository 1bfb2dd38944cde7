"""Usage: write PICKLER | own_jvm | started_by_load. Loads on many threads give what loads in turn would."""

import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import J, same, start_jvm

import cloudpickle_jx as jx

THREADS = 8


def write(pickler):
    start_jvm()
    jx.install()
    rules = J("fixed.Raced$Rules").get()
    rules.all.add(J("fixed.Raced$Rule")())
    rules.all[0].weight = 7
    graphs = {
        "units": [J("fixed.Raced$Unit")() for _ in range(100)],
        "rules": rules,
        "words": [J("fixed.Raced$Word").of(f"word{n}") for n in range(300)],
        "tags": [J("fixed.Raced$Tag").of(n) for n in range(300)],
    }
    for name, graph in graphs.items():
        Path(name).write_bytes({"ours": jx, "pickle": pickle}[pickler].dumps(graph))


def load_at_once(name, use=lambda graph: graph):
    data, start = Path(name).read_bytes(), threading.Barrier(THREADS)

    def load(_):
        start.wait()
        return use(pickle.loads(data))

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(load, range(THREADS)))


def check():
    new_ids = load_at_once("units", lambda units: type(units[0])().id)
    assert sorted(new_ids) == list(range(101, 101 + THREADS)), new_ids

    for rules, weights in load_at_once("rules", lambda rules: (rules, [rule.weight for rule in rules.all])):
        assert same(rules, J("fixed.Raced$Rules").get()) and weights == [7]

    for words in load_at_once("words"):
        assert all(same(word, type(word).of(word.text)) for word in words)

    for tags in load_at_once("tags"):
        assert all(same(tag, type(tag).of(tag.number)) for tag in tags)


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(sys.argv[2])
    else:
        if sys.argv[1] == "own_jvm":
            start_jvm()
        check()
