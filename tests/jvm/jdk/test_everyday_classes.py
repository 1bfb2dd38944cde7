"""Lambdas, iterators and the JDK classes that libraries hold: a copy answers as its original does."""

import copy
import gzip
import io
import json
import os
import pickle
from pathlib import Path

import library_cases
import pytest
from jars import debian_jars
from replaying import answers, build, case_names
from support import TESTS, J, round_trip, run_command, same

import cloudpickle_jx as jx

CLASSES = ("Lambdas", "Iterators", "Held", "Listened", "CachedHashes")
REPLAYING = Path(__file__).with_name("replaying.py")
#: Their JDK classes have other private fields from version to version.
BOUND_TO_A_JDK = {"eventsAndLogRecords", "ofTheValuesOfAnyMap", "sha3HalfWay", "streamsInMemory", "text"}


@pytest.mark.parametrize(
    ("group", "name"), [(group, name) for group in CLASSES for name in case_names(group)]
)
def test_copies_in_this_process(jvm, installed, group, name):
    case = build(group, name)
    copies = [round_trip(case), round_trip(round_trip(case)), copy.deepcopy(case)]
    expected = answers(case)
    assert not expected[0].startswith("threw")
    assert [answers(each) for each in copies] == [expected] * 3


def test_copies_in_a_fresh_process(script):
    script.python(REPLAYING, "dump", "cases.pkl", *CLASSES)
    assert json.loads(script.python(REPLAYING, "load", "cases.pkl").stdout) == {}


@pytest.mark.skipif("OTHER_JAVA_HOME" not in os.environ, reason="OTHER_JAVA_HOME names no second JDK")
def test_copies_between_jdk_versions(script, tmp_path):
    here = {"TEST_CLASSES": str(compiled_for_java_11(tmp_path))}
    there = {**here, "JAVA_HOME": os.environ["OTHER_JAVA_HOME"]}
    for writer, reader in ((here, there), (there, here)):
        script.python(REPLAYING, "dump", "cases.pkl", *CLASSES, env=writer)
        faults = json.loads(script.python(REPLAYING, "load", "cases.pkl", env=reader).stdout)
        assert set(faults) <= BOUND_TO_A_JDK, faults
        assert all(fault.count("JDK ") >= 2 for fault in faults.values()), faults


def compiled_for_java_11(folder):
    run_command(
        ["javac", "--release", "11", "-d", folder / "classes", *TESTS.glob("javasrc/everyday/*.java")]
    )
    return folder / "classes"


def test_a_lambda_has_the_same_fingerprint_in_every_process(jvm, script):
    here = {name: jx.fingerprint(build("Lambdas", name)) for name in reversed(case_names("Lambdas"))}
    assert json.loads(script.python(REPLAYING, "fingerprints", "Lambdas").stdout) == here
    assert len(set(here.values())) == len(here)


def test_used_objects_of_real_libraries(script):
    script.python(library_cases.__file__, "dump", *debian_jars(*library_cases.JARS))
    assert json.loads(script.python(library_cases.__file__, "load").stdout) == {}


def test_records_of_format_version_1(jvm):
    graph = jx.loads(gzip.decompress(REPLAYING.with_name("version1.pkl.gz").read_bytes()))
    entry = J("java.util.Map").entry
    assert same(graph["weak"].get(), graph["kept"]) and same(graph["soft"].get(), graph["kept"])
    assert graph["pattern"].matcher("aA").matches() and not graph["changes"].hasListeners("size")
    assert (graph["event"].getNewValue(), graph["record"].getMessage()) == (2, "message")
    assert graph["model"].getRoot().getChildAt(0).getUserObject() == "leaf"
    assert graph["order"].compare(entry("a", 2), entry("b", 1)) == -1
    assert list(graph["iterator"]) == ["a", "b"] and graph["arc"].getArcType() == 2
    assert same(graph["byte order"], J("java.nio.ByteOrder").BIG_ENDIAN)


@pytest.mark.parametrize("dumps", [jx.dumps, pickle.dumps, None])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("has_callback", [False, True])
def test_an_entry_in_python_writes_through(jvm, installed, dumps, step, has_callback):
    scores = J("java.util.HashMap")({"a": 1})
    scores["self"] = scores
    if has_callback:
        scores["callback"] = J("java.util.function.Supplier") @ dict
    pair = [next(each for each in scores.entrySet() if each.getKey() == "a"), scores][::step]
    entry, twin = (pickle.loads(dumps(pair)) if dumps else copy.deepcopy(pair))[::step]
    entry.setValue("set")
    assert (twin["a"], scores["a"]) == ("set", 1)


@pytest.mark.parametrize("step", [1, -1], ids=["map first", "entry first"])
def test_an_entry_and_its_map_in_two_dumps(jvm, installed, step):
    scores, file = J("java.util.TreeMap")({"a": 1}), io.BytesIO()
    parts = [scores, scores.entrySet().iterator().next()][::step]
    pickler = jx.Pickler(file)
    for part in parts:
        pickler.dump(part)
    unpickler = pickle.Unpickler(io.BytesIO(file.getvalue()))
    for copies in ([unpickler.load(), unpickler.load()], copy.deepcopy(parts)):
        twin, entry = copies[::step]
        entry.setValue("set")
        assert twin["a"] == "set"


def test_the_common_pool_is_the_loaders_own(jvm):
    pool = J("java.util.concurrent.ForkJoinPool").commonPool()
    assert same(round_trip(pool), pool)


def test_a_text_document_is_refused_once_it_has_a_listener_to_lose(jvm):
    document = J("javax.swing.text.PlainDocument")()
    document.insertString(0, "text", None)
    assert round_trip(document).getText(0, 4) == "text"
    document.addUndoableEditListener(lambda event: None)
    with pytest.raises(jx.RefusedError, match="without its listener"):
        jx.dumps(document)


def test_an_iterator_in_python(jvm):
    keys = J("java.util.HashMap")({"a": 1, "b": 2, "c": 3}).keySet().iterator()
    keys.next()
    assert list(round_trip(keys)) == list(keys) == ["b", "c"]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: J("java.io.BufferedReader")(J("java.io.FileReader")(__file__)), "an open file"),
        (lambda: J("java.util.Scanner")(J("java.io.File")(__file__)), "an open file"),
        (lambda: J("java.util.concurrent.ForkJoinPool")(), "owns threads"),
        (lambda: J("java.io.PipedInputStream")(), "an open file"),
        (lambda: J("java.util.zip.GZIPOutputStream")(J("java.io.ByteArrayOutputStream")()), "an open file"),
        (lambda: J("java.util.concurrent.FutureTask")(J("java.lang.Thread")(), None), "not done"),
        (lambda: J("java.lang.ref.PhantomReference")("a", None), "not known to be safe"),
        (lambda: J("java.lang.ref.WeakReference")(J("java.lang.Thread").currentThread()), "Thread"),
        (lambda: J("java.util.HashMap")({"a": 1}).keySet().spliterator(), "storage of a collection"),
    ],
)
def test_what_stays_refused(jvm, make, reason):
    with pytest.raises(jx.RefusedError, match=reason):
        jx.dumps(make())
