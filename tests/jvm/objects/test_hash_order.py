"""A loaded hash table iterates as its original does, though its keys hash by identity."""

import pickle

import pytest
from support import WITH_JVM, J, round_trip

import cloudpickle_jx as jx

pytestmark = pytest.mark.usefixtures("jvm", "installed")
KINDS = ["HashSet", "ConcurrentHashMap", "Hashtable", "IdentityHashMap", "WeakHashMap"]


def crowd(kind="HashSet", size=5, in_cycle=False):
    return J("contract.Crowd")(kind, size, in_cycle)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("in_cycle", [False, True])
def test_the_order_is_kept_now_and_as_the_table_grows(kind, in_cycle):
    for size in range(2, 17):
        original = crowd(kind, size, in_cycle)
        twins = [round_trip(round_trip(original)), pickle.loads(pickle.dumps(original))]
        assert [str(twin.turns()) for twin in twins] == [str(original.turns())] * 2


@pytest.mark.parametrize("kind", ["HashSet", "IdentityHashMap"])
def test_a_table_of_more_than_65536_buckets(kind):
    original = crowd(kind, 50_000)
    assert round_trip(original).agents.toString() == original.agents.toString()


@pytest.mark.parametrize("kind", KINDS)
def test_the_copies_of_one_key_differ_in_hash_so_that_a_table_of_them_stays_linear(kind):
    data = jx.dumps(crowd(kind, 2))
    assert J("contract.Crowd").differentHashes(*[jx.loads(data) for _ in range(100)]) > 80


def test_constants_keep_their_order_in_a_new_process(script):
    roles = J("contract.Crowd").roles()
    (script.folder / "roles.pkl").write_bytes(jx.dumps(roles))
    loaded = script(WITH_JVM, "print(pickle.loads(Path('roles.pkl').read_bytes()))")
    assert loaded.stdout.strip() == str(roles)


def test_explain_names_the_tables_whose_order_is_not_kept():
    def reasons(obj):
        return [finding.reason for finding in jx.explain(obj) if finding.kind == "order"]

    whole, by_identity = crowd(), J("java.util.IdentityHashMap")()
    for agent in whole.agents:
        by_identity.put(agent, "")
    pairs = J("java.util.HashSet")([J("contract.Crowd$Pair")(agent, 1) for agent in whole.agents])
    assert reasons(whole) == reasons(by_identity) == []
    for obj, words in (
        ([whole, by_identity], "another kind"),
        (pairs, "hold objects"),
        (whole.roles(), "constants"),
    ):
        (reason,) = reasons(obj)
        assert words in reason


@pytest.mark.parametrize("kind", KINDS)
def test_a_fingerprint_holds_no_identity_hash(kind):
    assert jx.fingerprint(crowd(kind)) == jx.fingerprint(crowd(kind)) != jx.fingerprint(crowd(kind, 6))


def test_a_fingerprint_holds_no_cached_identity_hash():
    make = J("everyday.CachedHashes").outsideAnyTable
    assert jx.fingerprint(make()) == jx.fingerprint(make())
