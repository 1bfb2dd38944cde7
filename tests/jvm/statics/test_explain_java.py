"""explain() on graphs with Java objects, and copy_by_fields()."""

import copy
import threading

import jpype
import pytest
from static_cases import odd, sole
from support import J, round_trip

import cloudpickle_jx as jx

pytestmark = pytest.mark.usefixtures("jvm")


def of_kind(kind, obj):
    return [
        (found.path, found.subject.removeprefix("fixed.Odd$"))
        for found in jx.explain(obj)
        if found.kind == kind
    ]


def test_every_refusal_on_both_sides_at_once():
    lock = threading.Lock()
    parts = J("java.util.LinkedHashMap")()
    parts["poller"] = J("java.lang.Thread")()
    parts["callback"] = jpype.JProxy("java.lang.Runnable", {"run": lambda: lock})
    parts["more"] = J("java.util.ArrayList")([J("java.lang.Object")(), J("java.lang.Thread")()])
    found = dict(
        of_kind("refused", {"java": parts, "last": J("java.lang.Thread")(), "own": threading.RLock()})
    )
    (callback,) = [path for path in found if path.startswith("obj['java']['callback']")]
    assert found == {
        "obj['java']['poller']": "java.lang.Thread",
        "obj['java']['more'][1]": "java.lang.Thread",
        callback: "_thread.lock",
        "obj['last']": "java.lang.Thread",
        "obj['own']": "_thread.RLock",
    }


def test_a_singleton_and_its_transient_fields_that_no_hook_rebuilds():
    singleton = J("fixed.Lexicon$Unindexed").INSTANCE
    assert of_kind("static", [singleton]) == [("obj[0]", "fixed.Lexicon$Unindexed.INSTANCE")]
    assert of_kind("transient", [singleton]) == [("obj[0]", "fixed.Lexicon$Unindexed.recent")]


def test_transient_fields_that_no_hook_rebuilds():
    lossy = odd("Lossy")()
    twin = round_trip(lossy)
    assert twin.dropped is None and twin.count == 0 and twin.rebuilt is not None
    assert sorted(of_kind("transient", [1, lossy])) == [
        ("obj[1]", "Lossy.count"),
        ("obj[1]", "Lossy.dropped"),
    ]


def test_copied_objects_that_a_static_field_holds_too():
    registered = odd("Registered")()
    (found,) = [each for each in jx.explain({"game": registered}) if each.kind == "shared"]
    assert found.path == "obj['game']" and found.reason.endswith("Registered.ALL")


def test_static_state_that_stays_behind():
    fields = ["ALL", "STEPS", "count", "dice", "ready", "title"]
    assert sorted(of_kind("static", odd("Registered")())) == [("", f"Registered.{name}") for name in fields]
    assert of_kind("static", [sole("Service").MAIL]) == [("obj[0]", "fixed.Sole$Service.MAIL")]
    assert of_kind("shared", J("fixed.Carried$Dice")()) == [("obj.own", "java.util.Random")]


def test_it_lists_the_settings_that_a_load_compares_with_their_cure():
    sole("Player")().weigh()
    found = jx.explain(sole("Player")())
    settings = [each.subject.rpartition(".")[2] for each in found if each.reason.startswith("a setting")]
    assert settings == ["gravity", "hard", "mode"]
    assert 'cloudpickle_jx.statics("fixed.Sole$Rules")' in str(found)
    assert not jx.explain((sole("Player")(), jx.statics("fixed.Sole$Rules")))


def test_it_shows_no_values():
    text = str(jx.explain([odd("Registered")(), odd("Lossy")(), odd("Secrets")()]))
    assert "It can be copied." in text and "hunter2" not in text and "31337" not in text


@pytest.mark.parametrize("name", ["Kept$Markers", "Kept$JdkValues", "Carried$Counters"])
def test_what_travels_whole_has_no_findings(name):
    assert not jx.explain(J(f"fixed.{name}")())


def test_copy_by_fields(installed):
    forgetful = odd("Forgetful")()
    assert round_trip(forgetful).notes is None and of_kind("transient", forgetful)
    jx.copy_by_fields("fixed.Odd$Forgetful")
    assert str(round_trip(forgetful).notes) == str(copy.deepcopy(forgetful).notes) == "kept"
    assert not jx.explain(forgetful)
    with pytest.raises(TypeError, match="Java classes"):
        jx.copy_by_fields(forgetful)
    with pytest.raises(ValueError, match="neither"):
        jx.copy_by_fields("fixed.Typo")
