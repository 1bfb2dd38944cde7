"""What cannot be copied is refused at dump time, with one path across both languages."""

import contextlib
import ctypes
import functools
import hashlib
import multiprocessing
import pickle
import re
import sqlite3
import sys
import threading
import weakref

import jpype
import pytest
from support import J, define, round_trip

import cloudpickle_jx as jx


def refusal_of(obj, **options):
    with pytest.raises(jx.RefusedError) as caught:
        jx.dumps(obj, **options)
    assert isinstance(caught.value, pickle.PicklingError) and isinstance(caught.value, TypeError)
    return caught.value


class Holder:
    def __init__(self, held):
        self.password, self.held = "hunter2", held


class Slotted:
    __slots__ = ("held",)


@pytest.mark.parametrize(
    ("source", "culprit"),
    [
        ("J('java.lang.Thread')()", "java.lang.Thread"),
        ("J('zoo.Plain').Worker()", "java.lang.Thread"),
        ("J('java.util.concurrent.Executors').newCachedThreadPool()", "ThreadPoolExecutor"),
        ("J('java.net.Socket')()", "java.net.Socket"),
        ("J('java.io.RandomAccessFile')(sys.executable, 'r')", "RandomAccessFile"),
        ("J('java.io.FileReader')(sys.executable)", "FileReader"),
        ("J('java.net.URLClassLoader')([])", "ClassLoader"),
        ("J('java.util.concurrent.CompletableFuture')()", "not done"),
        ("J('java.util.zip.Deflater')()", "java.util.zip.Deflater"),
        ("J('java.nio.ByteBuffer').allocateDirect(1)", "DirectByteBuffer"),
        ("J('java.util.stream.Stream').of('a')", "Pipeline"),
        ("J('zoo.Plain').Native()", "native methods"),
        ("J('zoo.Plain').Finalized()", "finalizer"),
        ("J('zoo.Hooked').Unwilling()", "not today"),
    ],
)
def test_java_objects(jvm, source, culprit):
    parts = J("java.util.HashMap")({"password": "hunter2"})
    parts.put("poller", eval(source))
    error = refusal_of({"env": [Holder(J("zoo.Hooked").Box(J("java.util.ArrayList")(["a", parts])))]})
    assert error.path == "obj['env'][0].held.value[1]['poller']"
    assert f"{error.path}: " in str(error) and culprit in str(error) and "copyreg.pickle" in str(error)
    assert "hunter2" not in str(error)


def test_a_transient_thread_is_no_obstacle(jvm):
    assert round_trip(J("zoo.Hooked").Service()).poller is None


def test_a_path_from_python_through_java_and_back(jvm):
    bus = J("zoo.Plain").Bus()
    bus.listeners.add(
        jpype.JProxy("zoo.Plain$Listener", inst=Holder([J("zoo.Plain").Box(J("java.lang.Thread")())]))
    )
    assert refusal_of([bus]).path == "obj[0].listeners[0].held[0].value"
    bus.listeners[0] = jpype.JProxy("zoo.Plain$Listener", inst=Holder(threading.Lock()))
    assert refusal_of([bus]).path == "obj[0].listeners[0].held"


def test_a_long_path_is_shortened(jvm):
    box = J("zoo.Plain").Box(J("java.lang.Thread")())
    for _ in range(5000):
        box = J("zoo.Plain").Box(box)
    assert "<4977 more steps>" in refusal_of(box).path


def test_a_class_from_a_loader_of_its_own(jvm, classes):
    loader = J("java.net.URLClassLoader")([J("java.io.File")(str(classes)).toURI().toURL()], None)
    stranger = jpype.JClass("orchard.Orchard", loader=loader)
    assert "addClassPath" in str(refusal_of(stranger(1))) and "addClassPath" in str(refusal_of(stranger))


def slotted(held):
    obj = Slotted()
    obj.held = held
    return obj


@pytest.mark.parametrize(
    ("wrap", "path"),
    [
        (lambda it: it, "obj"),
        (lambda it: {"a": (0, Holder(it))}, "obj['a'][1].held"),
        (slotted, "obj.held"),
        (lambda it: {Holder(0): it}, "obj[<test_refusals.Holder>]"),
        (lambda it: {it}, "obj.<element>"),
        (lambda it: lambda: it, "obj.__closure__['it'].cell_contents"),
        (lambda it: define("f = lambda: guard", guard=it)["f"], "obj.__globals__['guard']"),
        (lambda it: define("class C: guard = it", it=it)["C"](), "obj.__class__.guard"),
        (lambda it: Holder(it).__init__, "obj.__self__.held"),
        (lambda it: functools.partial(print, key=it), "obj.keywords['key']"),
        (lambda it: {"\x1b[2J": it}, "obj['\\x1b[2J']"),
    ],
)
@pytest.mark.parametrize("backend", [None, "python"])
def test_python_paths(wrap, path, backend):
    error = refusal_of(wrap(threading.Lock()), backend=backend)
    assert error.path == path and "_thread.lock" in str(error) and "hunter2" not in str(error)


def test_generators_and_open_files(tmp_path):
    with open(tmp_path / "a", "w") as text, open(tmp_path / "a", "rb") as binary:
        for obj in ((n for n in ()), text, binary):
            assert refusal_of({"it": obj}).path == "obj['it']"


def test_the_standard_librarys_own_refusals_keep_their_type():
    assert isinstance(refusal_of([ctypes.pointer(ctypes.c_int())]), (ValueError, TypeError))
    error = refusal_of([multiprocessing.get_context("spawn").Lock()])
    assert isinstance(error, RuntimeError) and error.path == "obj[0]"
    assert pickle.loads(pickle.dumps(error)).path == "obj[0]"


def test_a_users_own_exception_is_left_as_it_is():
    class Fussy:
        def __getstate__(self):
            raise KeyError("mine")

    with pytest.raises(KeyError) as caught:
        jx.dumps([Fussy()])
    assert caught.value.args == ("mine",) and any("when " in note for note in caught.value.__notes__)


def test_a_weak_reference_whose_target_stays_behind():
    target = Holder(0)
    assert refusal_of({"a": Holder(weakref.ref(target))}).path == "obj['a'].held"


def test_recursion():
    nested = []
    for _ in range(sys.getrecursionlimit() * 200):
        nested = [nested]
    assert "deep recursion" in str(refusal_of(nested))


def test_a_dump_that_succeeds_reduces_each_object_once():
    calls = []

    class Counted:
        def __reduce__(self):
            calls.append(self)
            return dict, ()

    jx.dumps([Counted(), Counted()])
    assert len(calls) == 2


@pytest.mark.parametrize("protocol", [0, 1])
def test_the_oldest_protocols_write_no_compiled_object_as_an_empty_one(protocol):
    class Database(sqlite3.Connection):
        pass

    with contextlib.closing(Database(":memory:")) as database:
        for obj in (threading.Lock(), re.match("a", "a"), hashlib.sha256(), database):
            assert refusal_of([Holder(obj)], protocol=protocol).path == "obj[0].held"
    assert jx.loads(jx.dumps(Holder(1), protocol)).held == 1
