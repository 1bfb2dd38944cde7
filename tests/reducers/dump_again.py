"""`first` dumps the cases' classes and functions. `again` lists those that load and dump to other bytes."""

import importlib
import pickle
import sys
import types
from pathlib import Path

import python_cases
import version_cases
from version_pairs import run_cell

import cloudpickle_jx as jx

STREAMS = Path("streams")


def first():
    streams = {}
    for name, (source, _) in {**python_cases.CASES, **version_cases.CASES}.items():
        for key, value in run_cell(name, source).items():
            if isinstance(value, (type, types.FunctionType)) and value.__module__ == "__main__":
                streams[f"{name}: {key}"] = jx.dumps(value)
    methods = "".join(f"\n def m{n}(self): return self.m{n // 2}() + {n}" for n in range(300))
    streams["several frames"] = jx.dumps(run_cell("long", f"class Long:{methods}")["Long"])
    STREAMS.write_bytes(pickle.dumps(streams))
    print(len(streams))


def again():
    streams = pickle.loads(STREAMS.read_bytes())
    print([name for name, data in streams.items() if jx.dumps(jx.loads(data)) != data])
    classes = {name: data for name, data in streams.items() if isinstance(jx.loads(data), type)}
    importlib.import_module("jpype")  # From here on, dumps reserve an index in the memo.
    print([name for name, data in classes.items() if jx.dumps(jx.loads(data)) != data])


if __name__ == "__main__":
    {"first": first, "again": again}[sys.argv[1]]()
