"""One side of a pair of systems. `write FOLDER` dumps streams, and `read FOLDER` checks another's.

Each side has Java classes in three places: a jar inside a Python package, which the reader has in
another folder; a jar that travels by value; and a folder that the reader must name itself.
"""

import importlib
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import jpype
import pytest

import cloudpickle_jx as jx

TEXT = "Zoë\r\n€\n"
SOURCE = """package %s;
public class Counter {
  public int count;
  public final java.util.Map<String, Object> held = new java.util.HashMap<>();
  public final java.util.function.IntSupplier next = () -> ++count;
}"""
PACKAGES = ("packaged", "embedded", "named")


def compile_classes(classes):
    sources = [classes / package / "Counter.java" for package in PACKAGES]
    for source in sources:
        source.parent.mkdir(parents=True)
        source.write_text(SOURCE % source.parent.name)
    subprocess.run(["javac", *sources], check=True, timeout=120)


def make_jar(path, classes, package):
    with zipfile.ZipFile(path, "w") as jar:
        jar.write(classes / package / "Counter.class", f"{package}/Counter.class")
    return str(path)


def install_library(site, classes):
    """A Python package that holds a jar. Returns the jar."""
    (site / "library").mkdir(parents=True)
    (site / "library" / "__init__.py").touch()
    sys.path.append(str(site))
    return make_jar(site / "library" / "library.jar", classes, "packaged")


def java_fingerprint():
    return jx.fingerprint([TEXT, jpype.JClass("java.util.ArrayList")([TEXT, 2**40])])


def write(folder):
    # The reader deletes this folder, since under Wine both systems see the same disk.
    own = folder / "writer's földer"
    compile_classes(folder / "classes")
    jars = [
        install_library(own, folder / "classes"),
        make_jar(own / "own.jar", folder / "classes", "embedded"),
    ]
    importlib.import_module("library")
    jpype.startJVM(classpath=jars)
    jpype.addClassPath(shutil.copytree(folder / "classes" / "named", own / "later" / "named").parent)
    (folder / "writer.json").write_text(json.dumps([sys.platform, java_fingerprint()]))
    jx.register_pickle_by_value(jpype.JPackage("embedded"))
    for package in PACKAGES:
        counter = jpype.JClass(f"{package}.Counter")()
        counter.next.getAsInt()
        counter.held.putAll({"text": TEXT, "random": jpype.JClass("java.util.Random")(1)})
        counter.held["path"] = jpype.JClass("java.nio.file.Paths").get("runs", "model.bin")
        counter.held["longs"] = jpype.JLong[:]([2**40, -1])
        graph = {"counter": counter, "step": lambda java=counter: java.next.getAsInt(), "text": TEXT}
        (folder / f"{package}.pkl").write_bytes(jx.dumps(graph))
        (folder / f"{package}.json").write_text(jx.json.dumps(graph), encoding="utf-8")


def check(folder, package):
    text = (folder / f"{package}.json").read_text(encoding="utf-8")
    for graph in (pickle.loads((folder / f"{package}.pkl").read_bytes()), jx.json.loads(text)):
        counter = graph["counter"]
        assert (graph["step"](), counter.count, graph["text"], counter.held["text"]) == (2, 2, TEXT, TEXT)
        assert counter.held["random"].nextInt() == -1155869325 and list(counter.held["longs"]) == [2**40, -1]
        assert counter.held["path"].equals(jpype.JClass("java.nio.file.Paths").get("runs", "model.bin"))


def read(folder):
    shutil.rmtree(folder / "writer's földer")
    own = Path(tempfile.mkdtemp(dir=folder, prefix="reader's földer"))
    os.environ["XDG_CACHE_HOME"] = str(own)
    install_library(own / "site", folder / "classes")
    check(folder, "packaged")
    writer, fingerprint = json.loads((folder / "writer.json").read_text())
    assert fingerprint == java_fingerprint()
    check(folder, "embedded")
    # No piece of the other system's paths has become a folder to load classes from.
    started_with = str(jpype.JClass("java.lang.System").getProperty("java.class.path"))
    assert all(map(os.path.isabs, started_with.split(os.pathsep))), started_with
    with pytest.raises(
        pickle.UnpicklingError, match="not found: named.Counter. Not on this machine: .*own.jar"
    ):
        check(folder, "named")
    jpype.addClassPath(make_jar(own / "named.jar", folder / "classes", "named"))
    check(folder, "named")
    print(f"{writer} to {sys.platform}: the streams hold")


if __name__ == "__main__":
    {"write": write, "read": read}[sys.argv[1]](Path(sys.argv[2]).absolute())
