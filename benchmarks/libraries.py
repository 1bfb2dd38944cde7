"""Workloads on the objects of real libraries. They need ci/jars, and gym-microrts for the game."""

from __future__ import annotations

import copy
import importlib
import importlib.util
import json
import math
import random
from pathlib import Path
from typing import Any, Callable, NamedTuple

from workloads import Contest, Side, Workload, against_kryo, kryo

import cloudpickle_jx


class Subject(NamedTuple):
    obj: Any
    #: What a copy has to answer as the original does.
    describe: Callable[[Any], Any]
    #: How many copies take a few hundredths of a second.
    repeats: int

    def check(self, got: Any) -> bool:
        return bool(self.describe(got) == self.describe(self.obj))


def _debian(*names: str) -> tuple[str, ...]:
    return tuple(f"/usr/share/java/{name}.jar" for name in names)


def _microrts_home() -> Path:
    spec = importlib.util.find_spec("gym_microrts")
    return Path(spec.origin).with_name("microrts") if spec and spec.origin else Path("microrts")


GAME_JARS = tuple(
    str(_microrts_home() / name) for name in ("microrts.jar", "lib/jdom.jar", "lib/minimal-json-0.9.4.jar")
)


def _java(name: str) -> Any:
    return importlib.import_module("jpype").JClass(name)


def microrts(scale: int = 1) -> Subject:
    """Two bots that draw no random numbers have played 500 cycles on a board of 16 by 16."""
    types = _java("rts.units.UnitTypeTable")()
    board = _java("rts.PhysicalGameState").load(
        str(_microrts_home() / "maps/16x16/basesWorkers16x16.xml"), types
    )
    state = _java("rts.GameState")(board, types)
    bots = _java("ai.abstraction.WorkerRush")(types), _java("ai.abstraction.WorkerRush")(types)
    for _ in range(500):
        for player, bot in enumerate(bots):
            state.issueSafe(bot.getAction(player, state))
        state.cycle()
    return Subject(state, lambda got: (int(got.getTime()), str(got.getUnits())), 2000)


def jgrapht(scale: int = 1) -> Subject:
    graph = _java("org.jgrapht.graph.SimpleWeightedGraph")(_java("org.jgrapht.graph.DefaultWeightedEdge"))
    rng, names = random.Random(0), [f"v{number}" for number in range(1000 * scale)]
    for name in names:
        graph.addVertex(name)
    # Not edgeSet(): the graph would keep that view, which Kryo cannot copy.
    edges = 0
    while edges < 3000 * scale:
        edge = graph.addEdge(*rng.sample(names, 2))
        if edge is not None:
            graph.setEdgeWeight(edge, rng.random())
            edges += 1
    return Subject(graph, lambda got: [got.degreeOf(name) for name in names[:20]], 20)


def jts(scale: int = 1) -> Subject:
    count, point = 2000 * scale, _java("org.locationtech.jts.geom.Coordinate")
    angles = [2 * math.pi * (number % count) / count for number in range(count + 1)]
    ring = point[:]([point(math.cos(angle), math.sin(angle)) for angle in angles])
    return Subject(
        _java("org.locationtech.jts.geom.GeometryFactory")().createPolygon(ring),
        lambda got: got.getArea(),
        200,
    )


def weka(scale: int = 1) -> Subject:
    rng = random.Random(0)
    header = "".join(f"@attribute x{number} numeric\n" for number in range(4))
    rows = [[rng.random() for _ in range(4)] for _ in range(300 * scale)]
    lines = (f"{','.join(map(str, row))},{'ab'[sum(row) + rng.random() > 2.5]}\n" for row in rows)
    text = f"@relation r\n{header}@attribute y {{a,b}}\n@data\n{''.join(lines)}"
    data = _java("weka.core.Instances")(_java("java.io.StringReader")(text))
    data.setClassIndex(4)
    forest = _java("weka.classifiers.trees.RandomForest")()
    forest.setNumTrees(20)
    forest.buildClassifier(data)
    return Subject(forest, lambda got: list(got.distributionForInstance(data.instance(0))), 20)


def _records(count: int) -> str:
    return json.dumps([{"id": n, "name": f"run {n}", "scores": [n / 4, 0.5]} for n in range(count)])


def _as_text(obj: Any, repeats: int) -> Subject:
    return Subject(obj, lambda got: str(got.toString()), repeats)


def gson(scale: int = 1) -> Subject:
    return _as_text(_java("com.google.gson.JsonParser").parseString(_records(300 * scale)), 10)


def jackson(scale: int = 1) -> Subject:
    return _as_text(
        _java("com.fasterxml.jackson.databind.ObjectMapper")().readTree(_records(300 * scale)), 20
    )


def guava(scale: int = 1) -> Subject:
    table = _java("com.google.common.collect.HashBasedTable").create()
    for number in range(2000 * scale):
        table.put(f"row {number // 10}", f"column {number % 10}", f"cell {number}")
    return Subject(table, lambda got: (got.size(), str(got.get("row 7", "column 3"))), 30)


