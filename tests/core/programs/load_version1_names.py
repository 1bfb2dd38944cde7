"""Loads the package's names as version 1 stored them, with the module that the argument names."""

import gzip
import importlib
import importlib.util
import operator
import sys
from pathlib import Path

import cloudpickle

if sys.argv[1] == "cloudpickle_jx":
    # The former modules exist for an unpickler alone.
    assert importlib.util.find_spec("cloudpickle_jx.pickler") is None
    try:
        import cloudpickle_jx.hosts.ray  # noqa: F401
    except ModuleNotFoundError:
        assert "cloudpickle_jx.hosts" not in sys.modules
    else:
        raise AssertionError("a former module can be imported")

with gzip.open(Path(__file__).parents[2] / "golden/version1/names.pkl.gz") as file:
    stored = importlib.import_module(sys.argv[1]).load(file)

# Plain pickle has had to import it by itself.
jx = sys.modules["cloudpickle_jx"]
names = stored["names"]
assert names.pop("__version__") == "0.1.0" and len(stored["modules"]) > 70
for name, value in names.items():
    # These three were cloudpickle's own functions.
    home = cloudpickle if name.endswith("pickle_by_value") else jx
    assert value == operator.attrgetter(name)(home), name
assert stored["backends"] == {name: jx.backends()[name] for name in stored["backends"]}
