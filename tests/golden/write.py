"""Writes the golden streams of the current format version. Those of a released version never change.

Run it with a JDK on PATH, on Python 3.12 or later.
"""

import collections
import dataclasses
import enum
import gzip
import operator
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import jpype

import cloudpickle_jx as jx
from cloudpickle_jx import format

HERE = Path(__file__).parent
folder = HERE / f"version{format.VERSION}"
folder.mkdir()


def store(name, data):
    (folder / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))


with tempfile.TemporaryDirectory() as classes:
    subprocess.run(["javac", "--release", "11", "-d", classes, *HERE.glob("*.java")], check=True, timeout=60)
    jpype.startJVM(classpath=[classes])
    Relic = jpype.JClass("Relic")
    # The streams must not record where they were written.
    jpype.JClass("java.lang.System").setProperty("java.class.path", "/relics")
    relic, calls = Relic.make(), [1]
    relic.callback = jpype.JClass("java.lang.Runnable") @ calls.clear
    graph = {
        "relic": relic,
        "calls": calls,
        "cast": jpype.JClass("java.util.Map") @ relic.parts,
        "slice": relic.large[-2:],
        "handles": [Relic.Age, Relic.make, relic.parts.size, jpype.JPackage("java.util"), jpype.JInt(3)],
        "proxy": jpype.JProxy("java.util.function.IntSupplier", dict={"getAsInt": calls.__len__}),
    }
    for name, options in {
        "protocol2": {"protocol": 2},
        "protocol5": {},
        "python": {"backend": "python"},
    }.items():
        store(f"java_{name}.pkl", jx.dumps(graph, **options))
    heirloom = [jpype.JClass("Heirloom")() for _ in range(2)][-1]
    store("heirloom.pkl", jx.dumps(heirloom))
    store("heirloom.txt", str(heirloom.use()).encode())
    with jx.install():
        store("java_plain.pkl", pickle.dumps(graph, 4))
        store("java_installed.pkl", jx.dumps(graph))
    store("java.json", jx.json.dumps({**graph, "calls": calls, "plain": {1: (float("inf"),)}}).encode())
    store("jpickler.pkl", jx.dumps(Relic.Scroll(), backend="jpickler"))
    with tempfile.TemporaryFile() as file:
        pickler = jx.Pickler(file)
        pickler.dump(relic)
        pickler.dump(relic.parts)
        file.seek(0)
        store("two_dumps.pkl", file.read())
    jx.copy_without(Relic.Scroll, "title", then=operator.methodcaller("__setattr__", "lines", 9))
    store("left_out.pkl", jx.dumps(Relic.Scroll()))
    jx.copy_without(Relic.Scroll)
    trust = jpype.JClass("Trust")()
    store("trust.pkl", jx.dumps((trust, str(trust.order()))))
    estate = jpype.JClass("Estate").make()
    jx.copy_without("Estate$Steward", "errand")
    store("estate_with_statics.pkl", jx.dumps((estate, jx.statics("Estate"))))
    store("estate.txt", str(estate.state()).encode())

Coin = enum.Enum("Coin", {"DIME": 10, "TEN": 10})
Coin.DIME.colour = "silver"
store("enum.pkl", jx.dumps(Coin.DIME))


@dataclasses.dataclass(frozen=True)
class Price:
    cents: int = 5

    def scaled(self, factor):
        return lambda: self.cents * factor


Pair = collections.namedtuple("Pair", "price total")
store("code.pkl", jx.dumps(Pair(Price(), Price(2).scaled(3))))
assert sys.version_info >= (3, 12)
exec("type Tree[V: int] = V | list[Tree[V]]")
store("alias.pkl", jx.dumps(globals()["Tree"]))
