"""What is measured. Each workload builds its input and returns our side, the peer's, and a check."""

from __future__ import annotations

import collections
import copy
import importlib
import io
import pickle
from typing import Any, Callable, NamedTuple

import cloudpickle

import cloudpickle_jx

#: Does the work once, and returns (the result to check, the stream's size).
Side = Callable[[], tuple[Any, int]]


class Contest(NamedTuple):
    ours: Side
    peer: Side
    check: Callable[[Any], bool]
    #: How often to repeat within one timing, for work too quick to time alone.
    repeats: int = 1


class Workload(NamedTuple):
    title: str
    peer: str
    #: The ratio that is aimed at; None for a row that only informs.
    reach: float | None
    build: Callable[[int], Contest]
    scales: bool = True
    #: What it needs on the class path, besides the benchmark's own classes and Kryo.
    jars: tuple[str, ...] = ()


class Point:
    def __init__(self, number: int) -> None:
        self.x, self.y = number, -number


def _dumping(obj: Any, check: Callable[[Any], bool], repeats: int = 1) -> Contest:
    def side(dumps: Callable[[Any], bytes]) -> Side:
        def run() -> tuple[bytes, int]:
            for _ in range(repeats):
                data = dumps(obj)
            return data, len(data)

        return run

    return Contest(
        side(cloudpickle_jx.dumps), side(cloudpickle.dumps), lambda d: check(pickle.loads(d)), repeats
    )


def instances(scale: int) -> Contest:
    count = 50_000 * scale
    return _dumping([Point(n) for n in range(count)], lambda got: got[-1].y == 1 - count)


def closures(scale: int) -> Contest:
    numpy, torch = importlib.import_module("numpy"), importlib.import_module("torch")

    def make(n: int) -> Callable[[], float]:
        return lambda: float(numpy.linalg.norm([n]) + torch.nn.functional.relu(torch.tensor(1.0)))

    return _dumping([make(n) for n in range(200 * scale)], lambda got: got[7]() == 8)


def dicts(scale: int) -> Contest:
    obj = [{"id": n, "score": n / 2} for n in range(200_000 * scale)]
    return _dumping(obj, lambda got: got == obj)


def tiny(scale: int) -> Contest:
    return _dumping({"a": 1}, lambda got: got == {"a": 1}, repeats=20_000)


class Overdrawn(Exception):
    def __init__(self, amount: int) -> None:
        super().__init__(f"short by {amount}")
        self.amount = amount


class Index(collections.defaultdict):  # type: ignore[type-arg]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.name = "index"


def _adder(n: int) -> Callable[[int], int]:
    return lambda x: x + n


def one_lambda(scale: int) -> Contest:
    return _dumping(lambda x: x + 1, lambda got: got(1) == 2, repeats=2_000)


def one_class(scale: int) -> Contest:
    class Meter:
        rate = 2

        def __init__(self, units: int) -> None:
            self.units = units

        def cost(self) -> int:
            return self.units * self.rate

    return _dumping(Meter, lambda got: got(3).cost() == 6, repeats=500)


def plain_closures(scale: int) -> Contest:
    return _dumping([_adder(n) for n in range(300 * scale)], lambda got: got[7](1) == 8, repeats=10)


def loaded_lambda(scale: int) -> Contest:
    repeats = 2_000

    def side(library: Any) -> Side:
        data = library.dumps(lambda x: x + 1)

        def run() -> tuple[Any, int]:
            for _ in range(repeats):
                got = library.loads(data)
            return got, len(data)

        return run

    return Contest(side(cloudpickle_jx), side(cloudpickle), lambda got: got(1) == 2, repeats)


def exceptions(scale: int) -> Contest:
    return _dumping([Overdrawn(n) for n in range(500 * scale)], lambda got: got[7].amount == 7, repeats=20)


def default_dicts(scale: int) -> Contest:
    obj = [Index(list, {"key": [n]}) for n in range(500 * scale)]
    return _dumping(obj, lambda got: got[7] == {"key": [7]} and got[7]["new"] == [], repeats=20)


def _our_round_trips(obj: Any, repeats: int, out_of_band: bool = False) -> Side:
    def in_band() -> tuple[Any, int]:
        for _ in range(repeats):
            data = cloudpickle_jx.dumps(obj)
            got = cloudpickle_jx.loads(data)
        return got, len(data)

    def with_buffers() -> tuple[Any, int]:
        buffers: list[Any] = []
        data = cloudpickle_jx.dumps(obj, buffer_callback=buffers.append)
        size = len(data) + sum(buffer.raw().nbytes for buffer in buffers)
        return cloudpickle_jx.loads(data, buffers=buffers), size

    return with_buffers if out_of_band else in_band


def _round_trips(
    obj: Any, check: Callable[[Any], bool], repeats: int = 1, peers: Any = None, out_of_band: bool = False
) -> Contest:
    from jpype.pickle import JPickler, JUnpickler

    def peer() -> tuple[Any, int]:
        for _ in range(repeats):
            file = io.BytesIO()
            JPickler(file, pickle.HIGHEST_PROTOCOL).dump(obj if peers is None else peers)
            data = file.getvalue()
            got = JUnpickler(io.BytesIO(data)).load()
        return got, len(data)

    return Contest(_our_round_trips(obj, repeats, out_of_band), peer, check, repeats)


def kryo() -> Any:
    return importlib.import_module("jpype").JClass("peer.KryoPeer")()


