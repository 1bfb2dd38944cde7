"""Constants, singletons, counters and settings in another JVM. The original's answer is the expected value."""

import json

import pytest
import static_cases
from static_cases import CASES
from support import Scripts

loaders = pytest.mark.parametrize("loader", ["started_by_load", "own_jvm"])


@pytest.fixture(scope="module")
def found(tmp_path_factory, classes):
    """What each process of static_cases prints. The writer runs first, and each runs once."""
    scripts, results = Scripts(tmp_path_factory.mktemp("statics")), {}

    def run(role):
        for each in ("write", role):
            if each not in results:
                results[each] = json.loads(scripts.python(static_cases.__file__, *each.split()).stdout)
        return results[role]

    return run


@loaders
def test_a_copy_answers_like_its_original(found, loader):
    wanted = found("write")["answers"]
    assert all(wanted[case].startswith("true") for case in CASES if case.startswith("Kept"))
    assert found(loader)["answers"] == wanted


@loaders
def test_a_singleton_takes_the_first_state_and_is_copied_with_one_warning_for_another(found, loader):
    assert found(loader)["singletons"] == [
        [1, "1 true oak", [True, True], []],
        [1, "1 true oak", [True, True], []],
        [2, "2 true oak", [False, False], ["Sole$Model.only", "Sole$Tree.TRUNK"]],
        [2, "2 true oak", [False, False], []],
    ]
    assert found(loader)["own"] == [1, "1 true oak", True]


@loaders
def test_a_singleton_whose_class_an_import_initializes_during_the_load_takes_state(found, loader):
    assert found(loader)["lexicon"] == [True, 3, True]


@pytest.mark.parametrize("pickler", ["jx", "pickle"])
def test_a_load_that_fails_leaves_no_singleton_behind(found, pickler):
    assert found(f"after_failures {pickler}") == [2, False, True, 3]


@loaders
def test_settings_are_never_applied_and_those_that_are_read_warn_once(found, loader):
    first, second, values = found(loader)["settings"]
    assert sorted(first) == ["Sole$Rules.gravity", "Sole$Rules.hard"] and second == []
    assert values == "[10, EASY, plain, false, {}, 0]"


@loaders
def test_a_count_beside_a_static_list_is_not_raised(found, loader):
    assert found(loader)["listed"] == [["Sole$Listed.count"], 0]


@loaders
def test_the_loaders_singleton_brings_its_own_fixed_parts(found, loader):
    assert found(loader)["teller"] == [True, True, []]


@loaders
def test_an_intern_pool_that_cannot_take_a_loaded_object_is_reported(found, loader):
    assert found(loader)["cell"] == ["Sole$Cell.ALL"]


@loaders
def test_a_superclass_is_initialized_first(found, loader):
    assert found(loader)["zone"]


def test_an_element_is_found_by_what_it_is_where_the_loaders_list_differs(found):
    assert found("own_jvm")["cards"] == [True, True, "queen", 2]


def test_a_jdk_value_is_copied_where_the_loaders_is_another(found):
    assert found("own_jvm")["started"] == found("write")["started"]


def test_a_class_copied_by_fields_loads_where_nobody_asked_for_that(found):
    assert found("started_by_load")["notes"] == "kept"


def test_a_worker_gets_what_a_fork_would_have_but_for_generators(script):
    script(
        """
        import concurrent.futures, multiprocessing, pytest, cloudpickle_jx as jx
        def sole(name): return J("fixed.Sole$" + name)
        from support import J, same, start_jvm

        def prepare():
            sole("Rules").gravity += 1

        def look():
            is_shared = same(model, sole("Model").get())
            state = str(sole("Rules").show()), float(model.weight), str(sole("Tree").TRUNK.describe())
            return *state, is_shared, str(J("fixed.Carried$Ids")().answer()), int(sole("Rules").dice.nextLong())

        def gravity_in_own_worker():
            with concurrent.futures.ProcessPoolExecutor(1) as own:
                return own.submit(lambda: int(sole("Rules").gravity)).result()

        jx.install()
        start_jvm()
        with concurrent.futures.ProcessPoolExecutor(1) as pool:
            sole("Rules").gravity = 5
            assert pool.submit(gravity_in_own_worker).result() == 5
        rules, model = sole("Rules"), sole("Model").get()
        rules.gravity, rules.title, rules.watcher, model.weight = 3, "other", J("java.lang.Thread")(), 0.5
        rules.setHard(True), rules.price("axe", 7), sole("Tree").TRUNK.grow()
        J("fixed.Carried$Ids")(), J("fixed.Carried$Ids$Unit")
        with pytest.warns(jx.StaticStateWarning, match="workers do not get fixed.Sole.Rules.watcher"):
            pool = multiprocessing.Pool(1, prepare)
        with pool:
            *there, roll = pool.apply(look)
        prepare()
        *here, own_roll = look()
        assert there == here and roll != own_roll, (there, here)
        """
    )
