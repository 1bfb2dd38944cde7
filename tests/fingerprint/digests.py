"""Usage: digests.py LINES. Prints each case's fingerprint, with its source moved down by that many lines."""

import json
import sys
import textwrap

import python_cases
import version_cases
from version_pairs import run_cell

import cloudpickle_jx as jx

SETS = """
import collections, dataclasses, enum, weakref
class Node:
    def __init__(self, name): self.name, self.near = name, set()
class Tags(frozenset): pass
Colour = enum.Enum("Colour", "RED GREEN BLUE")
@dataclasses.dataclass
class Options: step: object = lambda: 1
nodes = [Node(str(n % 7)) for n in range(40)]
for n, node in enumerate(nodes): node.near.update((nodes[n - 1], nodes[n * n % 40]))
obj = {*"abcdef", (1, "x"), None}, Tags("abcdef"), set(Colour), set(nodes), weakref.WeakSet(nodes), Options
obj += (lambda x: x in {"a", "b", "c", "d"},)
"""

if __name__ == "__main__":
    sources = {name: case[0] for name, case in {**python_cases.CASES, **version_cases.CASES}.items()}
    digests = {}
    for name, source in {**sources, "sets": SETS}.items():
        moved = "# A comment.\n" * int(sys.argv[1]) + textwrap.dedent(source)
        digests[name] = jx.fingerprint(run_cell(sys.argv[1] + name, moved, __file__=sys.argv[1])["obj"])
    print(json.dumps(digests))
