"""The two processes of test_changed_classes.py. The first argument names the step."""

import json
import pickle
import sys
from pathlib import Path

import jpype
from jpype import JClass

import cloudpickle_jx as jx


def dump(version, *names):
    jpype.startJVM(classpath=[version])
    from jpype.pickle import JPickler

    for name in names:
        obj = JClass(name)()
        Path(name).write_bytes(jx.dumps(obj))
        if isinstance(obj, JClass("java.io.Serializable")):
            with open(f"{name}.jdk", "wb") as file:
                JPickler(file).dump(obj)


def load(version, *names):
    jpype.startJVM(classpath=[version])
    from jpype.pickle import JUnpickler

    def outcome(path, unpickler):
        try:
            with open(path, "rb") as file:
                return str(unpickler(file).load())
        except Exception as error:
            return f"{unpickler.__name__}: {error}"

    print(
        json.dumps(
            {name: [outcome(name, pickle.Unpickler), outcome(f"{name}.jdk", JUnpickler)] for name in names}
        )
    )


def this_jdk():
    return int(JClass("java.lang.Runtime").version().feature())


def dump_jdk():
    jpype.startJVM()
    newer = JClass("java.util.HexFormat").of().withUpperCase() if this_jdk() >= 17 else None
    Path("lock").write_bytes(jx.dumps(JClass("java.util.concurrent.locks.ReentrantReadWriteLock")(True)))
    Path("newer").write_bytes(jx.dumps(newer))
    print(this_jdk())


def load_jdk():
    lock = pickle.loads(Path("lock").read_bytes())
    works = lock.isFair() and lock.writeLock().tryLock() and lock.getWriteHoldCount() == 1
    try:
        newer = str(pickle.loads(Path("newer").read_bytes()))
    except pickle.UnpicklingError as error:
        newer = str(error)
    print(json.dumps([this_jdk(), "locks" if works else "does not lock", newer]))


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
