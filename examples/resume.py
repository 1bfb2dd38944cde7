"""Trains in two worker processes, and goes on from its checkpoint, bit for bit, wherever it was killed.

The simulator keeps its generator and part of its world in static fields, which `statics` brings along.
Run it, kill it, and run it again: python examples/resume.py CHECKPOINT [ROUNDS]
"""

from __future__ import annotations

import random
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import jpype

import cloudpickle_jx

WORKERS = 2
DAYS = 500

#: In a worker: its environment.
stall: Any = None


def build(seed: int) -> None:
    global stall
    stall = jpype.JClass("bazaar.Bazaar")(seed)


def play(price: float) -> float:
    return sum(float(stall.sell(price)) for _ in range(DAYS)) / DAYS


def save() -> bytes:
    # Each worker's JVM has static fields of its own, so each takes its own state.
    return cloudpickle_jx.dumps((stall, cloudpickle_jx.statics("bazaar")))


def resume(saved: bytes) -> None:
    global stall
    stall, state = cloudpickle_jx.loads(saved)
    state.restore()


def train(workers: list[ProcessPoolExecutor], checkpoint: Path, rounds: int) -> None:
    done, price, noise = 0, 1.0, random.Random(0)
    if checkpoint.exists():
        done, price, noise, saved = cloudpickle_jx.loads(checkpoint.read_bytes())
        for worker, part in zip(workers, saved):
            worker.submit(resume, part).result()
        print(f"Resuming after round {done}")
    for number in range(done + 1, rounds + 1):
        tried = [price + noise.gauss(0, 0.5) for _ in workers]
        games = [worker.submit(play, each) for worker, each in zip(workers, tried)]
        takings, price = max(zip((game.result() for game in games), tried))
        saved = [worker.submit(save).result() for worker in workers]
        # A kill in the middle of writing must not cost the last checkpoint.
        partial = checkpoint.with_suffix(".partial")
        partial.write_bytes(cloudpickle_jx.dumps((number, price, noise, saved)))
        partial.replace(checkpoint)
        print(f"Round {number}: price {price!r}, takings {takings!r}", flush=True)


def main(checkpoint: str = "bazaar.pkl", rounds: str = "1000") -> None:
    cloudpickle_jx.install()
    with tempfile.TemporaryDirectory() as classes:
        source = Path(__file__).parent / "javasrc" / "bazaar" / "Bazaar.java"
        subprocess.run(["javac", "-d", classes, source], check=True)
        jpype.startJVM(classpath=[classes])
        # The environments are built in any case, as a training script does before it looks for a checkpoint.
        workers = [ProcessPoolExecutor(1, initializer=build, initargs=(seed,)) for seed in range(WORKERS)]
        train(workers, Path(checkpoint), int(rounds))
        for worker in workers:
            worker.shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
