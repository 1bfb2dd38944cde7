"""A worker that is sent nothing from Java gets a JVM when it asks for one."""

import multiprocessing

import jpype
from jobs import (
    is_pair,
    pair,
)


def importing():
    import jpype.imports  # noqa: F401
    from zoo import Tools

    return Tools.exercise()


def main():
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        assert pool.apply(jpype.isJVMStarted) is False
        assert is_pair(*pool.apply(pair))
        assert pool.apply(lambda: jpype.JPackage("zoo").Tools.exercise()) == pool.apply(importing) == 3
