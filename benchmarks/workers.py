"""What install() costs a program that uses workers, with a JVM running. Prints a Markdown table.

python benchmarks/workers.py [WORKLOAD ...] [--rounds N]

Ratio is the peer's time over ours, as the median of the rounds. The two sides run in turn, each round
in a process of its own, which holds a warm worker and reports the best of several batches.
"""

from __future__ import annotations

import argparse
import functools
import importlib
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

TIMEOUT = 600
WITHOUT = "the same without install()"


def best(batch: Callable[[], Any], size: int, batches: int = 7) -> float:
    """Seconds for one of the batch's `size` items."""
    times = []
    for _ in range(batches):
        start = time.perf_counter()
        batch()
        times.append(time.perf_counter() - start)
    return min(times) / size


def start_jvm() -> None:
    import jpype

    if not jpype.isJVMStarted():
        jpype.startJVM("--enable-native-access=ALL-UNNAMED", ignoreUnrecognized=True)


def small_message(ours: bool) -> float:
    from multiprocessing.reduction import ForkingPickler

    import numpy as np

    message, dumps, loads = (np.zeros(4), 1.0, False, {"step": 3}), ForkingPickler.dumps, ForkingPickler.loads
    return best(lambda: all(loads(dumps(message)) for _ in range(5000)), 5000)


def increment(number: int) -> int:
    return number + 1


def imap(ours: bool) -> float:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return best(lambda: sum(pool.imap(increment, range(5000))), 5000)


def vec_env_step(ours: bool) -> float:
    import gymnasium
    import numpy as np
    from stable_baselines3.common.vec_env import SubprocVecEnv

    envs, actions = SubprocVecEnv([functools.partial(gymnasium.make, "CartPole-v1")]), np.zeros(1, int)
    envs.reset()
    try:
        return best(lambda: all(envs.step(actions) for _ in range(1000)), 1000)
    finally:
        envs.close()


def size_of(items: Any) -> int:
    """Without install() a worker gets a Python list, and must start a JVM and build the Java one itself."""
    import jpype

    if isinstance(items, list):
        start_jvm()
        items = jpype.JClass("java.util.ArrayList")(items)
    return int(items.size())


def first_java_task(ours: bool, initializer: Any = None, *arguments: Any) -> float:
    import jpype

    items = jpype.JClass("java.util.ArrayList")(["a"]) if ours else ["a"]

    def once() -> None:
        with multiprocessing.get_context(None if ours else "spawn").Pool(1, initializer, arguments) as pool:
            assert pool.apply(size_of, (items,)) == 1

    return best(once, 1, batches=3)


MODULE = "import dataclasses\nLIMIT, TABLE = 3, {'a': [1]}\n" + "".join(
    [f"def function{n}(x, scale=2):\n    return [x * scale + LIMIT, TABLE]\n" for n in range(15)]
    + [f"class Class{n}:\n    size = 1\n    def get(self): return self.size\n" for n in range(2)]
    + ["@dataclasses.dataclass\nclass Record:\n    name: str\n    size: int = 0\n"]
)


def import_modules(folder: str) -> None:
    sys.path.append(folder)
    for path in sorted(Path(folder).glob("*.py")):
        importlib.import_module(path.stem)


def start_with_modules(ours: bool) -> float:
    """Under spawn, the worker imports the modules itself."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(200):
            Path(folder, f"own{number}.py").write_text(MODULE)
            os.utime(Path(folder, f"own{number}.py"), (0, 0))  # As if written before the program began.
        import_modules(folder)
        return first_java_task(ours, import_modules, folder)


large: Any = None


def keep_large(array: Any) -> None:
    global large
    large = large if array is None else array
    assert large.nbytes == 100_000_000


def start_with_large_global(ours: bool) -> float:
    """Under spawn, the array is the initializer's argument."""
    import numpy as np

    keep_large(np.ones(12_500_000))
    return first_java_task(ours, keep_large, None if ours else large)


class Sizes:
    def __init__(self, items: Any) -> None:
        self.items = items

    def __len__(self) -> int:
        return 8

    def __getitem__(self, index: int) -> int:
        return size_of(self.items)


def second_epoch(ours: bool, **options: Any) -> float:
    import jpype
    from torch.utils.data import DataLoader

    items = jpype.JClass("java.util.ArrayList")(["a"]) if ours else ["a"]
    loader = DataLoader(
        Sizes(items), num_workers=1, multiprocessing_context=None if ours else "spawn", **options
    )
    list(loader)
    return best(lambda: list(loader), 1, batches=2)


BY_HAND = "spawn, with a JVM started by hand"
#: By name: the function, the row's label and its peer.
WORKLOADS: dict[str, tuple[Callable[[bool], float], str, str]] = {
    "message": (small_message, "`ForkingPickler` round trip of a small message", WITHOUT),
    "imap": (imap, "`Pool.imap`, one tiny item", WITHOUT),
    "step": (vec_env_step, "a `SubprocVecEnv` step", WITHOUT),
    "start": (first_java_task, "a new Pool's first Java task", BY_HAND),
    "modules": (start_with_modules, "the same with 200 modules of the user's", BY_HAND),
    "global": (start_with_large_global, "the same with a global of 100 MB", BY_HAND),
    "epoch": (second_epoch, "a DataLoader's second epoch", BY_HAND),
    "persistent": (
        functools.partial(second_epoch, persistent_workers=True),
        "the same with `persistent_workers=True`",
        BY_HAND,
    ),
}


def measure(name: str, side: str) -> float:
    command = [sys.executable, __file__, name, "--side", side]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=TIMEOUT).stdout)


def shown(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=", ".join(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--side", choices=["ours", "peer"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        if options.side == "ours":
            import cloudpickle_jx

            cloudpickle_jx.install()
        start_jvm()
        print(WORKLOADS[options.workloads[0]][0](options.side == "ours"))
        return
    print("| workload | peer | peer's time | ours | ratio |\n| --- | --- | --- | --- | --- |")
    for name in options.workloads or WORKLOADS:
        rounds = [(measure(name, "peer"), measure(name, "ours")) for _ in range(options.rounds)]
        peer, ours = (shown(statistics.median(times)) for times in zip(*rounds))
        ratio = statistics.median(theirs / mine for theirs, mine in rounds)
        print(f"| {WORKLOADS[name][1]} | {WORKLOADS[name][2]} | {peer} | {ours} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
