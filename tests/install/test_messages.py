"""multiprocessing's messages under install()."""

import collections
import multiprocessing
import pickle
from multiprocessing.reduction import ForkingPickler
from pathlib import Path

import numpy as np
import pytest
from support import J

import cloudpickle_jx as jx

Step = collections.namedtuple("Step", "observation reward")


class Plain:
    pass


def round_trip(obj):
    return pickle.loads(ForkingPickler.dumps(obj))


def test_causes(script):
    script.python(Path(__file__).with_name("programs") / "causes.py")


def test_a_plain_message_has_the_stock_bytes_once_its_classes_are_known(jvm):
    message = Step(np.zeros(4), np.float32(1)), False, {"step": 3}, Plain(), round_trip
    expected = bytes(ForkingPickler.dumps(message))
    with jx.install():
        assert round_trip(message)[-1] is round_trip
        assert ForkingPickler.dumps(message) == expected


def test_a_class_that_was_plain_may_hold_anything_later(jvm, installed, monkeypatch):
    holder = Plain()
    round_trip(holder), round_trip(holder)
    holder.parts = J("java.util.ArrayList")([1]), lambda: 5
    items, function = round_trip(holder).parts
    assert items.size() == 1 and function() == 5
    monkeypatch.setitem(ForkingPickler._extra_reducers, Plain, lambda _: (str, ("registered",)))
    assert round_trip(Plain()) == "registered"


def test_a_put_that_fails_gives_its_room_back(jvm, installed):
    queue = multiprocessing.Queue(1)
    with pytest.raises(jx.RefusedError):
        queue.put(number for number in ())
    queue.put_nowait("fits")
    assert queue.get(timeout=30) == "fits"
