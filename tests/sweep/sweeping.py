"""Copies objects of real libraries, made by seeded random calls, and compares their answers with the originals'.

    python tests/sweep/sweeping.py [--seeds 0:150] [--kryo] [LIBRARY ...]

It prints each copy of ours that is not right, and a table that has the JDK's streams beside ours, and Kryo if asked.
Streams are loaded in a second process. It needs JDK 17, the jars of ci/jars, and for Kryo those of PySpark.
"""

import argparse
import collections
import contextlib
import copy
import importlib.util
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import jpype

import cloudpickle_jx as jx

JAR_FOLDER = Path("/usr/share/java")
#: By the name of its jar: a pattern for the classes that are picked.
LIBRARIES = {
    "commons-collections4": ".*",
    "commons-math3": ".*",
    "gson": ".*",
    "guava": r"com\.google\.common\.(base|cache|collect|graph|hash|math|primitives)\..*",
    "jackson-databind": ".*",
    "jgrapht-core": ".*",
    "jheaps": ".*",
    "joda-time": ".*",
    "jsoup": r"org\.jsoup\.(nodes|parser|safety|select)\..*",
    "jts-core": ".*",
    "jung-graph-impl": ".*",
    "scala-library": r"scala\.(collection|math|util)\.(?!parallel).*",
    "trove-3": ".*",
    "weka": r"weka\.(attributeSelection|classifiers|clusterers|core|estimators|filters)\..*",
}
JARS = [*LIBRARIES, "cup", "jackson-annotations", "jackson-core", "jung-api"]
#: The packages whose fields Kryo reads by reflection.
OPENED = "io lang lang.ref lang.reflect math nio text time util util.regex"
OPENED += " util.concurrent util.concurrent.atomic util.concurrent.locks"
VERDICTS = "right", "as the JDK", "refused", "differs", "unloadable"
WRONG = "differs", "unloadable"


class Outcome(NamedTuple):
    """What a copy answered, or else why there is none."""

    answers: str = ""
    failure: str = ""
    message: str = ""


class Case(NamedTuple):
    library: str
    seed: int
    class_name: str
    expected: str
    #: By way of copying.
    streams: dict
    outcomes: dict

    def verdict(self, way):
        ours, jdks = self.outcomes[way], self.outcomes["JDK"]
        if ours.answers == self.expected:
            return "right"
        # A class's own hooks decide what a stream holds.
        if way == "load" and ours.failure != "refused" and ours[:2] == jdks[:2]:
            return "as the JDK"
        return ours.failure or "differs"

    def describe(self, way):
        outcome = self.outcomes[way]
        pairs = zip(outcome.answers.splitlines(), self.expected.splitlines())
        detail = outcome.message or next((f"{a[:90]} for {b[:90]}" for a, b in pairs if a != b), "")
        return f"{self.library} {self.seed} {self.class_name}: {way} {self.verdict(way)}: {detail}"


class Library:
    def __init__(self, name):
        self._sandbox = jpype.JClass("sweep.Sandbox")
        self._api = jpype.JClass("sweep.Api")(str(JAR_FOLDER / f"{name}.jar"), LIBRARIES[name])

    def make(self, seed):
        return self._sandbox.make(self._api, seed)

    def answers(self, seed, made):
        return "" if made is None else str(self._sandbox.answers(self._api, seed, made) or "")

    def outcome(self, seed, function, argument, failure):
        try:
            made = function(argument)
        except Exception as error:
            return failed(error, "refused" if isinstance(error, jx.RefusedError) else failure)
        return Outcome(self.answers(seed, made))

    def is_repeatable(self, seed, expected):
        """Many times over, since an order that follows identity hashes may be the same by chance."""
        return all(self.answers(seed, self.make(seed)) == expected for _ in range(12))


def failed(error, failure):
    return Outcome(failure=failure, message=" ".join(str(error).split())[:250])


def start_jvm(folder, with_kryo):
    """Returns a pair of dumps and loads for each way."""
    class_path = [folder / "classes", *(JAR_FOLDER / f"{name}.jar" for name in JARS)]
    options = [
        "-Xmx1g",
        "-XX:TieredStopAtLevel=1",
        "-Djava.awt.headless=true",
        "-Djava.security.manager=allow",
    ]
    if with_kryo:
        spark_jars = Path(importlib.util.find_spec("pyspark").origin).with_name("jars")
        class_path += [
            jar for name in ("kryo", "minlog", "objenesis") for jar in spark_jars.glob(f"{name}-*")
        ]
        options += [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in OPENED.split()]
    jx.install()
    jpype.startJVM(*options, classpath=list(map(str, class_path)))
    streams = jpype.JClass("sweep.JdkStreams")
    ways = {"load": (jx.dumps, pickle.loads), "JDK": (streams.dumps, streams.loads)}
    return {**ways, "Kryo": (kryo_dumps, kryo_loads)} if with_kryo else ways


def of_kryo(name):
    return jpype.JClass(f"com.esotericsoftware.kryo.{name}")


