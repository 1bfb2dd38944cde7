"""Writes the golden stream of the package's own names. Run it with the release that is to be kept loadable."""

import gzip
import pkgutil
import sys
from pathlib import Path

import cloudpickle_jx as jx
from cloudpickle_jx import format

names = {name: getattr(jx, name) for name in jx.__all__}
names.update({f"json.{name}": getattr(jx.json, name) for name in jx.json.__all__})
names["Pickler.dump"], names["Pickler.clear_memo"] = jx.Pickler.dump, jx.Pickler.clear_memo
backends = {name: jx.backends()[name] for name in ("cloudpickle", "jvm", "jpickler", "python")}

# A function by value brings the submodules that its code seems to spell out.
modules = []
for found in pkgutil.walk_packages(jx.__path__, "cloudpickle_jx."):
    if "._" not in found.name and not found.name.endswith("pickle5"):
        __import__(found.name)
        modules.append(sys.modules[found.name])

stream = jx.dumps({"names": names, "backends": backends, "modules": modules})
Path(__file__).with_name(f"version{format.VERSION}").joinpath("names.pkl.gz").write_bytes(
    gzip.compress(stream, mtime=0)
)
