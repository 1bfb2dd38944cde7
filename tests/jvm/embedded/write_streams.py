"""Writes the streams of test_java_by_value.py, in the folder that has sim.jar."""

import importlib
import pickle
from pathlib import Path

import jpype
import jpype.imports
import pytest

import cloudpickle_jx as jx


def store(name, obj, dumps=jx.dumps):
    Path(f"{name}.pkl").write_bytes(dumps(obj))


def imports_package():
    from sim import World

    return World()


def imports_jpype():
    from jpype import JClass

    return JClass("sim.World")()


def main():
    sim = jpype.JPackage("sim")
    jx.register_pickle_by_value(sim)
    jpype.startJVM(classpath=["sim.jar"])
    jx.register_pickle_by_value(jpype.JClass("units.Unit"))
    jx.register_pickle_by_value(jpype.JPackage("simple"))
    assert jx.list_registry_pickle_by_value() == {"sim", "simple", "units.Unit"}
    for absent in (jpype.JPackage("java.util"), jpype.JString):
        with pytest.raises(ValueError, match="no class files"):
            jx.register_pickle_by_value(absent)

    world = jpype.JClass("sim.World")()
    world.step()
    store("world", world)
    store("package", jpype.JPackage("sim"))
    store("by_name", lambda: jpype.JClass("sim.World")())
    store("by_module", importlib.import_module("factory").make)
    store("imports_package", imports_package)
    store("imports_jpype", imports_jpype)
    store("unrelated", jpype.JClass("units.Unrelated")())
    store("python", lambda: 1)
    with jx.install():
        store("stock", [jpype.JString("first"), world], pickle.dumps)

    jx.unregister_pickle_by_value(sim)
    with pytest.raises(ValueError, match="not registered"):
        jx.unregister_pickle_by_value(sim)
    store("unregistered", world)


if __name__ == "__main__":
    main()
