"""deepcopy goes by fields. The expected value is always the original's own behaviour."""

import collections
import copy

import jpype
import pytest
from jars import debian_jars
from support import J, same

import cloudpickle_jx as jx

pytestmark = pytest.mark.usefixtures("jvm", "installed")


def contracts(name):
    return J(f"copies.Contracts${name}")


def box(value):
    return J("zoo.Plain").Box(value)


def java_list(*items):
    return J("java.util.ArrayList")(items)


class Ear:
    def run(self):
        pass


def test_no_hook_runs_even_beside_objects_that_need_theirs():
    counted, client = contracts("Counted")(), contracts("Client")()
    client.held, counted.held = counted, java_list(client, jpype.JProxy("java.lang.Runnable", inst=Ear()))
    before = J("copies.Contracts").hooksRun
    twin = copy.deepcopy(counted)
    assert J("copies.Contracts").hooksRun == before
    assert str(twin.options) == "[kept]" and not same(twin.options, counted.options)
    assert twin.held[0].reader.getName() == "again" and same(twin.held[0].held, twin)
    assert client.reader.getName() == "first" and twin.held[1] is not counted.held[1]


@pytest.mark.parametrize("from_python", [False, True])
def test_an_object_that_needs_its_hooks_in_a_cycle_through_python(from_python):
    ear = Ear()
    ear.client = contracts("Client")()
    ear.client.held = jpype.JProxy("java.lang.Runnable", inst=ear, convert=True)
    client = copy.deepcopy(ear).client if from_python else copy.deepcopy(ear.client)
    assert client.reader.getName() == "again" and same(client.held.client, client) and client.held is not ear


def test_a_transient_long_is_a_handle_unless_the_hooks_give_it_back():
    native, total = contracts("Native")(), contracts("Total")()
    twins = copy.deepcopy(java_list(native, total, native))
    assert twins[0].handle not in (0, native.handle) and same(twins[0], twins[2])
    assert (twins[1].sum, str(twins[1].options)) == (5, "[kept]")


def test_what_is_shared():
    symbol, settings = contracts("Symbol").of("x"), contracts("Settings").INSTANCE
    twin = copy.deepcopy(java_list(symbol, settings))
    assert same(twin[0], symbol) and same(twin[1], settings)
    assert same(copy.deepcopy({"settings": settings})["settings"], settings)
    assert not same(copy.deepcopy(settings).names, settings.names)


def test_a_refusal_has_the_whole_path_and_hooks_do_not_hide_it():
    client = contracts("Client")()
    client.held = J("java.util.HashMap")({"key": java_list(box(J("java.lang.Thread")()))})
    path = r"obj\['game'\]\.held\['key'\]\[0\]\.value: java.lang.Thread"
    with pytest.raises(jx.RefusedError, match=rf'(?s){path}.*copy_without\("zoo.Plain\$Box", "value"\)'):
        copy.deepcopy({"game": client})


def test_the_memo_holds_inside_java():
    rules, other = java_list("rules"), java_list("other")
    state = box(java_list(rules))
    assert same(copy.deepcopy(state, {id(rules): rules}).value[0], rules)
    assert same(copy.deepcopy(state, {id(rules): other}).value[0], other)

    class Env:
        def __deepcopy__(self, memo):
            memo[id(rules)] = rules
            return copy.deepcopy(state, memo)

    first, twin = copy.deepcopy([box(other), Env()])
    assert same(twin.value[0], rules) and not same(first.value, other)


@pytest.mark.parametrize(
    ("kind", "count"),
    [
        *(
            (kind, 200)
            for kind in ("HashSet", "ConcurrentHashMap", "IdentityHashMap", "WeakHashMap", "Hashtable")
        ),
        ("HashSet", 120_000),
    ],
)
def test_keys_that_hash_by_identity_keep_their_order_as_a_table_grows(kind, count):
    original = J("copies.Crowds").growing(kind, count)
    twin = copy.deepcopy(copy.deepcopy(original))
    expected = str(original.get())
    # Past 65,536 buckets, only the keys that the table has already keep their places.
    end = None if count < 1000 else expected.index("]")
    assert expected.startswith("true") and str(twin.get())[:end] == expected[:end]


def test_many_roots_need_no_search_of_the_heap(monkeypatch):
    monkeypatch.setattr("gc.get_objects", lambda: pytest.fail("it searched the heap"))
    twins = copy.deepcopy([[agent] for agent in J("copies.Crowds").agents(50)] + [box(n) for n in "abc"])
    assert [each[0].number for each in twins[:50]] == list(range(50))


def test_keys_in_several_tables_and_inside_other_keys():
    original = J("copies.Crowds").everywhere()
    assert str(original.get()).startswith("true")
    assert copy.deepcopy(original).get() == original.get()


def test_a_table_whose_keys_were_copied_earlier_in_the_same_call():
    for jar in debian_jars("guava"):
        jpype.addClassPath(jar)
    agents = J("copies.Crowds").agents(30)
    homemade = J("copies.Crowds").Homemade()
    for agent in agents:
        homemade.add(agent)
    identities = J("copies.Crowds").newSet("IdentityHashMap")
    identities.addAll(agents)
    libraries = [identities, J("com.google.common.collect.ImmutableSet").copyOf(agents)]
    crowd, *tables = copy.deepcopy([J("java.util.HashSet")(agents), homemade, *libraries])
    assert all(table.contains(agent) for table in (crowd, *tables) for agent in crowd)
    # Python has hashed these copies by the time that the tables come.
    for python_table in (dict.fromkeys, set, collections.OrderedDict.fromkeys):
        scores, *tables = copy.deepcopy([python_table(agents), homemade, *libraries])
        assert len(scores) == 30
        assert all(agent in scores and table.contains(agent) for table in tables for agent in scores)
        assert str(tables[1]) == str(identities)
    with pytest.raises(jx.RefusedError, match="Make it a set"):
        copy.deepcopy([frozenset(agents), homemade])