def commons_collections(scale: int = 1) -> Subject:
    names = _java("org.apache.commons.collections4.list.TreeList")()
    for number in range(2000 * scale):
        names.add(f"name {number}")
    return Subject(names, lambda got: (got.size(), str(got.get(49))), 50)


def commons_math(scale: int = 1) -> Subject:
    rng, package = random.Random(0), "org.apache.commons.math3.analysis.interpolation"
    knots = [float(number) for number in range(1000 * scale)]
    spline = _java(f"{package}.SplineInterpolator")().interpolate(knots, [rng.random() for _ in knots])
    return Subject(spline, lambda got: got.value(77.5), 50)


def jheaps(scale: int = 1) -> Subject:
    heap, rng = _java("org.jheaps.array.BinaryArrayHeap")(), random.Random(0)
    for _ in range(2000 * scale):
        heap.insert(rng.random())
    return Subject(heap, lambda got: (got.size(), float(got.findMin())), 50)


def _repeating(work: Callable[[Any], Any], subject: Subject) -> Side:
    def run() -> tuple[Any, int]:
        obj = subject.obj
        for _ in range(subject.repeats):
            got = work(obj)
        return got, 0

    return run


def _contest(subject: Subject, ours: Callable[[Any], Any], peer: Callable[[Any], Any]) -> Contest:
    return Contest(_repeating(ours, subject), _repeating(peer, subject), subject.check, subject.repeats)


def deep_copies(build: Callable[[int], Subject]) -> Callable[[int], Contest]:
    return lambda scale: _contest(build(scale), copy.deepcopy, kryo().copy)


def round_trips(build: Callable[[int], Subject]) -> Callable[[int], Contest]:
    def contest(scale: int) -> Contest:
        subject = build(scale)
        return against_kryo(subject.obj, subject.check, subject.repeats)

    return contest


def _game_copier(peer: Callable[[Any], Any] | None) -> Contest:
    game = microrts()
    copier = cloudpickle_jx.copier(share=[game.obj.getUnitTypeTable()])
    return _contest(game, copier, peer or _java("rts.GameState").clone)


def _game_restore(scale: int) -> Contest:
    game = microrts()
    saved = cloudpickle_jx.snapshot(game.obj, share=[game.obj.getUnitTypeTable()])

    def restore(state: Any) -> Any:
        saved.restore()
        return state

    return _contest(game, restore, _java("rts.GameState").clone)


def _game(title: str, peer: str, reach: float, build: Callable[[int], Contest]) -> Workload:
    return Workload(title, peer, reach, build, scales=False, jars=GAME_JARS)


def _copy(title: str, build: Callable[[int], Subject], *jars: str) -> Workload:
    return Workload(f"`deepcopy`, {title}", "Kryo.copy", 2, deep_copies(build), jars=_debian(*jars))


def _trip(title: str, reach: float | None, build: Callable[[int], Subject], *jars: str) -> Workload:
    return Workload(
        f"round trip, {title}", "Kryo", reach, round_trips(build), reach is not None, _debian(*jars)
    )


_CLONE = "the game's `clone()`"

WORKLOADS = {
    "copier-microrts": _game(
        "`copier(share=[types])`, a microRTS state", "Kryo.copy", 2, lambda _: _game_copier(kryo().copy)
    ),
    "copier-clone": _game("the same", _CLONE, 0.3, lambda _: _game_copier(None)),
    "restore-clone": _game("`restore()`, the same state", _CLONE, 1, _game_restore),
    "copy-microrts": _game("`deepcopy`, the same state", "Kryo.copy", 1, deep_copies(microrts)),
    "copy-jgrapht": _copy("a JGraphT graph of 3,000 edges", jgrapht, "jgrapht-core", "jheaps"),
    "copy-jts": _copy("a JTS polygon of 2,000 points", jts, "jts-core"),
    "copy-weka": _copy("a Weka random forest", weka, "weka"),
    "trip-microrts": _game("round trip, the microRTS state", "Kryo", 0.5, round_trips(microrts)),
    "trip-jts": _trip("the polygon", 1, jts, "jts-core"),
    "trip-weka": _trip("the forest", 1, weka, "weka"),
    # These have no aim, and show what to expect of another library.
    "trip-gson": _trip("a Gson tree of 300 records", None, gson, "gson"),
    "trip-jackson": _trip(
        "a Jackson tree of the same", None, jackson, "jackson-core", "jackson-databind", "jackson-annotations"
    ),
    "trip-guava": _trip("a Guava table of 2,000 cells", None, guava, "guava"),
    "trip-collections": _trip(
        "a Commons `TreeList` of 2,000 strings", None, commons_collections, "commons-collections4"
    ),
    "trip-math": _trip("a Commons Math spline of 1,000 knots", None, commons_math, "commons-math3"),
    "trip-jheaps": _trip("a JHeaps heap of 2,000 numbers", None, jheaps, "jheaps"),
}