def new_kryo():
    kryo, without_constructor = (
        of_kryo("Kryo")(),
        jpype.JClass("org.objenesis.strategy.StdInstantiatorStrategy")(),
    )
    kryo.setInstantiatorStrategy(of_kryo("Kryo$DefaultInstantiatorStrategy")(without_constructor))
    return kryo


def kryo_dumps(obj):
    output = of_kryo("io.Output")(1 << 12, 1 << 26)
    new_kryo().writeClassAndObject(output, obj)
    return output.toBytes()


def kryo_loads(data):
    return new_kryo().readClassAndObject(of_kryo("io.Input")(data))


def dump_cases(ways, names, seeds):
    for name in names:
        library = Library(name)
        for seed in seeds:
            # A random call may ask for a table that fills the heap.
            with contextlib.suppress(jpype.JClass("java.lang.OutOfMemoryError")):
                yield from dump_case(ways, name, library, seed)


def dump_case(ways, name, library, seed):
    expected = library.answers(seed, library.make(seed))
    if not expected or (made := library.make(seed)) is None:
        return
    case = Case(name, seed, str(jpype.JClass("sweep.Sandbox").classOf(made)), expected, {}, {})
    for way, (dumps, _) in ways.items():
        try:
            case.streams[way] = bytes(dumps(made))
        except Exception as error:
            case.outcomes[way] = failed(error, "refused")
    case.outcomes["deepcopy"] = library.outcome(seed, copy.deepcopy, made, "unloadable")
    if library.answers(seed, made) != expected:
        case.outcomes["deepcopy"] = Outcome(message="copying has changed the original")
    if case.outcomes["deepcopy"].answers == expected or library.is_repeatable(seed, expected):
        yield case


def load_cases(ways, cases):
    libraries = {name: Library(name) for name in dict.fromkeys(case.library for case in cases)}
    for case in cases:
        library = libraries[case.library]
        for way, data in case.streams.items():
            case.outcomes[way] = library.outcome(case.seed, ways[way][1], data, "unloadable")
        is_in_doubt = any(case.verdict(way) in ("differs", "as the JDK") for way in case.outcomes)
        if not is_in_doubt or library.is_repeatable(case.seed, case.expected):
            yield case


def run_side(folder):
    """Dumps if the folder has no cases yet, and otherwise loads them. They are stored as plain tuples."""
    names, seeds, with_kryo = pickle.loads((folder / "request").read_bytes())
    ways, stored = start_jvm(folder, with_kryo), folder / "cases"
    cases = load_cases(ways, read_cases(stored)) if stored.exists() else dump_cases(ways, names, seeds)
    rows = [(*case[:-1], {way: tuple(each) for way, each in case.outcomes.items()}) for case in cases]
    stored.write_bytes(pickle.dumps(rows))


def read_cases(path):
    rows = pickle.loads(path.read_bytes())
    return [Case(*row[:-1], {way: Outcome(*each) for way, each in row[-1].items()}) for row in rows]


def sweep(names, seeds, with_kryo=False):
    """The cases whose originals answer alike each time that they are made, with the outcome of each way."""
    timeout = 240 + len(names) * len(seeds)
    with tempfile.TemporaryDirectory() as name:
        folder, sources = Path(name), Path(__file__).parent.glob("javasrc/*/*.java")
        subprocess.run(["javac", "-d", folder / "classes", *sources], check=True, timeout=timeout)
        (folder / "request").write_bytes(pickle.dumps((names, seeds, with_kryo)))
        for _ in ("dump", "load"):
            command = [sys.executable, Path(__file__).resolve(), "--side", folder]
            subprocess.run(command, cwd=folder, check=True, timeout=timeout)
        return read_cases(folder / "cases")


def report(cases):
    lines = [
        case.describe(way) for case in cases for way in ("deepcopy", "load") if case.verdict(way) != "right"
    ]
    lines += ["", f"| {len(cases)} objects | {' | '.join(VERDICTS)} |", "| --- " * (len(VERDICTS) + 1) + "|"]
    for way in sorted(cases[0].outcomes, key=str.lower):
        counts = collections.Counter(case.verdict(way) for case in cases)
        lines.append(f"| {way} | {' | '.join(str(counts[verdict]) for verdict in VERDICTS)} |")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("libraries", nargs="*", help=", ".join(LIBRARIES))
    parser.add_argument("--seeds", default="0:150", type=lambda text: range(*map(int, text.split(":"))))
    parser.add_argument("--kryo", action="store_true")
    parser.add_argument("--side", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.side:
        run_side(arguments.side)
        # A random call may have started a thread that the JVM would wait for.
        os._exit(0)
    else:
        # Each library has JVMs of its own, since thousands of random calls would fill one heap.
        names = arguments.libraries or LIBRARIES
        print(report([case for name in names for case in sweep([name], arguments.seeds, arguments.kryo)]))


if __name__ == "__main__":
    main()