def against_kryo(obj: Any, check: Callable[[Any], bool], repeats: int = 1) -> Contest:
    peers_kryo = kryo()

    def peer() -> tuple[Any, int]:
        for _ in range(repeats):
            data = bytes(peers_kryo.dump(obj))
            got = peers_kryo.load(data)
        return got, len(data)

    return Contest(_our_round_trips(obj, repeats), peer, check, repeats)


def _copies(obj: Any, check: Callable[[Any], bool], repeats: int) -> Contest:
    def side(make_copy: Callable[[Any], Any]) -> Side:
        def run() -> tuple[Any, int]:
            for _ in range(repeats):
                got = make_copy(obj)
            return got, 0

        return run

    return Contest(side(copy.deepcopy), side(kryo().copy), check, repeats)


def _things() -> Any:
    return importlib.import_module("jpype").JClass("bench.Things")


def _ends_with_unit(count: int) -> Callable[[Any], bool]:
    return lambda got: len(got) == count and got[count - 1].name == f"unit_{count - 1}"


def python_list_of_java(scale: int) -> Contest:
    return _round_trips(list(_things().units(20_000 * scale)), _ends_with_unit(20_000 * scale))


def plain_pickle(scale: int) -> Contest:
    units = list(_things().units(5_000 * scale))

    def ours() -> tuple[Any, int]:
        data = pickle.dumps(units, pickle.HIGHEST_PROTOCOL)
        return pickle.loads(data), len(data)

    return _round_trips(units, _ends_with_unit(len(units)))._replace(ours=ours)


def java_list(scale: int) -> Contest:
    return _round_trips(_things().units(200_000 * scale), _ends_with_unit(200_000 * scale))


def plain_java_list(scale: int) -> Contest:
    count = 200_000 * scale
    return _round_trips(_things().plainUnits(count), _ends_with_unit(count), peers=_things().units(count))


def _has_four_units(world: Any) -> bool:
    return world.units[3].name == "unit_3" and world.random is not None


def game(scale: int) -> Contest:
    return _round_trips(_things().World(), _has_four_units, repeats=1000)


def game_copy(scale: int) -> Contest:
    return _copies(_things().World(), _has_four_units, repeats=5000)


def short_list(scale: int) -> Contest:
    return against_kryo(_things().units(2000), _ends_with_unit(2000), repeats=100)


def long_list(scale: int) -> Contest:
    return against_kryo(_things().units(200_000), _ends_with_unit(200_000))


def list_copy(scale: int) -> Contest:
    return _copies(_things().units(2000 * scale), _ends_with_unit(2000 * scale), repeats=200)


def environment(scale: int) -> Contest:
    world = _things().World()
    obj = {"world": world, "units": list(world.units), "headings": list(_things().Heading.values())}
    return _round_trips(obj, lambda got: got["world"].units.indexOf(got["units"][3]) == 3, repeats=500)


def _array(scale: int, out_of_band: bool) -> Contest:
    array = importlib.import_module("jpype").JDouble[:](scale * 2**23)
    array[-1] = 2.5
    return _round_trips(array, lambda got: len(got) == len(array) and got[-1] == 2.5, out_of_band=out_of_band)


WORKLOADS = {
    "lambda": Workload("dump one lambda", "cloudpickle", 1, one_lambda, scales=False),
    "class": Workload("dump one small class", "cloudpickle", 1, one_class, scales=False),
    "plain-closures": Workload("dump 300 plain closures", "cloudpickle", 1, plain_closures),
    "load-lambda": Workload("load one lambda", "cloudpickle", 0.5, loaded_lambda, scales=False),
    "exceptions": Workload("dump 500 exceptions with an `__init__`", "cloudpickle", 0.5, exceptions),
    "defaultdicts": Workload("dump 500 `defaultdict` subclass instances", "cloudpickle", 0.5, default_dicts),
    "instances": Workload("dump 50,000 small instances", "cloudpickle", 1.5, instances),
    "closures": Workload("dump 200 closures that use numpy and torch", "cloudpickle", 8, closures),
    "dicts": Workload("dump 200,000 small dicts", "cloudpickle", 0.95, dicts),
    "tiny": Workload('dump {"a": 1}', "cloudpickle", 0.7, tiny, scales=False),
    "wrappers": Workload(
        "round trip, Python list of 20,000 Java objects", "JPickler", 2.5, python_list_of_java
    ),
    "pickle": Workload("plain `pickle`, Python list of 5,000 Java objects", "JPickler", 1, plain_pickle),
    "list": Workload("round trip, Java list of 200,000 objects", "JPickler", 2, java_list),
    "plain": Workload("the same, plain classes against Serializable twins", "JPickler", 1, plain_java_list),
    "environment": Workload("round trip, a small environment", "JPickler", 1, environment, scales=False),
    "game": Workload("round trip, one game of four players", "JPickler", 1.2, game, scales=False),
    "kryo-short": Workload("round trip, Java list of 2,000 objects", "Kryo", 1, short_list, scales=False),
    "kryo-long": Workload("round trip, Java list of 200,000 objects", "Kryo", 1, long_list, scales=False),
    "copy-game": Workload("`deepcopy`, one game", "Kryo.copy", 0.3, game_copy, scales=False),
    "copy-list": Workload("`deepcopy`, Java list of 2,000 objects", "Kryo.copy", 1.5, list_copy),
    "array": Workload(
        "round trip, 64 MB double[], in band", "JPickler", 1.4, lambda scale: _array(scale, False)
    ),
    "buffer": Workload("the same, out of band", "JPickler", 4, lambda scale: _array(scale, True)),
}
