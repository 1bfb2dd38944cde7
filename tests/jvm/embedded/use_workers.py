"""Sends a Java object and a Java factory to workers, which cannot find the folder `classes`."""

import multiprocessing
import shutil

import jpype

import cloudpickle_jx as jx


def stepped(world):
    world.step()
    return world


def main():
    jx.install()
    jpype.startJVM(classpath=["classes"])
    for package in ("sim", "units"):
        jx.register_pickle_by_value(jpype.JPackage(package))
    world = stepped(jpype.JClass("sim.World")())
    # This process still has to read its own class files, once.
    jx.dumps(world)
    shutil.rmtree("classes")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(lambda: jpype.JClass("sim.World")().step()) == 13
        assert pool.apply(stepped, [world]).step() == 39


if __name__ == "__main__":
    main()