def test_a_homemade_table_with_keys_of_pythons():
    class Numbered(Ear):
        def hashCode(self):
            return 7

    def table_of(ear):
        table = J("copies.Crowds").Homemade()
        table.add(key := jpype.JProxy("java.lang.Runnable", inst=ear))
        return table, key

    table, key = copy.deepcopy(table_of(Numbered()))
    assert table.contains(key)
    with pytest.raises(jx.RefusedError, match="give its class a hashCode"):
        copy.deepcopy(table_of(Ear()))


def test_a_key_with_a_python_object_in_a_field_of_its_own_type():
    ear = jpype.JProxy("java.lang.Runnable", inst=Ear())
    keys, twin = copy.deepcopy((J("java.util.HashSet")([J("copies.Crowds").Heard(ear)]), ear))
    assert keys.contains(J("copies.Crowds").Heard(twin))


def test_keys_that_go_by_their_hooks_keep_their_order():
    clients = J("java.util.HashSet")()
    for number in range(30):
        clients.add(client := contracts("Client")())
        client.held = str(number)
    assert [each.held for each in copy.deepcopy(clients)] == [each.held for each in clients]


def test_a_jvm_whose_hashes_cannot_be_set(script):
    script(
        """
        import copy, os, jpype, pytest, cloudpickle_jx as jx
        jx.install()
        jpype.startJVM("-Dcloudpicklejx.giveHashes=false", classpath=[os.environ["TEST_CLASSES"]])
        crowds = jpype.JClass("copies.Crowds")
        for kind in ("HashSet", "ConcurrentHashMap", "IdentityHashMap", "WeakHashMap", "Hashtable"):
            original = crowds.growing(kind, 200)
            answer = str(copy.deepcopy(original).get())
            assert answer.startswith("true") and answer != str(original.get()), kind
        agents, homemade = crowds.agents(20), crowds.Homemade()
        frozen, twins = copy.deepcopy((jpype.JClass("java.util.Set").copyOf(agents), agents))
        assert frozen.containsAll(twins)
        homemade.add(agents[0])
        pytest.raises(jx.RefusedError, copy.deepcopy, homemade)
        """
    )


@pytest.mark.parametrize("kind", ["HashSet", "IdentityHashMap", "WeakHashMap", "Set.of"])
def test_the_copies_of_one_object_have_many_hashes(kind):
    agents = J("copies.Crowds").agents(3)
    crowd = box(J("copies.Crowds").newSet(kind))
    crowd.value.addAll(agents)
    crowd.value, crowd.other = J("java.util.Set").copyOf(agents) if kind == "Set.of" else crowd.value, agents
    assert len({copy.deepcopy(crowd).other[0].hashCode() for _ in range(300)}) > 280


def test_views_and_iterators_of_a_library_stay_attached():
    for jar in debian_jars("guava"):
        jpype.addClassPath(jar)
    multimap = J("com.google.common.collect.ArrayListMultimap").create()
    multimap.put("a", "1")
    words = J("com.google.common.collect.HashMultiset").create(java_list("a", "b"))
    twin, view, twin_words, iterator = copy.deepcopy([multimap, multimap.get("a"), words, words.iterator()])
    two_way = J("com.google.common.collect.EnumHashBiMap").create(J("zoo.Plain").Suit)
    copy.deepcopy(two_way).inverse().put("a", J("zoo.Plain").Suit.SPADES)
    assert two_way.isEmpty()
    view.add("2"), iterator.next(), iterator.remove()
    assert (str(twin), str(multimap), twin_words.size(), words.size()) == ("{a=[1, 2]}", "{a=[1]}", 1, 2)


def test_a_swing_table_stays_tied_to_its_model():
    model = J("javax.swing.table.DefaultTableModel")(2, 2)
    table, twin = copy.deepcopy([J("javax.swing.JTable")(model), model])
    twin.setColumnCount(3)
    assert (table.getColumnCount(), model.getColumnCount()) == (3, 2)


def test_thread_safe_collections_that_another_thread_is_changing():
    with contracts("Busy")() as busy:
        assert all(busy.areWhole(copy.deepcopy(busy.all)) for _ in range(60))


@pytest.mark.parametrize("kind", ["ReentrantLock", "ReentrantReadWriteLock"])
def test_the_copy_of_a_held_lock_is_free(kind):
    lock = J(f"java.util.concurrent.locks.{kind}")()
    exclusive = (lambda each: each) if kind == "ReentrantLock" else (lambda each: each.writeLock())
    exclusive(lock).lock()
    twin = exclusive(copy.deepcopy(lock))
    assert twin.tryLock() and twin.getHoldCount() == 1


def test_running_out_of_memory(script):
    script(
        """
        import copy, os, jpype, cloudpickle_jx as jx
        jx.install()
        jpype.startJVM("-Xmx32m", "-XX:+UseSerialGC", classpath=[os.environ["TEST_CLASSES"]])
        many = jpype.JClass("copies.Contracts").many
        copy.deepcopy(many(3))
        large, failures = many(600_000), 0
        for attempt in (copy.deepcopy, jx.copier(), jx.snapshot):
            try:
                attempt(large)
            except MemoryError:
                failures += 1
        assert failures == 3 and copy.deepcopy(many(3)).size() == 3
        """
    )
