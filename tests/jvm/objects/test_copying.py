"""The copy module under install()."""

import copy
import io

import jpype
import pytest
from support import J, same

import cloudpickle_jx as jx


@pytest.mark.usefixtures("jvm", "installed")
class TestCopy:
    def test_deepcopy_keeps_sharing_between_separate_java_objects(self):
        game = J("orchard.Orchard")(2)
        got = copy.deepcopy({"picker": game.pickers[1], "game": game, "add": game.pickers.add})
        assert same(got["picker"], got["game"].pickers[1]) and not same(got["game"], game)
        got["add"](None)
        assert (got["game"].pickers.size(), game.pickers.size()) == (3, 2)

    @pytest.mark.parametrize(
        "name", ["ArrayList", "HashSet", "ArrayDeque", "concurrent.ConcurrentLinkedQueue"]
    )
    def test_copy_makes_a_new_container_of_the_same_elements(self, name):
        box = J("zoo.Plain").Box(1)
        original = J(f"java.util.{name}")([box])
        twin = copy.copy(original)
        original.clear()
        assert type(twin) is type(original) and same(next(iter(twin)), box)

    def test_copy_of_plain_objects_arrays_and_casts(self):
        box = J("zoo.Plain").Box(J("java.util.ArrayList")())
        twin = copy.copy(box)
        assert not same(twin, box) and same(twin.value, box.value)
        numbers = jpype.JInt[:]([1, 2, 3])
        part = copy.copy(numbers[1:])
        numbers[1] = 9
        assert list(part) == [2, 3]
        assert type(copy.copy(J("java.util.List") @ box.value)) is J("java.util.List")

    @pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy])
    def test_values_and_handles(self, clone):
        for value in (
            jpype.JInt(3),
            jpype.JString("a"),
            J("java.lang.Double")(0.5),
            J("java.time.LocalDate").EPOCH,
        ):
            assert type(clone(value)) is type(value) and clone(value) == value
        for handle in (
            J("zoo.Plain"),
            J("zoo.Plain").chain,
            jpype.JPackage("zoo"),
            vars(J("zoo.Plain").Box)["value"],
        ):
            assert clone(handle) is handle
        assert same(clone(J("zoo.Plain").Suit.SPADES), J("zoo.Plain").Suit.SPADES)
        assert clone(J("java.io.IOException")("disk")).getMessage() == "disk"

    def test_large_arrays(self):
        array = jpype.JDouble[:](100_000)
        array[-1] = 2
        box, twin = copy.deepcopy([J("zoo.Plain").Box(array), array])
        assert same(box.value, twin) and not same(twin, array) and twin[-1] == 2

    @pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy])
    def test_what_cannot_be_copied(self, clone):
        with pytest.raises(jx.RefusedError, match="java.lang.Thread"):
            clone(J("java.lang.Thread")())

    def test_jpickler_goes_on_working(self):
        from jpype.pickle import JPickler, JUnpickler

        file = io.BytesIO()
        JPickler(file).dump(J("java.util.ArrayList")([1]))
        assert list(JUnpickler(io.BytesIO(file.getvalue())).load()) == [1]
