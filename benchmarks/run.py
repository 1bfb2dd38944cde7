"""Runs each workload for cloudpickle_jx and for its peer in turn, and prints a Markdown table.

python benchmarks/run.py [WORKLOAD ...] [--scale] [--rounds N]

Ratio is the peer's time over ours, as the median of the rounds. Each workload has a process of its
own. Memory is the growth of peak resident size during one run, in a further process per side.
"""

from __future__ import annotations

import argparse
import functools
import gc
import importlib.util
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import libraries
import workloads

import cloudpickle_jx

WORKLOADS = {**workloads.WORKLOADS, **libraries.WORKLOADS}
HERE = Path(__file__).parent
TIMEOUT = 900
WARM_UP_SECONDS = 3
START_UP = "startup"


def child(*arguments: Any) -> Any:
    command = [sys.executable, *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=TIMEOUT).stdout)


def kryo_jars() -> list[str]:
    """PySpark ships Kryo 4, and the two libraries that it needs."""
    folder = Path(importlib.util.find_spec("pyspark").origin).with_name("jars")
    return [
        str(jar) for name in ("kryo-shaded", "minlog", "objenesis") for jar in folder.glob(f"{name}-*.jar")
    ]


def start_jvm(classes: str, warm_heap: bool) -> None:
    import jpype

    # While a heap grows, the first touch of each page costs more than either side's own work.
    heap = ["-Xms8g", "-XX:+AlwaysPreTouch"] if warm_heap else []
    # Kryo reads the fields of java.util.Random by reflection.
    opens = [
        f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.util", "java.util.concurrent.atomic")
    ]
    options = "-Xmx8g", *heap, *opens, "--enable-native-access=ALL-UNNAMED"
    jpype.startJVM(
        *options, classpath=[classes, *kryo_jars(), *libraries.class_path()], ignoreUnrecognized=True
    )


def measure(name: str, what: str, scale: int, rounds: int, classes: str) -> dict[str, Any]:
    """Runs in the workload's own process."""
    # Against cloudpickle it is a program with no Java, and install() would replace the peer.
    if WORKLOADS[name].peer != "cloudpickle":
        cloudpickle_jx.install()
        start_jvm(classes, warm_heap=what not in ("ours", "peer"))
    contest = WORKLOADS[name].build(scale)
    if what in ("ours", "peer"):
        return {"peak": peak_growth(getattr(contest, what))}
    sides = "ours", "peer"
    times: dict[str, list[float]] = {side: [] for side in sides}
    sizes = {}
    warm_until = time.perf_counter() + WARM_UP_SECONDS
    while len(times["ours"]) < rounds:
        is_warm = time.perf_counter() > warm_until
        for side in sides:
            gc.collect()
            started = time.perf_counter()
            result, sizes[side] = getattr(contest, side)()
            elapsed = time.perf_counter() - started
            if not contest.check(result):
                raise AssertionError(f"{name}: the result of {side} is wrong")
            del result
            if is_warm:
                times[side].append(elapsed / contest.repeats)
    return {"times": times, "sizes": sizes}


def peak_growth(side: Any) -> int:
    def peak() -> int:
        status = Path("/proc/self/status")
        if status.exists():
            return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    gc.collect()
    if os.access("/proc/self/clear_refs", os.W_OK):
        # Forgets the peak that building the input reached.
        Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    side()
    return peak() - before


def seconds(value: float) -> str:
    return f"{value * 1e3:.1f} ms" if value >= 1e-3 else f"{value * 1e6:.1f} µs"


def size(value: float) -> str:
    return f"{value / 1e6:.1f} MB" if value >= 1e5 else f"{value:,.0f} B"


