"""Sends a Java object and a Java factory to an engine's worker, which cannot find the folder `classes`."""

import contextlib
import multiprocessing
import shutil
import sys

import jpype

import cloudpickle_jx as jx


@contextlib.contextmanager
def on_pool():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        yield lambda function, *arguments: pool.apply(function, arguments)


@contextlib.contextmanager
def on_ray():
    import ray

    with ray.init(address="local", include_dashboard=False, _node_ip_address="127.0.0.1", num_cpus=1):
        yield lambda function, *arguments: ray.get(ray.remote(function).remote(*arguments))


@contextlib.contextmanager
def on_distributed():
    from distributed import Client, LocalCluster

    settings = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    cluster = LocalCluster(host="127.0.0.1", processes=True, n_workers=1, **settings)
    with cluster, Client(cluster) as client:
        yield lambda function, *arguments: client.submit(function, *arguments).result()


def stepped(world):
    world.step()
    return world


def main(engine):
    jx.install()
    jpype.startJVM(classpath=["classes"])
    for package in ("sim", "units"):
        jx.register_pickle_by_value(jpype.JPackage(package))
    world = stepped(jpype.JClass("sim.World")())
    # This process still has to read its own class files, once.
    jx.dumps(world)
    shutil.rmtree("classes")
    with globals()[f"on_{engine}"]() as run:
        assert run(lambda: jpype.JClass("sim.World")().step()) == 13
        assert run(stepped, world).step() == 39


if __name__ == "__main__":
    main(sys.argv[1])
