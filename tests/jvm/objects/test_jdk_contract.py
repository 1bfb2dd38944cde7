"""What the JDK's own streams bring back right, we bring back right. Their result is the expected value."""

import copy
import gc
import io
import itertools
import pickle
import random

import hierarchies
import jpype
import pytest
from jars import debian_jars
from support import J, round_trip, run_command

import cloudpickle_jx as jx

pytestmark = pytest.mark.usefixtures("jvm", "installed")


@pytest.fixture(params=[round_trip, copy.deepcopy])
def clone(request):
    return request.param


def classic(name):
    return J(f"contract.Classic${name}")


def util(name):
    return J(f"java.util.{name}")


def jdk_copy(obj):
    return J("contract.Trial").jdkCopy(obj, J("org.jpype.JPypeContext").getInstance().getClassLoader())


@pytest.fixture(scope="module")
def generated(jvm, classes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    source, has_proxy = hierarchies.generate(80)
    (folder / "Generated.java").write_text(source)
    run_command(["javac", "-nowarn", "-cp", classes, "-d", folder, folder / "Generated.java"])
    jpype.addClassPath(folder)
    return {J(f"Generated${name}").class_: proxied for name, proxied in has_proxy.items()}


@pytest.mark.parametrize("cycles", [False, True])
def test_hooks_see_what_they_see_under_the_jdk(generated, cycles):
    trial = J("contract.Trial")
    # In a cycle the JDK leaves the proxy itself in its holders' fields, where we put what it resolves to.
    classes = J("java.lang.Class")[:]([cls for cls, proxied in generated.items() if not (cycles and proxied)])
    hooks_run = 0
    for seed in range(400):
        graph = trial.graph(seed, classes, cycles)
        trial.takeLog()
        expected, got = (
            f"{trial.describe(copier(graph))}{trial.takeLog()}".splitlines()
            for copier in (jdk_copy, round_trip)
        )
        assert got == expected, f"seed {seed}"
        hooks_run += len(expected)
    assert hooks_run > 4000


@pytest.mark.parametrize(
    "name",
    [
        *("SavedRing", "Started", "WritesOnly", "Mixed", "Canonical", "Holder", "Rejoins"),
        *("Untouched", "Derives", "WritesItsOwn", "DerivesBesideItsData", "RepairsIfNeeded", "KeepsATask"),
    ],
)
def test_a_copy_behaves_like_its_original(clone, name):
    original = classic(name)()
    twin = clone(original)
    assert str(clone(twin)) == str(twin) == str(original)


@pytest.mark.parametrize(
    "name",
    [
        *("Viewed", "Restocked", "OnlyViews", "ServedWithACache", "Relabelled", "ResetByAHelper"),
        *("ResetOnResolve", "ResetByAValidation", "ResetThroughAnInterface", "DerivesFromItems"),
        *("ResetAsAnObject", "ResetByItsPart", "DerivesInALambda", "Signs"),
    ],
)
def test_a_plain_superclass_that_cannot_come_back_whole_is_as_under_the_jdk(name):
    original = classic(name)()
    assert str(round_trip(original)) == str(jdk_copy(original)) != str(original)


def test_a_class_without_hooks_is_refused_for_what_its_plain_superclass_holds():
    with pytest.raises(jx.RefusedError, match=r'copy_without\(".*Served", "pool"\)'):
        jx.dumps(classic("Served")())


def test_explain_names_the_fields_of_a_plain_superclass_that_are_lost():
    def lost(name):
        findings = jx.explain(classic(name)())
        return {each.subject.rpartition(".")[2] for each in findings if each.kind == "transient"}

    assert (lost("Relabelled"), lost("WritesItsOwn")) == ({"items", "label", "uses"}, set())


def test_no_constructor_runs_for_hooks_that_cannot_change_the_plain_superclass():
    graph = [classic("Untouched")(), classic("Derives")(), classic("WritesItsOwn")()]
    made = classic("Shelf").made
    round_trip(graph)
    assert classic("Shelf").made == made


@pytest.mark.parametrize("order", [1, -1])
def test_a_listener_that_a_hook_registers_again_is_there_once_and_in_its_place(order):
    watched = J("contract.Watched")
    model = watched()
    graph = [model, watched.View(model, "a"), model.addStranger(), watched.View(model, "b")][::order]
    for holder in (graph, util("ArrayList")(graph)):
        twin = list(round_trip(round_trip(holder)))[::order]
        assert (
            str(twin[0].fire())
            == str(model.fire())
            == "[a, stranger, b, a, stranger, b, b, stranger, a, b, stranger, a]"
        )
        twin[1].stopListening()
        assert str(twin[0].fire()) == "[a, stranger, b, a, stranger, b, b, stranger, b, stranger, a]"


@pytest.mark.parametrize("kind", ["Model", "QuietModel", "HookedModel"])
@pytest.mark.parametrize("child", ["Reading", "Resolving", "Validating"])
def test_a_plain_superclass_that_the_hooks_of_another_class_use(child, kind):
    for names, order in itertools.product(["a", "ab"], [1, -1]):
        model = J(f"contract.Announced${kind}")()
        model.title = "kept"
        model.settings["mode"] = "kept"
        views = [J(f"contract.Announced${child}")(model, each) for each in names]
        graph = util("ArrayList")([model, *views][::order])
        ours, theirs = (list(each(each(graph)))[::order] for each in (round_trip, jdk_copy))
        for twin, view, *_ in (ours, theirs, [model, *views]):
            assert sorted(twin.fire()) == sorted([*names, *(f"{each} again" for each in names)])
            view.stopEchoing()
            assert "a again" not in twin.fire() and twin.slots.cardinality() == len(names)
        assert (ours[0].title, dict(ours[0].settings)) == (theirs[0].title, dict(theirs[0].settings))
        assert ours[1].isInStepWithModel() and theirs[1].isInStepWithModel()


def test_a_python_listener_among_those_that_hooks_register(clone):
    watched = J("contract.Watched")
    model = watched()
    model.changes.addPropertyChangeListener(lambda event: event.getSource().heard.add("python"))
    twin, _ = clone([model, watched.View(model, "a")])
    assert str(twin.fire()) == str(model.fire()) == "[python, a, a, a, a]"


@pytest.mark.parametrize(
    "name", ["plainDocument", "styledDocument", "textArea", "tree", "comboBox", "button"]
)
def test_swings_models_and_components(clone, name):
    make = getattr(J("contract.Widgets"), name)
    original = make()
    twin = clone(original)
    assert str(clone(twin).call()) == str(twin.call()) == str(jdk_copy(make()).call()) == str(original.call())


def test_validations_run_in_the_jdks_order_and_a_descriptor_is_an_object():
    original = classic("Validated")(4)
    assert str(round_trip(original)) == str(jdk_copy(original))


def test_a_view_into_storage_that_a_hook_builds_anew_is_refused():
    for jar in debian_jars("guava", "commons-collections4"):
        jpype.addClassPath(jar)
    multimap = J("com.google.common.collect.ArrayListMultimap").create()
    recent = J("org.apache.commons.collections4.map.LRUMap")(2)
    # Its hook writes its map whole, and then copies that into a new one. Its views are Serializable.
    two_way = J("org.apache.commons.collections4.bidimap.DualHashBidiMap")()
    for each in (multimap, recent, two_way):
        each.put("a", "1")
    # Its hook writes nothing but text and numbers.
    words = J("com.google.common.collect.HashMultiset").create(J("java.util.List").of("a")).iterator()
    ring = J("org.apache.commons.collections4.queue.CircularFifoQueue")(util("List").of("a"))
    views = (
        ring.iterator(),
        multimap.get("a"),
        multimap.asMap(),
        multimap.keySet(),
        recent.mapIterator(),
        words,
    )
    for view in (*views, two_way.keySet(), two_way.values(), two_way.mapIterator()):
        for graph in ([view], [multimap, recent, two_way, view]):
            with pytest.raises(jx.RefusedError, match="points into the storage"):
                round_trip(graph)
    # These do not know their collection, so they are right by themselves, and wrong only beside it.
    for whole in (recent, two_way):
        entry = whole.entrySet().iterator().next()
        for graph in ([whole, entry], [entry, whole]):
            with pytest.raises(jx.RefusedError, match="points into the storage"):
                round_trip(graph)
    # From its fourth key on, this map hands out the views of another map inside it.
    flat = J("org.apache.commons.collections4.map.Flat3Map")(util("HashMap")(dict.fromkeys("abcde", "1")))
    for graph in ([flat, flat.keySet()], [flat.keySet(), flat]):
        with pytest.raises(jx.RefusedError, match="points into the storage"):
            round_trip(graph)
    assert round_trip(recent.entrySet().iterator().next()).getValue() == "1"
    pickler = jx.Pickler(io.BytesIO())
    pickler.dump(recent)
    with pytest.raises(jx.RefusedError, match="points into the storage"):
        pickler.dump(recent.mapIterator())
    # These go through their collection, or into what its hooks keep.
    for whole, view in round_trip([(multimap, multimap.values()), (recent, recent.values())]):
        whole.put("b", "2")
        assert sorted(map(str, view)) == ["1", "2"]
    kept = classic("KeepsItsList")()
    iterator, twin = round_trip([kept.iterator(), kept])
    iterator.next(), iterator.remove()
    assert str(twin) == "[b]"


def test_a_proxy_is_replaced_by_its_handler():
    holder = J("contract.Classic").replacedProxy()
    assert round_trip(holder)[0] == jdk_copy(holder)[0] == "instead"


@pytest.mark.parametrize(("length", "shares_lock"), [(100, True), (20_000, False)])
def test_deep_hooks_keep_their_order_their_locks_and_their_thread_locals(length, shares_lock):
    assert round_trip(classic("Link").chain(length, shares_lock)).countInOrder() == length


def test_hooks_that_share_a_lock_load_on_a_smaller_stack_than_wrote_them():
    data, lengths = jx.dumps(classic("Link").chain(1500, True)), []
    thread = J("java.lang.Thread")(
        None, lambda: lengths.append(jx.loads(data).countInOrder()), "small", 1 << 20
    )
    thread.start()
    thread.join(60_000)
    assert lengths == [1500]


def test_hooks_that_share_a_lock_past_the_end_of_the_stack_are_refused_and_do_not_hang():
    chain = classic("Link").chain(100_000, True)
    with pytest.raises(jx.RefusedError, match="one lock.*-Xss"):
        jx.dumps(chain)


@pytest.mark.parametrize("length", [1, 10_000])
def test_what_a_hook_writes_is_read_under_its_lock(length):
    with classic("Bank")(length) as bank:
        copies = [round_trip(bank.accounts) for _ in range(300)]
    assert {each["a"][0] + each["b"][0] for each in copies} == {0} and copies[-1]["a"][0] > 0


@pytest.mark.parametrize("name", ["ArrayList", "HashSet", "LinkedHashSet", "TreeSet"])
def test_a_collection_that_changes_during_the_dump(name):
    with pytest.raises(util("ConcurrentModificationException")):
        jdk_copy(classic("Meddler").fill(util(name)()))
    with pytest.raises(jx.RefusedError, match="changed while|ConcurrentModification"):
        jx.dumps(classic("Meddler").fill(util(name)()))


@pytest.mark.parametrize("name", ["TreeSet", "concurrent.ConcurrentSkipListSet"])
@pytest.mark.parametrize(
    "view", [lambda it: it.headSet("m"), lambda it: it.descendingSet(), lambda it: it.subSet("b", "y")]
)
def test_views_of_a_sorted_set_stay_views(clone, name, view):
    def use(whole, part):
        return whole.add("d"), part.remove("c"), part.add("e"), part.add("e"), str(whole), str(part)

    whole = util(name)(list("acxz"))
    pair = whole, view(whole)
    assert use(*clone(pair)) == use(*pair)


@pytest.mark.parametrize(
    "name", ["HashMap", "HashSet", "Properties", "concurrent.ConcurrentHashMap", "Hashtable"]
)
@pytest.mark.parametrize("hashes", [1, 5, 1000])
def test_colliding_keys_keep_their_order_now_and_later(clone, name, hashes):
    def churn(container, seed, steps):
        rng = random.Random(seed)
        for _ in range(steps):
            key = classic("Key")(rng.randrange(90), hashes)
            if rng.random() < 0.3:
                container.remove(key)
            else:
                container.add(key) if name == "HashSet" else container.put(key, "")
        return str(container)

    for steps in (12, 15, 150):
        original = util(name)()
        churn(original, steps, steps)
        twin = clone(original)
        assert str(twin) == str(original) and churn(twin, 0, 60) == churn(original, 0, 60)


@pytest.mark.parametrize(
    "name",
    [
        *("HashSet", "LinkedHashSet", "TreeSet", "Hashtable", "WeakHashMap", "Set.of"),
        *("concurrent.ConcurrentHashMap", "concurrent.ConcurrentSkipListSet"),
    ],
)
def test_keys_that_were_changed_until_equal_are_all_kept(clone, name):
    keys = [classic("Key")(value, 100) for value in range(3)]
    if name.endswith("Map") or name == "Hashtable":
        container = util(name)()
        for key in keys:
            container.put(key, "value")
    else:
        container = util("Set").copyOf(keys) if name == "Set.of" else util(name)(keys)
    keys[1].value = 0
    got, keys = clone((container, keys))
    held = got.keySet() if isinstance(got, util("Map")) else got
    assert sorted(map(str, held)) == ["0", "0", "2"] and held.contains(keys[0]) and held.contains(keys[2])


def test_a_weak_map_with_collected_keys_is_left_as_it_was(clone):
    original = classic("Weak")()
    assert clone(original).size() == 1 and original.size() == 1


def test_a_callback_after_the_collector_is_frozen(clone):
    class Job:
        runs = 0

        def run(self):
            self.runs += 1

    job = Job()
    holder = util("ArrayList")([jpype.JProxy("java.lang.Runnable", inst=job, convert=True)])
    gc.freeze()
    try:
        twin = clone(holder)
    finally:
        gc.unfreeze()
    J("java.lang.Thread")(J("java.lang.Runnable") @ twin[0].run).run()
    assert (twin[0].runs, job.runs) == (1, 0)


@jpype.JImplements("java.lang.Runnable", deferred=True)
class Relay:
    def __init__(self, hops):
        self.hops = hops

    def __reduce__(self):
        return type(self), (self.hops + 1,)

    @jpype.JOverride
    def run(self):
        pass


def test_an_implementations_own_reduce_wins(clone):
    held = clone(util("ArrayList")([Relay(0)]))[0]
    assert [each.hops for each in (held, copy.copy(Relay(0)), pickle.loads(pickle.dumps(Relay(0))))] == [
        1,
        1,
        1,
    ]


def test_gsons_objects(clone):
    for jar in debian_jars("gson"):
        jpype.addClassPath(jar)
    original = J("com.google.gson.JsonParser").parseString('{"b": [1.5, {"c": null}], "a": "x"}')
    twin = clone(original)
    for each in (twin, original):
        each.addProperty("new", "value")
    assert str(twin) == str(original)


@pytest.mark.parametrize(
    ("library", "prefix"),
    [("guava", "com.google.common.collect."), ("commons-collections4", "org.apache.commons.collections4.")],
)
def test_every_serializable_collection_of_a_library(clone, library, prefix):
    (jar,) = debian_jars(library)
    jpype.addClassPath(jar)
    catalogue = J("contract.Catalogue")
    makers = catalogue.makers(str(jar), prefix, J("org.jpype.JPypeContext").getInstance().getClassLoader())
    faults, tried = {}, 0
    # Keys that hash by identity have no order to keep.
    for maker in (each for each in makers if "Identity" not in str(each)):
        original = catalogue.tryToMake(maker)
        catalogue.use(original, 1)
        try:
            expected = jdk_copy(original)
        except J("java.io.IOException"):
            continue  # It wraps something that is not Serializable.
        tried += 1
        try:
            twins = [clone(original), clone(original), clone(clone(original))]
        except Exception as error:
            faults[str(maker)] = error
            continue
        right = {str(catalogue.use(each, 2)) for each in (expected, original)}
        if not {str(catalogue.use(twin, 2)) for twin in twins} <= right:
            faults[str(maker)] = "differs"
    assert faults == {} and tried > 50
