"""The end of a script whose JVM or JPype cannot be served. Prints the error of each way to use Java."""

import copy
import multiprocessing
import pickle
from pathlib import Path

import jpype
import pytest

import cloudpickle_jx as jx

SCALE = 3
UNUSED = jpype.JClass("java.util.ArrayList")([1])


def scaled(n):
    return n * SCALE


assert pickle.loads(jx.dumps(lambda: scaled(1)))() == 3
assert copy.deepcopy({"a": [1]}) == {"a": [1]}
with multiprocessing.Pool(1) as pool:
    assert pool.map(scaled, [1, 2]) == [3, 6]
    with pytest.raises(pickle.PicklingError) as sent:
        pool.apply(len, (UNUSED,))
    print(sent.value)
    assert pool.apply(scaled, (3,)) == 9

for use in (jx.dumps, pickle.dumps, copy.copy, copy.deepcopy, lambda java: jx.dumps({"a": [java]})):
    with pytest.raises(pickle.PicklingError) as dumped:
        use(UNUSED)
    print(dumped.value)
with pytest.raises(pickle.UnpicklingError) as loaded:
    pickle.loads(Path("java.pkl").read_bytes())
print(loaded.value)