def row(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def ratio_cells(ours: list[float], peer: list[float]) -> tuple[str, ...]:
    ratio = statistics.median(theirs / mine for mine, theirs in zip(ours, peer))
    return f"{ratio:.2f}", seconds(statistics.median(ours)), seconds(statistics.median(peer))


def compare(name: str, run: Any) -> None:
    workload, result = WORKLOADS[name], run(name, "both", 1)
    peaks = " / ".join(f"{run(name, side, 1)['peak'] / 1e6:.0f}" for side in ("ours", "peer"))
    sizes = " / ".join(size(result["sizes"][side]) for side in ("ours", "peer"))
    row(workload.title, workload.peer, workload.reach, *ratio_cells(**result["times"]), sizes, peaks)


def grow(name: str, run: Any) -> None:
    small, large = (run(name, "both", scale)["times"] for scale in (1, 10))
    growth = " / ".join(
        f"{statistics.median(large[side]) / statistics.median(small[side]):.1f}" for side in ("ours", "peer")
    )
    peaks = [run(name, "ours", scale)["peak"] / 1e6 for scale in (1, 10)]
    row(WORKLOADS[name].title, growth, f"{peaks[0]:.0f} to {peaks[1]:.0f}")


def start_up(rounds: int, classes: str) -> None:
    def timed(code: str) -> float:
        return child(
            "-c", f"import time; started = time.perf_counter()\n{code}\nprint(time.perf_counter() - started)"
        )

    start = f"import jpype; jpype.startJVM(classpath=[{classes!r}])"
    stream = str(Path(classes, "world.pkl"))
    world = "jpype.JClass('bench.Things').World()"
    timed(f"{start}; import cloudpickle_jx; cloudpickle_jx.dump({world}, open({stream!r}, 'wb', 0))")
    load = f"import pickle; assert pickle.load(open({stream!r}, 'rb')).units.size() == 4"
    # It comes from a file, so that the dump has its source to find.
    script = Path(classes, "script.py")
    script.write_text("lambda x: x + 1")
    a_lambda = f"eval(compile({script.read_text()!r}, {str(script)!r}, 'eval'))"
    header("start-up", "ratio", "ours", "peer")
    for title, ours, peer in (
        (
            "import, and the first dump of a lambda, against cloudpickle",
            *(f"import {name}; {name}.dumps({a_lambda})" for name in ("cloudpickle_jx", "cloudpickle")),
        ),
        ("a fresh worker's first Java object against a bare `startJVM`", load, start),
    ):
        pairs = [(timed(ours), timed(peer)) for _ in range(rounds + 1)][1:]
        row(title, *ratio_cells(*map(list, zip(*pairs))))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workloads", nargs="*", help=f"any of: {', '.join(WORKLOADS)}, {START_UP}")
    parser.add_argument("--scale", action="store_true", help="also run each at ten times the size")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--measure", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        name, what, scale, classes = options.measure
        print(json.dumps(measure(name, what, int(scale), options.rounds, classes)))
        return
    chosen = options.workloads or [*WORKLOADS, START_UP]
    if unknown := set(chosen) - {*WORKLOADS, START_UP}:
        parser.error(f"unknown workloads: {', '.join(sorted(unknown))}")
    names = [name for name in chosen if name != START_UP]
    with tempfile.TemporaryDirectory() as classes:
        javac = ["javac", "-cp", os.pathsep.join(kryo_jars()), "-d", classes]
        subprocess.run([*javac, *HERE.glob("javasrc/**/*.java")], check=True, timeout=TIMEOUT)

        @functools.cache
        def run(name: str, what: str, scale: int) -> Any:
            rounds = options.rounds if scale == 1 else 3
            return child(__file__, "--rounds", rounds, "--measure", name, what, scale, classes)

        header(
            "workload",
            "peer",
            "reach",
            "ratio",
            "ours",
            "peer's",
            "stream, ours / peer's",
            "peak MB, ours / peer's",
        )
        for name in names:
            compare(name, run)
        if START_UP in chosen:
            start_up(options.rounds, classes)
        if options.scale:
            header("at ten times the size", "time grows by, ours / peer's", "peak MB")
            for name in names:
                if WORKLOADS[name].scales:
                    grow(name, run)


if __name__ == "__main__":
    main()
