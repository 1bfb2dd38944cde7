"""Fingerprints of Java objects."""

import copyreg
import json
from pathlib import Path

import jpype
import pytest
from support import J, define, round_trip

import cloudpickle_jx as jx
from cloudpickle_jx import fingerprint

pytestmark = pytest.mark.usefixtures("jvm")


def java_list(*items):
    made = J("java.util.ArrayList")()
    for item in items:
        made.add(item)
    return made


def test_every_jvm_agrees(script):
    digests = Path(__file__).with_name("java_digests.py")
    first, second = (
        json.loads(script.python(digests, count, env={"PYTHONHASHSEED": count}).stdout)
        for count in ("1", "300")
    )
    assert first == second and len(set(first.values())) == len(first)


def test_wrappers_do_not_count_and_sharing_does():
    inner = java_list()
    outer = java_list(inner)
    assert (
        fingerprint([inner, inner]) == fingerprint([outer[0], outer[0]]) != fingerprint([inner, java_list()])
    )
    assert (
        fingerprint([outer, inner])
        == fingerprint(round_trip([outer, inner]))
        != fingerprint([outer, java_list()])
    )
    text = J("java.lang.String")
    assert fingerprint([text("a")] * 2) == fingerprint([text("a"), text("a")])


def test_objects_that_differ():
    array, supplier = jpype.JInt[:]([1, 2, 3]), J("java.util.function.Supplier")
    values = [3, jpype.JInt(3), jpype.JLong(3), J("java.lang.Integer")(3), J("java.lang.Long")(3), "3"]
    values += [J("java.lang.String")("3"), J("java.lang.Character")("3"), J("java.lang.Double")(3)]
    values += [array, array[1:], jpype.JInt[:](100_000), jpype.JLong[:](50_000), java_list(1), java_list(2)]
    values += [jpype.JObject(java_list(1), J("java.util.List")), java_list(1).size, java_list(2).size]
    values += [jpype.JObject(None, J("java.util.List")), jpype.JObject(None, J("java.lang.Integer"))]
    values += [J("java.util.List"), J("java.util.Set"), J("java.lang.RuntimeException")("a")]
    for answer in (1, 2):
        function = define(f"f = lambda: {answer}")["f"]
        values += [
            java_list(jpype.JObject(function, supplier)),
            jpype.JProxy(supplier, dict={"get": function}),
        ]
    assert len({fingerprint(each) for each in values}) == len(values)


def test_a_step_changes_it_and_a_copy_does_not():
    random = J("java.util.Random")(1)
    before = fingerprint(random)
    assert fingerprint(round_trip(random)) == before
    random.nextInt()
    assert fingerprint(random) != before


def test_a_registered_reducer_is_used(monkeypatch):
    thread = J("java.lang.Thread")
    with pytest.raises(jx.RefusedError, match=r"obj\['a'\]"):
        fingerprint({"a": java_list(thread("a"))})
    monkeypatch.setitem(copyreg.dispatch_table, thread, lambda each: (thread, (each.getName(),)))
    first, again, other = (fingerprint([java_list(thread(name)), thread(name)]) for name in "aab")
    assert first == again != other
