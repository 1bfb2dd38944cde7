"""Workloads on the objects of real libraries. They need ci/jars, and gym-microrts for the game."""

from __future__ import annotations

import copy
import importlib
import importlib.util
import math
import random
from pathlib import Path
from typing import Any, Callable, NamedTuple

from workloads import Contest, Side, Workload, against_kryo, kryo

import cloudpickle_jx

DEBIAN_JARS = (
    "jgrapht-core",
    "jheaps",
    "jts-core",
    "weka",
    "guava",
    "jsoup",
    "commons-math3",
    "gson",
    "trove-3",
)


class Subject(NamedTuple):
    obj: Any
    #: What a copy has to answer as the original does.
    describe: Callable[[Any], Any]
    #: How many copies take a few hundredths of a second.
    repeats: int

    def check(self, got: Any) -> bool:
        return bool(self.describe(got) == self.describe(self.obj))


def class_path() -> list[str]:
    game = [
        _microrts_home() / name for name in ("microrts.jar", "lib/jdom.jar", "lib/minimal-json-0.9.4.jar")
    ]
    # The game's jar has its own versions of some of these.
    return [*(f"/usr/share/java/{name}.jar" for name in DEBIAN_JARS), *map(str, game)]


def _microrts_home() -> Path:
    spec = importlib.util.find_spec("gym_microrts")
    return Path(spec.origin).with_name("microrts") if spec and spec.origin else Path("microrts")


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


WORKLOADS = {
    "copier-microrts": Workload(
        "`copier(share=[types])`, a microRTS state",
        "Kryo.copy",
        2,
        lambda _: _game_copier(kryo().copy),
        False,
    ),
    "copier-clone": Workload("the same", "the game's `clone()`", 0.3, lambda _: _game_copier(None), False),
    "restore-clone": Workload("`restore()`, the same state", "the game's `clone()`", 1, _game_restore, False),
    "copy-microrts": Workload("`deepcopy`, the same state", "Kryo.copy", 1, deep_copies(microrts), False),
    "copy-jgrapht": Workload(
        "`deepcopy`, a JGraphT graph of 3,000 edges", "Kryo.copy", 2, deep_copies(jgrapht)
    ),
    "copy-jts": Workload("`deepcopy`, a JTS polygon of 2,000 points", "Kryo.copy", 2, deep_copies(jts)),
    "copy-weka": Workload("`deepcopy`, a Weka random forest", "Kryo.copy", 2, deep_copies(weka)),
    "trip-microrts": Workload("round trip, the microRTS state", "Kryo", 0.5, round_trips(microrts), False),
    "trip-jts": Workload("round trip, the polygon", "Kryo", 1, round_trips(jts)),
    "trip-weka": Workload("round trip, the forest", "Kryo", 1, round_trips(weka)),
}
