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

    def test_copy_uses_a_public_clone_of_a_class_that_is_not_cloneable(self):
        board = J("copies.Contracts$Board")()
        copy.copy(board).cells[0] = 9
        assert list(board.cells) == [1, 2]

    def test_the_copy_of_a_random_generator_has_its_own_seed(self):
        random = J("java.util.Random")(1)
        assert copy.copy(random).nextLong() == random.nextLong()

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


@pytest.mark.usefixtures("jvm", "installed")
class TestEverydayCollections:
    @pytest.mark.parametrize(
        "name",
        ["ArrayDeque", "LinkedList", "Vector", "Stack", "LinkedHashSet", "concurrent.CopyOnWriteArrayList"],
    )
    def test_collections_in_a_cycle(self, name):
        items, boxes = J(f"java.util.{name}")(), [J("zoo.Plain").Box(None) for _ in range(20)]
        for box in boxes:
            box.value = items
            items.add(box)
        # Not `remove`, in which the oldest JPype crashes for a Stack.
        items.removeAll(J("java.util.List").of(boxes.pop(0)))
        first, twin = copy.deepcopy([boxes[0], items])
        assert type(twin) is type(items) and same(next(iter(twin)), first)
        assert all(same(box.value, twin) for box in twin) and all(map(same, items, boxes))
        twin.removeAll(J("java.util.List").of(first))
        assert (twin.size(), items.size()) == (18, 19)

    @pytest.mark.parametrize(
        "name", ["HashMap", "LinkedHashMap", "Hashtable", "TreeMap", "concurrent.ConcurrentHashMap"]
    )
    def test_maps_whose_keys_are_copied(self, name):
        def key(number):
            return J("java.util.Date")(number * 64)

        original = J(f"java.util.{name}")()
        for number in range(20):
            original[key(number)] = J("zoo.Plain").Box(original)
        twin = copy.deepcopy(original)
        assert list(twin) == list(original)
        for each in list(original):
            each.setTime(-1)
        assert all(same(twin[key(number)].value, twin) for number in range(20))

    def test_enum_containers_text_bits_and_wrappers(self):
        Suit, Collections = J("zoo.Plain").Suit, J("java.util.Collections")
        inner, by_suit = J("java.util.ArrayList")([1]), J("java.util.EnumMap")(Suit)
        by_suit[Suit.SPADES] = inner
        suits, text = J("java.util.EnumSet").of(Suit.SPADES), J("java.lang.StringBuilder")("a")
        bits = J("java.util.BitSet").valueOf(jpype.JLong[:]([5]))
        parts = [by_suit, Collections.unmodifiableList(inner), suits, text, bits, Collections.emptyList()]
        original = J("java.util.ArrayList")(parts)
        before, twin = str(original), copy.deepcopy(original)
        assert str(twin) == before and same(twin[5], parts[5])
        twin[0][Suit.SPADES].add(2), twin[2].clear(), twin[3].append("b"), twin[4].clear(0)
        assert str(twin) == "[{spades=[1, 2]}, [1, 2], [], ab, {2}, []]" and str(original) == before

    @pytest.mark.parametrize("step", [1, -1])
    def test_a_key_that_remembers_the_hash_of_another_table(self, step):
        def inner():
            return J("java.util.HashSet")([J("java.util.Date")(7)])

        key = J("zoo.Keys").Remembering(inner())
        parts = J("java.util.ArrayList")([key.value, J("java.util.HashSet")([key])][::step])
        outer = list(copy.deepcopy(parts))[::step][1]
        assert outer.contains(J("zoo.Keys").Remembering(inner()))
