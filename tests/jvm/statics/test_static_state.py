"""Constants and static state in another JVM. The original's own answer is the expected value."""

import json

import pytest
import static_cases
from static_cases import CASES
from support import WITH_JVM, Scripts


@pytest.fixture(scope="module")
def found(tmp_path_factory, classes):
    """What each process of static_cases prints. The writer runs first, and each runs once."""
    scripts, results = Scripts(tmp_path_factory.mktemp("statics")), {}

    def run(role):
        for each in ("write", role):
            if each not in results:
                results[each] = json.loads(scripts.python(static_cases.__file__, each).stdout)
        return results[role]

    return run


@pytest.mark.parametrize("loader", ["started_by_load", "own_jvm"])
def test_a_copy_answers_like_its_original(found, loader):
    wanted = found("write")["answers"]
    assert all(wanted[case].startswith("true") for case in CASES if case.startswith("Kept"))
    assert found(loader)["answers"] == wanted


def test_a_class_that_the_users_jvm_has_in_use_is_left_alone(found):
    assert found("own_jvm")["levels"] == [[1, 5, 5], [1, 5, 5]]


@pytest.mark.parametrize("loader", ["started_by_load", "worker"])
def test_a_new_jvm_takes_the_state_of_each_class_once(found, loader):
    assert found(loader)["levels"] == [[5, 5, 5], [5, 5, 5]]


def test_an_object_that_a_new_class_borrows_from_one_in_use_is_left_alone(found):
    assert found("own_jvm")["lent"] == 1


def test_a_class_alone_brings_its_state(found):
    assert found("own_jvm")["alone"] == 6


@pytest.mark.parametrize("loader", ["own_jvm", "started_by_import"])
def test_a_class_that_an_import_initializes_during_the_load_takes_state(found, loader):
    assert found(loader)["imported"] == 6


def test_an_element_is_found_by_what_it_is_where_the_loaders_list_differs(found):
    assert found("own_jvm")["cards"] == [True, True, "queen", 2]


def test_a_jdk_value_is_copied_where_the_loaders_is_another(found):
    assert found("own_jvm")["started"] == found("write")["started"]


def test_a_class_copied_by_fields_loads_where_nobody_asked_for_that(found):
    assert found("started_by_load")["notes"] == "kept"


def test_a_singletons_hook_rebuilds_its_transient_fields(script):
    script(
        WITH_JVM,
        """
        lexicon = J("fixed.Lexicon").INSTANCE
        lexicon.add("a"), lexicon.add("b")
        Path("lexicon").write_bytes(jx.dumps(lexicon))
        """,
    )
    script(
        """
        lexicon = pickle.loads(Path("lexicon").read_bytes())
        assert dict(lexicon.positions) == {"the": 0, "a": 1, "b": 2}
        assert lexicon.letters == 5 and lexicon.lock is not None
        """
    )
