"""`save` writes a file with each library, and `load` reads them in a process with no JVM and no install()."""

import importlib
import shelve
import sys

from jobs import is_pair, pair
from support import start_jvm

import cloudpickle_jx

mode, name = sys.argv[1:]
library = importlib.import_module(name)

if mode == "save":
    cloudpickle_jx.install()
    start_jvm()
    game, picker = pair()
    if name == "torch":
        library.save({"weights": library.ones(2), "java": (game, picker)}, "saved")
    else:
        library.DataFrame({"java": [game, picker]}).to_pickle("saved")
    with shelve.open("shelf") as shelf:
        shelf["java"] = game, picker
else:
    saved = library.load("saved", weights_only=False) if name == "torch" else library.read_pickle("saved")
    assert is_pair(*saved["java"])
    # Having loaded Java objects, it can write them too.
    with shelve.open("shelf") as shelf:
        shelf["again"] = shelf["java"]
        assert is_pair(*shelf["again"])
