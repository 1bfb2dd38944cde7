"""A top level with effects, and libraries that the guard sets up."""

import atexit
import copyreg
import decimal
import fractions
import logging
import multiprocessing
import os
import pickle
import random
import shutil
import signal
import sqlite3
import subprocess
import warnings
from pathlib import Path

import mode
import numpy as np

shutil.rmtree("output", ignore_errors=True)
os.mkdir("output")
os.chdir("output")
os.environ["STAGE"] = "top level"
Path("notes.txt").write_text("first\n")
with open("runs.txt", "a") as runs:
    runs.write("one run\n")
table = open("table.csv", "w")  # noqa: SIM115
table.write("header\n")
logging.basicConfig(filename="run.log", filemode="w", format="%(name)s %(levelname)s %(message)s")
log = logging.getLogger(__name__)
tools = {"database": sqlite3.connect(":memory:"), "query": "select 1"}
os.system("rm -rf data; mkdir data")
subprocess.run(["sh", "-c", "echo ran >> commands.txt"], check=True)
Path("count.txt").write_text(str(int(subprocess.check_output(["echo", "0"]))))
with open("count.txt", "r+") as count:
    number = int(count.read())
    count.seek(0), count.write(str(number + 1))
scores = sqlite3.connect("data/scores.db")
scores.executescript("drop table if exists scores; create table scores (n); insert into scores values (1)")
random.seed(0)
atexit.register(print, "exit handler")


class Tidy:
    remove = os.remove


def work():
    Tidy().remove("doomed.txt")
    print("from the worker", file=table, flush=True)
    log.info("informed")
    logging.getLogger("quiet").error("unseen")
    try:
        warnings.warn("strict", UserWarning, stacklevel=1)
    except UserWarning:
        print("raised")
    print(np.random.rand(), random.random() != random.Random(0).random(), decimal.Decimal(1) / 3)
    print(pickle.loads(pickle.dumps(fractions.Fraction(1, 2))), signal.getsignal(signal.SIGUSR1).__name__)
    print(os.environ["STAGE"], Path.cwd().name, tools["query"])
    print(source.readline().strip(), np.array([1 / 3]))


def on_signal(number, frame):
    pass


if __name__ == "__main__":
    mode.start()
    os.environ["STAGE"], tools["query"], decimal.getcontext().prec = "guard", "select 2", 5
    log.setLevel(logging.INFO)
    logging.getLogger("quiet").disabled = True
    log.info("before")
    warnings.simplefilter("error", UserWarning)
    np.random.seed(3), np.set_printoptions(precision=2)
    copyreg.pickle(fractions.Fraction, lambda number: (str, (f"reduced {number}",)))
    signal.signal(signal.SIGUSR1, on_signal)
    with open("notes.txt", "a") as notes:
        notes.write("second\n")
    source = open("notes.txt")  # noqa: SIM115
    source.readline(), table.flush(), Path("doomed.txt").touch()
    scores.execute("insert into scores values (2)"), scores.commit()
    worker = multiprocessing.Process(target=work)
    worker.start()
    worker.join()
    print("last", file=table, flush=True)
    for path in sorted(Path().glob("*.*")):
        print(path, path.read_text().splitlines())
    print(sqlite3.connect("data/scores.db").execute("select * from scores").fetchall())
