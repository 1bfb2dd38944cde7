"""A top level that updates binary files in place, as the workers then do."""

import multiprocessing
import sys
from pathlib import Path

import mode
import numpy as np

scores = np.lib.format.open_memmap("scores.npy", "w+", np.int32, (4,))
scores[:] = -1
if not Path("ticks.bin").exists():
    Path("ticks.bin").write_bytes(bytes(10_000))
with open("ticks.bin", "r+b") as ticks:
    runs = ticks.read(1)[0]
    ticks.seek(0), ticks.write(bytes([runs + 1])), ticks.truncate(9_000)
# Held where no global of the program leads, as a library would hold them.
kept = [
    np.memmap("ticks.bin", np.uint8, "r+", offset=5_000, shape=4),
    np.memmap("new.bin", np.uint8, "w+", shape=4),
]
for array in kept:
    array += 1
sys.addaudithook(
    lambda event, arguments, kept=kept: event == "job" and [each.put(*arguments, 7) for each in kept]
)
del kept, array


def work(index):
    scores[index] = index
    sys.audit("job", index)


if __name__ == "__main__":
    mode.start()
    with open("ticks.bin", "ab") as ticks:
        ticks.write(b"end")
    for index in range(2):
        worker = multiprocessing.Process(target=work, args=(index,))
        worker.start()
        worker.join()
    content = Path("ticks.bin").read_bytes()
    print(np.load("scores.npy"), content[0], list(content[5_000:5_004]), content[-3:])
    print(list(Path("new.bin").read_bytes()))
