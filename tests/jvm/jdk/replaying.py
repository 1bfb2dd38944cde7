"""Replays the cases in javasrc/everyday, whose expected values are what the originals answer.

As a script: `dump FILE CLASS...` stores every case of the classes, and `load FILE` prints, as JSON,
the cases whose copies answer otherwise. `fingerprints CLASS...` prints those of the cases.
"""

import json
import os
import pickle
import sys
from pathlib import Path

import jpype
from support import NATIVE_ACCESS, J

import cloudpickle_jx as jx


def case_names(class_name):
    """Read from the source, so that pytest can list them before a JVM runs."""
    source = next(Path(__file__).parents[2].glob(f"javasrc/*/{class_name}.java")).read_text()
    return [rest.partition("(")[0] for rest in source.split("public static Callable<Object> ")[1:]]


def build(class_name, name):
    return getattr(J(f"everyday.{class_name}"), name)()


def answers(case):
    """Twice, since a first use changes the objects."""
    found = []
    for _ in range(2):
        try:
            found.append(str(J("java.util.Objects").toString(case.call())))
        except jpype.JException as error:
            found.append(f"threw {error.getClass().getName()}")
    return found


def dump(file, *class_names):
    stored = {}
    for class_name in class_names:
        for name in case_names(class_name):
            case = build(class_name, name)
            try:
                stored[name] = jx.dumps(case), answers(case)
            except jx.RefusedError as error:
                stored[name] = None, str(error)
    Path(file).write_bytes(pickle.dumps(stored))


def print_fingerprints(*class_names):
    cases = {name: build(class_name, name) for class_name in class_names for name in case_names(class_name)}
    print(json.dumps({name: jx.fingerprint(case) for name, case in cases.items()}))


def load(file):
    faults = {}
    for name, (data, expected) in pickle.loads(Path(file).read_bytes()).items():
        try:
            if data is None:
                faults[name] = expected
            elif (found := answers(pickle.loads(data))) != expected:
                start = max(0, len(os.path.commonprefix([str(found), str(expected)])) - 60)
                faults[name] = f"DIFFERS: {str(found)[start:][:130]} for {str(expected)[start:][:130]}"
        except pickle.UnpicklingError as error:
            faults[name] = str(error)
    print(json.dumps(faults))


if __name__ == "__main__":
    class_path = os.environ["TEST_CLASSES"].split(os.pathsep)
    jpype.startJVM(NATIVE_ACCESS, "-Djava.awt.headless=true", classpath=class_path, ignoreUnrecognized=True)
    {"dump": dump, "load": load, "fingerprints": print_fingerprints}[sys.argv[1]](*sys.argv[2:])
