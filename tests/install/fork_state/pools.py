"""However its workers come to start, the script runs once, and each worker has its globals."""

import multiprocessing
import os
import sqlite3
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import jpype
from support import J, start_jvm

import cloudpickle_jx

cloudpickle_jx.install()
start_jvm()
with open("runs", "a") as runs:
    runs.write("once")
Path("report.py").write_text("import jpype; out = jpype.JClass('java.io.FileOutputStream')('report.csv')")
sys.path.append(os.getcwd())
results, report = J("java.io.FileOutputStream")("results.csv"), __import__("report").out
database = sqlite3.connect(":memory:")
scale, items = 1, J("java.util.ArrayList")()


@jpype.JImplementationFor("java.util.ArrayList")
class Scaled:
    def scaled(self, number):
        return number * scale


def grow(number):
    items.add("more")
    return items.scaled(number), items.size(), os.getpid()


def in_own_pool(number):
    with multiprocessing.Pool(1) as pool:
        return pool.apply(grow, (number,))[:2]


def nested(number):
    global scale
    scale += 1
    grow(0)
    return in_own_pool(number)


def query():
    return database.cursor()


if __name__ == "__main__":
    for each in (results, report):
        each.write(jpype.JByte[:](b"header")), each.flush()
    scale = 10
    with multiprocessing.Pool(1, maxtasksperchild=2) as pool:
        first, second, third = pool.map(grow, [1, 2, 3], 1)
        try:
            pool.apply(query)
        except cloudpickle_jx.RefusedError as error:
            message = str(error)
    assert [each[:2] for each in (first, second, third)] == [(10, 1), (20, 2), (30, 1)]
    assert first[2] == second[2] != third[2]
    assert "__main__.database" in message and "initializer" in message and "spawn" in message
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(in_own_pool, [1, 2])) == [(10, 1), (20, 1)]
    with ProcessPoolExecutor(1) as executor:
        assert executor.submit(nested, 2).result() == (22, 2)
    assert Path("runs").read_text() == "once"
    assert Path("results.csv").read_text() == Path("report.csv").read_text() == "header"
