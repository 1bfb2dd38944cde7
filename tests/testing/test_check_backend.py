import pickle

import cloudpickle
import pytest
from jpype.pickle import JPickler, JUnpickler

import cloudpickle_jx as jx
from cloudpickle_jx._core import registry
from cloudpickle_jx.testing import check_backend

pytestmark = pytest.mark.usefixtures("jvm")


@pytest.fixture
def check(monkeypatch):
    def check(pickler, unpickler, *carries):
        monkeypatch.setitem(
            registry._backends, "tried", jx.Backend("tried", pickler, unpickler, frozenset(carries))
        )
        check_backend("tried")

    return check


@pytest.mark.parametrize("name", jx.backends())
def test_the_backends_that_ship(name):
    check_backend(name)


class Retrying(cloudpickle.Pickler):
    """The patch that people try first: JPickler takes over when cloudpickle has failed half-way."""

    def __init__(self, file, **options):
        super().__init__(file, **options)
        self.second = JPickler(file, **options)

    def dump(self, obj):
        try:
            super().dump(obj)
        except (TypeError, pickle.PicklingError):
            self.second.dump(obj)


def test_a_retry_into_jpickler_fails(check):
    with pytest.raises(AssertionError, match="breaks the contract"):
        check(Retrying, JUnpickler, "functions", "java-serializable")


class Unshared(pickle.Pickler):
    def dump(self, obj):
        super().dump(
            {key: pickle.loads(pickle.dumps(each)) for key, each in obj.items()} if type(obj) is dict else obj
        )


class Forgiving(pickle.Pickler):
    def reducer_override(self, obj):
        return (str, ()) if type(obj).__name__ == "generator" else NotImplemented


@pytest.mark.parametrize(
    ("pickler", "carries", "fault"),
    [
        (pickle.Pickler, ["functions"], "What it claims to carry"),
        (Unshared, [], "is the same object as"),
        (Forgiving, [], "A dump that does not raise"),
    ],
)
def test_other_faults(check, pickler, carries, fault):
    with pytest.raises(AssertionError, match=fault):
        check(pickler, pickle.Unpickler, *carries)
