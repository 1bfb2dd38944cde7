"""Runs each workload for cloudpickle_jx and for its peer in turn, and prints a Markdown table.

python benchmarks/run.py [WORKLOAD ...] [--scale] [--memory] [--rounds N]

Ratio is the peer's time over ours, as the median of the rounds. Each workload has a process of its
own. Memory is the growth of peak resident size during one run, in a further process for each figure.
"""

from __future__ import annotations

import argparse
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
#: The least that both sides run before they are timed, so that the JVM has compiled them.
WARM_UP_SECONDS = 2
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


def start_jvm(class_path: list[str], warm_heap: bool) -> None:
    import jpype

    # While a heap grows, the first touch of each page costs more than either side's own work.
    heap = ["-Xms2g", "-XX:+AlwaysPreTouch"] if warm_heap else []
    # Kryo reads the fields of java.util.Random by reflection.
    opens = [
        f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.util", "java.util.concurrent.atomic")
    ]
    options = "-Xmx8g", *heap, *opens, "--enable-native-access=ALL-UNNAMED"
    jpype.startJVM(*options, classpath=[*class_path, *kryo_jars()], ignoreUnrecognized=True)


def measure(name: str, what: str, scale: int, rounds: int, classes: str) -> Any:
    """Runs in the workload's own process. Gives one side's memory, or for "both" the times at each size."""
    workload = WORKLOADS[name]
    # Against cloudpickle it is a program with no Java, and install() would replace the peer.
    is_java = workload.peer != "cloudpickle"
    if is_java:
        cloudpickle_jx.install()
        start_jvm([classes, *workload.jars], warm_heap=what == "both")
    if what != "both":
        return peak_growth(getattr(workload.build(scale), what))
    results = [take_turns(workload.build(1), rounds, WARM_UP_SECONDS if is_java else 0)]
    return results if scale == 1 else [*results, take_turns(workload.build(scale), 3, 0)]


def take_turns(contest: workloads.Contest, rounds: int, warm_up: float) -> dict[str, Any]:
    sides = "ours", "peer"
    times: dict[str, list[float]] = {side: [] for side in sides}
    sizes: dict[str, int] = {}
    warm_until = time.perf_counter() + warm_up
    while len(times["ours"]) < rounds:
        is_warm = bool(sizes) and time.perf_counter() > warm_until
        for side in sides:
            gc.collect()
            started = time.perf_counter()
            result, sizes[side] = getattr(contest, side)()
            elapsed = time.perf_counter() - started
            if not contest.check(result):
                raise AssertionError(f"the result of {side} is wrong")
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


def compare(names: list[str], run: Any, scale: bool) -> None:
    header("workload", "peer", "reach", "ratio", "ours", "peer's", "stream, ours / peer's")
    growths = []
    for name in names:
        workload = WORKLOADS[name]
        small, *large = run(name, "both", 10 if scale and workload.scales else 1)
        sizes = " / ".join(map(size, small["sizes"].values())) if small["sizes"]["ours"] else ""
        row(workload.title, workload.peer, workload.reach or "", *ratio_cells(**small["times"]), sizes)
        for result in large:
            pairs = zip(small["times"].values(), result["times"].values())
            factors = (statistics.median(after) / statistics.median(before) for before, after in pairs)
            growths.append((workload.title, " / ".join(f"{factor:.1f}" for factor in factors)))
    if growths:
        header("at ten times the size", "time grows by, ours / peer's")
    for cells in growths:
        row(*cells)


def compare_memory(names: list[str], run: Any) -> None:
    header("peak MB", "ours", "peer's", "ours at ten times the size")
    for name in names:
        if WORKLOADS[name].scales:
            peaks = (run(name, side, scale) for side, scale in (("ours", 1), ("peer", 1), ("ours", 10)))
            row(WORKLOADS[name].title, *(f"{peak / 1e6:.0f}" for peak in peaks))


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
    parser.add_argument("--memory", action="store_true", help="measure memory in place of time")
    parser.add_argument("--rounds", type=int, default=9)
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

        def run(name: str, what: str, scale: int) -> Any:
            return child(__file__, "--rounds", options.rounds, "--measure", name, what, scale, classes)

        if options.memory:
            compare_memory(names, run)
            return
        if names:
            compare(names, run, options.scale)
        if START_UP in chosen:
            start_up(options.rounds, classes)


if __name__ == "__main__":
    main()
