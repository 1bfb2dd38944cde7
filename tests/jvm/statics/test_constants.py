"""Which objects are constants, seen within one JVM."""

import copy
import io
import pickle

import pytest
from static_cases import KEPT, odd
from support import J, round_trip, same

import cloudpickle_jx as jx

pytestmark = pytest.mark.usefixtures("jvm", "installed")
copiers = pytest.mark.parametrize("copier", [round_trip, copy.deepcopy])


@copiers
@pytest.mark.parametrize("name", KEPT)
def test_a_copy_holds_the_very_same_constants(name, copier):
    original = J(f"fixed.Kept${name}")()
    twin = copier(original)
    assert not same(twin, original) and str(twin.answer()).startswith("true")
    assert twin.answer() == original.answer()


@copiers
@pytest.mark.parametrize(
    "name",
    ["Board", "Counting", "Current", "Dated", "Demo", "First", "Itself", "Latest", "Listed", "Managed"],
)
def test_an_object_that_statics_only_keep_track_of_is_copied(name, copier):
    original = J(f"fixed.Tracked${name}").make()
    twin = copier(original)
    # Each answer changes its object, so a shared one would answer differently the second time.
    assert twin.answer() == original.answer()


def test_a_load_does_not_turn_back_a_class_in_use():
    ids = J("fixed.Carried$Ids")()
    data = jx.dumps(ids)
    last = int(str(ids.answer()))
    assert int(str(jx.loads(data).answer())) == last + 1


def test_no_static_text_gets_into_a_stream():
    data = jx.dumps(odd("Secrets")())
    assert b"hunter2" not in data and b"STRONG" not in data and b"ada" in data
    assert jx.loads(data).isWhole()


def test_a_dump_initializes_no_class_and_notices_one_that_is_initialized_later():
    waker = odd("Waker")()
    jx.dumps(waker)
    jx.explain(waker)
    assert J("java.lang.System").getProperty("fixed.awake") is None
    waker.marker = waker.wake()
    assert same(round_trip(waker).marker, waker.wake())


def test_another_pickler_notices_a_class_that_is_initialized_thousands_of_dumps_later():
    unhurried, file = odd("Unhurried"), io.BytesIO()
    unhurried.load()
    pickler = pickle.Pickler(file)
    pickler.dump([J("java.lang.Object")() for _ in range(5000)])
    pickler.dump(unhurried.marker())
    unpickler = pickle.Unpickler(io.BytesIO(file.getvalue()))
    unpickler.load()
    assert same(unpickler.load(), unhurried.marker())


def test_what_static_fields_gain_after_a_dump_is_noticed():
    late, coin = odd("Late"), odd("Late$Coin")
    coins = [coin(1), coin(2), coin(3)]
    assert not any(map(same, round_trip([*coins, late]), coins))
    late.BY_NAME.putAll({str(number): coin(number) for number in range(100, 1000)})
    late.PURSE[0] = coins[0]
    late.BY_NAME["any"] = coins[1]
    assert list(map(same, round_trip(coins), coins)) == [True, True, False]
    late.BY_NAME["any"] = coins[2]
    assert list(map(same, round_trip(coins), coins)) == [True, False, True]
    assert same(round_trip(late.get()), late.get())


def test_a_value_of_the_jdks_own_does_not_name_a_class_that_borrows_it():
    J("fixed.Kept$JdkValues")()
    values = [J("java.math.BigDecimal").TEN, J("java.util.List").of(), J("java.lang.String")("fast")]
    assert b"fixed." not in jx.dumps(values)


def test_a_dump_keeps_no_element_of_a_static_container_alive():
    watched = odd("Watched")
    jx.dumps([watched, odd("Watched$Key")(2)])
    assert watched.isForgotten()
