"""Writes the golden stream of Python objects. Run it with the release that is to be kept loadable."""

import collections
import gzip
import random
import sys
from pathlib import Path

import cloudpickle_jx as jx
from cloudpickle_jx import format

sys.path.insert(0, str(Path(__file__).parent.parent))
import exporting  # noqa: E402


class Recent(collections.OrderedDict):
    def __init__(self, room):
        super().__init__(a=1)
        self.room = room


class Doubled(list):
    def append(self, item):
        super().append(2 * item)


class Vector(tuple):
    def __new__(cls, *parts):
        return super().__new__(cls, parts)


class Failed(Exception):
    def __init__(self, code):
        super().__init__(f"code {code}")


def scaled(factor):
    return lambda x: x * factor


error = Failed(3)
error.__cause__ = KeyError("k")
exported = exporting.NOTHING, exporting.UNSET, random.random
stream = jx.dumps((Recent(2), Doubled([1]), Vector(1, 2), error, scaled(3), exported))
Path(__file__).with_name(f"version{format.VERSION}").joinpath("python_objects.pkl.gz").write_bytes(
    gzip.compress(stream, mtime=0)
)
