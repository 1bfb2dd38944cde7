"""Times what is not a plain dump or load, each beside the nearest thing that users would otherwise run.

python benchmarks/tools.py [WORD ...] [--scale N]

A word picks the rows whose titles have it. Times are the least CPU time of the calling thread over
several rounds. The game is a state of microRTS, which gym-microrts ships.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import json
import pickle
import threading
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Callable

import cloudpickle
import joblib
import jpype
from run import header, row, seconds

import cloudpickle_jx as jx
from cloudpickle_jx._cli.inspection import inspect

SECONDS_PER_SIDE = 0.5
#: A title, our call, the peer's name, and its call.
Row = tuple[str, Callable[[], Any], str, Callable[[], Any]]


class Point:
    def __init__(self, number: int) -> None:
        self.x, self.name = number, f"point {number}"


def least_time(call: Callable[[], Any]) -> float:
    """Quick calls are timed in batches of about 10 ms."""
    least, repeats, end = float("inf"), 1, time.thread_time() + SECONDS_PER_SIDE
    while (started := time.thread_time()) < end:
        for _ in range(repeats):
            call()
        least = min(least, (time.thread_time() - started) / repeats)
        repeats = max(1, int(0.01 / max(least, 1e-7)))
    return least


def failing(dumps: Callable[[Any], bytes], obj: Any) -> None:
    with contextlib.suppress(TypeError):
        dumps(obj)
        raise AssertionError("the dump did not fail")


def python_rows(count: int) -> Iterator[Row]:
    points = [Point(number) for number in range(count)]
    records = [
        {"id": n, "name": f"run {n}", "scores": [n / 3, 0.5], "done": n % 2 == 0} for n in range(count)
    ]
    for title, obj in (
        (f"{count:,} instances", points),
        (f"{count:,} records", records),
        ("a record", records[0]),
    ):
        data, locked = jx.dumps(obj), [obj, threading.Lock()]
        yield (
            f"`fingerprint`, {title}",
            partial(jx.fingerprint, obj),
            "`joblib.hash`",
            partial(joblib.hash, obj),
        )
        yield f"`explain`, {title}", partial(jx.explain, obj), "cloudpickle", partial(cloudpickle.dumps, obj)
        yield f"`inspect`, {title}", partial(inspect, data), "a load", partial(pickle.loads, data)
        ours, theirs = partial(failing, jx.dumps, locked), partial(failing, cloudpickle.dumps, locked)
        yield f"a dump that fails after {title}", ours, "cloudpickle", theirs
    plain, text = json.dumps(records), jx.json.dumps([records, (1, 2), Point(1)])
    yield "JSON, writing plain records", partial(jx.json.dumps, records), "json", partial(json.dumps, records)
    yield "JSON, reading plain records", partial(jx.json.loads, plain), "json", partial(json.loads, plain)
    yield (
        "JSON, reading them beside an object",
        partial(jx.json.loads, text),
        "json",
        partial(json.loads, text),
    )


def game_in_progress() -> Any:
    home = Path(importlib.util.find_spec("gym_microrts").origin).parent / "microrts"
    jpype.startJVM(
        classpath=[home / "microrts.jar", home / "lib/jdom.jar", home / "lib/minimal-json-0.9.4.jar"]
    )
    table = jpype.JClass("rts.units.UnitTypeTable")()
    board = jpype.JClass("rts.PhysicalGameState").load(str(home / "maps/16x16/basesWorkers16x16.xml"), table)
    state, player = jpype.JClass("rts.GameState")(board, table), jpype.JClass("ai.RandomBiasedAI")()
    for _ in range(600):
        for side in (0, 1):
            state.issueSafe(player.getAction(side, state))
        state.cycle()
    return state


def java_rows(count: int) -> Iterator[Row]:
    state = game_in_progress()
    yield "`fingerprint`, the game", partial(jx.fingerprint, state), "its `clone()`", state.clone
    states = jpype.JClass("java.util.ArrayList")([state.clone() for _ in range(count // 100)])
    for title, obj in (("the game", state), (f"{len(states)} states of the game", states)):
        yield f"`fingerprint`, {title}", partial(jx.fingerprint, obj), "our dump", partial(jx.dumps, obj)
        yield f"`explain`, {title}", partial(jx.explain, obj), "our dump", partial(jx.dumps, obj)
        stuck = jpype.JClass("java.util.ArrayList")([obj, jpype.JClass("java.lang.Thread")()])
        yield (
            f"a dump that fails after {title}",
            partial(failing, jx.dumps, stuck),
            "our dump",
            partial(jx.dumps, obj),
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the size of the large inputs")
    options = parser.parse_args()
    header("workload", "peer", "times the peer's", "ours", "peer's")
    for rows in (python_rows, java_rows):
        for title, ours, peer, theirs in rows(20_000 * options.scale):
            if all(word in title for word in options.words):
                mine, other = least_time(ours), least_time(theirs)
                row(title, peer, f"{mine / other:.1f}", seconds(mine), seconds(other))


if __name__ == "__main__":
    main()
