"""Which objects are constants, seen within one JVM."""

import copy
import io
import pickle

import pytest
from static_cases import KEPT, odd, sole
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


def test_a_load_does_not_turn_back_a_counter():
    ids = J("fixed.Carried$Ids")()
    data = jx.dumps(ids)
    last = int(str(ids.answer()))
    assert int(str(jx.loads(data).answer())) == last + 1


def test_a_fields_name_decides_nothing():
    decks = sole("Deck").instance, sole("Deck").spare
    assert not any(map(same, copy.deepcopy(decks), decks))


@pytest.mark.parametrize("copier", [round_trip])
def test_a_copy_shares_the_fixed_parts_of_a_singleton_that_it_shares(copier):
    twin = copier(sole("Teller")())
    assert twin.sharesLog() and same(twin.bank, sole("Bank").INSTANCE)


def test_a_singleton_that_holds_the_graph_is_copied_with_it():
    rider = sole("Rider")()
    with pytest.warns(jx.StaticStateWarning, match=r"Bus.INSTANCE is a singleton that shares objects"):
        twin = round_trip(rider)
    assert twin.isAboard() and not same(twin, rider) and not same(twin.bus, rider.bus)


@pytest.mark.filterwarnings("ignore::cloudpickle_jx.StaticStateWarning")
def test_a_part_that_python_holds_stays_its_singletons():
    log, bank = round_trip([sole("Bank").INSTANCE.log, sole("Bank").INSTANCE])
    assert same(log, bank.log)


def test_hooks_keep_a_singletons_secret_and_an_enum_constant_has_no_state():
    sole("Vault").INSTANCE.password = sole("Service").MAIL.token = "hunter2"
    held = [sole("Vault").INSTANCE, sole("Service").MAIL]
    assert b"hunter2" not in jx.dumps(held) and all(map(same, round_trip(held), held))


def test_a_singleton_with_a_thread_is_refused_like_any_object():
    with pytest.raises(jx.RefusedError, match=r"obj\.poller: java.lang.Thread"):
        jx.dumps(odd("Server").INSTANCE)


def test_an_intern_pool_keeps_its_elements_at_any_size():
    sole("Word").coin(70_000)
    words = [sole("Word").of(text) for text in ("word0", "word69999", "new")]
    assert all(map(same, round_trip(words), words)) and all(map(same, copy.deepcopy(words), words))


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


def test_another_pickler_notices_a_class_that_is_initialized_between_its_dumps():
    unhurried, file = odd("Unhurried"), io.BytesIO()
    unhurried.load()
    pickler = pickle.Pickler(file)
    pickler.dump([J("java.lang.Object")() for _ in range(5)])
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
