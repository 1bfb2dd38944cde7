"""Views, shared memory and open files reach a worker on any system."""

import csv
import multiprocessing
from multiprocessing import shared_memory
from pathlib import Path

import numpy as np
from support import J, start_jvm

import cloudpickle_jx


def work(argument, raw, results):
    argument[0, 0] = raw[0] = column[1] = named[1] = mapped[0] = window[0] = 7
    view[0, 1] = 8
    csv.writer(table).writerow(["worker"]), table.flush()
    print("worker", file=log, flush=True)
    seen = argument.tolist(), view.base.tolist(), str(items), source.read(), np.random.rand()
    results.put(seen)


cloudpickle_jx.install()
start_jvm()
items = J("java.util.ArrayList")(["a"])
view = np.arange(6).reshape(2, 3)
grid = np.frombuffer(multiprocessing.RawArray("d", 6)).reshape(2, 3)
column, row = grid[:, 1], np.ctypeslib.as_array(multiprocessing.RawArray("i", 2))
block = shared_memory.SharedMemory(create=True, size=32)
named, window = np.ndarray(3, np.int64, block.buf), block.buf[24:]
mapped = np.memmap("mapped.bin", np.int32, "w+", offset=70_000, shape=4)[2:]
Path("lines.txt").write_text("".join(f"{number}\n" for number in range(9000)))
np.random.seed(0)

with open("lines.txt") as source, open("table.csv", "w", newline="") as table, open("log", "a") as log:
    source.readline()
    with open("log", "a") as other:
        other.write("other\n")
    results, own = multiprocessing.Queue(), np.arange(4).reshape(2, 2)
    worker = multiprocessing.Process(target=work, args=(own, row, results))
    worker.start()
    argument, base, text, rest, draw = results.get(timeout=100)
    worker.join()
    assert rest == source.read() == Path("lines.txt").read_text()[2:]
    csv.writer(table).writerow(["parent"])

assert (argument, base, text) == ([[7, 1], [2, 3]], [0, 8, 2, 3, 4, 5], "[a]")
assert own[0, 0] == view[0, 0] == 0 and view[0, 1] == 1
assert row[0] == grid[1, 1] == named[1] == mapped[0] == window[0] == 7
assert Path("table.csv").read_bytes() == b"worker\r\nparent\r\n"
assert Path("log").read_text() == "other\nworker\n"
assert (draw == np.random.rand()) == (multiprocessing.get_all_start_methods()[0] == "fork")
named = window = None
block.unlink()
