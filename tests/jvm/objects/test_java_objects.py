"""Java objects of every kind come back with their values and their identity."""

import copy
import pickle

import jpype
import pytest
from support import PROTOCOLS, WITH_JVM, J, round_trip, same

import cloudpickle_jx as jx

pytestmark = pytest.mark.usefixtures("jvm")


def plain(name):
    return J(f"zoo.Plain${name}")


def hooked(name):
    return J(f"zoo.Hooked${name}")


def util(name):
    return J(f"java.util.{name}")


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_field_is_copied_and_no_constructor_runs(protocol):
    original = plain("Derived")()
    original.promote()
    before = plain("Base").constructed
    got = round_trip(original, protocol)
    assert not same(got, original)
    assert (got.describe(), got.baseLevel(), list(got.log())) == (original.describe(), 2, ["up"])
    assert plain("Base").constructed == before


@pytest.mark.parametrize("make", ["inner()", "anonymous(1)", "local(1)", "serializableLambda()"])
def test_nested_classes_keep_their_outer_object(make):
    tally = plain("Tally")()
    action, twin = round_trip((eval(f"tally.{make}"), tally))
    action.run()
    assert (twin.total, tally.total) == (1, 0)


def test_a_record_is_not_constructed_again_and_may_sit_in_a_cycle():
    record = plain("Doubled")(3, util("ArrayList")())
    record.parts().add(record)
    got = round_trip(record)
    assert got.value() == 6 and same(got.parts()[0], got)


def test_constants_keep_their_identity():
    colour, gauge = plain("Colour"), plain("Gauge")
    red, other, shared, lazy = round_trip([colour.RED, colour("red"), gauge.SHARED, plain("Lazy")()])
    assert same(red, colour.RED) and not same(other, colour.RED) and same(shared, gauge.SHARED)
    assert lazy.isUnset()


def test_a_marker_that_is_met_before_its_class(installed):
    graph = [plain("Lazy").marker(), plain("Lazy")()]
    for marker, lazy in (round_trip(graph), copy.deepcopy(graph)):
        assert same(marker, plain("Lazy").marker()) and lazy.isUnset()


def test_an_enum_constant_with_a_body():
    assert same(round_trip(plain("Box")(plain("Suit").SPADES)).value, plain("Suit").SPADES)


def test_subclasses_of_jdk_classes():
    recent, bag = plain("Recent")(2), plain("Bag")()
    for key in "abc":
        recent.put(key, key)
    recent.get("b")
    bag.owner = "ada"
    bag.add(bag)
    trouble = plain("Trouble")("bad", plain("Box")(bag))
    recent, bag, trouble, numbers = round_trip([recent, bag, trouble, plain("Range")(3)])
    assert (list(recent.keySet()), recent.puts) == (["c", "b"], 3)
    recent.get("c")
    recent.put("d", "d")
    assert list(recent.keySet()) == ["c", "d"]
    assert bag.owner == "ada" and same(bag[0], bag) and same(trouble.where[0].value, bag)
    assert (trouble.getMessage(), trouble.scratch, list(numbers)) == ("bad", 0, [0, 1, 2])


def test_hooks_see_the_stream_as_in_the_jdk():
    box = hooked("Box")(hooked("Manual")(plain("Box")("inside")))
    box.scratch = 5
    got = round_trip(box)
    assert got.scratch == 0
    assert got.value.seen == "[1, 2, 3, 4]hé-1.5-2 8"
    assert got.value.value.value == "inside"


def test_put_fields_externalizable_replace_and_resolve():
    money = hooked("Renamed")()
    money.euros = 1.234
    shared = plain("Box")(1)
    got = round_trip([money, hooked("External")(shared), hooked("Proxied")(shared), hooked("Singleton")()])
    assert got[0].euros == 1.23
    assert got[1].constructed and got[2].rebuilt and same(got[1].value, got[2].value)
    assert same(got[3], hooked("Singleton").ONLY)


def test_a_parents_hook_starts_before_its_childrens():
    parent = hooked("Parent")()
    parent.adopt()
    parent.adopt()
    got = round_trip(parent)
    assert got.registered.size() == 2 and got.validated


def test_what_a_hook_writes_is_read_at_once():
    assert str(round_trip(hooked("Reusing")()).read) == "[1, 2, [kept]]"
    assert round_trip(hooked("Reusing")()).last == 2


@pytest.mark.parametrize("name", ["Heir", "CarefulHeir"])
def test_state_inherited_from_a_plain_class(name):
    heir = hooked(name)()
    heir.promote()
    got, log = round_trip((heir, heir.log()))
    assert (got.baseLevel(), list(got.log())) == (2, ["up"])
    # The other's hook builds the list anew, as it does under the JDK's streams.
    assert name != "Heir" or (got.levelAtLoad == 3 and same(log, got.log()))


@pytest.mark.parametrize("start", range(3))
def test_a_cycle_through_a_replaced_object_from_any_start(start):
    box = plain("Box")(None)
    inner = hooked("Proxied")(box)
    box.value = outer = hooked("Proxied")(inner)
    got = round_trip([box, outer, inner][start])
    assert same(got.value.value.value, got)


def _filled(name, keys):
    if name.endswith(".of"):
        kind = name[:-3]
        if kind == "Map":
            return util("Map").copyOf(_filled("HashMap", keys))
        return util(kind).copyOf(util("ArrayList")(keys))
    container = plain("Buckets")() if name == "Buckets" else util(name)()
    for key in keys:
        container.put(key, key) if isinstance(container, util("Map")) else container.add(key)
    return container


KEYED = [
    *(
        "HashMap",
        "LinkedHashMap",
        "HashSet",
        "LinkedHashSet",
        "Hashtable",
        "WeakHashMap",
        "TreeMap",
        "TreeSet",
    ),
    *(
        "IdentityHashMap",
        "PriorityQueue",
        "ArrayDeque",
        "LinkedList",
        "Vector",
        "Set.of",
        "Map.of",
        "List.of",
    ),
    *("concurrent.ConcurrentHashMap", "concurrent.ConcurrentSkipListMap", "concurrent.ConcurrentSkipListSet"),
    *("concurrent.PriorityBlockingQueue", "concurrent.CopyOnWriteArraySet", "concurrent.LinkedBlockingQueue"),
    "Buckets",
]


@pytest.mark.parametrize("name", KEYED)
@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize("from_container", [False, True])
def test_keys_in_a_cycle_through_their_container(name, size, from_container):
    knots = [plain("Knot")(f"knot {n}") for n in range(size)]
    for knot in knots:
        knot.neighbours = _filled(name, knots)
    got = round_trip(knots[0].neighbours if from_container else knots[0])
    first = got if from_container else got.neighbours
    keys = list(first.keySet() if isinstance(first, util("Map")) else first)
    assert sorted(str(key.name()) for key in keys) == [f"knot {n}" for n in range(size)]
    for holder in keys:
        container = holder.neighbours
        assert type(container) is type(knots[0].neighbours) and container.size() == size
        has = container.containsKey if isinstance(container, util("Map")) else container.contains
        assert all(has(key) for key in keys)


def test_a_hook_finds_keys_that_lead_back_to_it():
    index = hooked("Index")()
    for n in range(5):
        knot = plain("Knot")(str(n))
        knot.neighbours = index
        index.keys.add(knot)
    assert round_trip(index).found == 5


def test_a_hook_builds_its_own_table_of_keys_that_lead_back_to_it():
    registry, knots = hooked("Registry")(), [plain("Knot")(str(n)) for n in range(3)]
    for knot in knots:
        knot.neighbours = registry
        registry.keys.add(knot)
    assert all(round_trip(knots[0]).neighbours.keys.contains(knot) for knot in knots)


def test_an_applications_own_table_of_identity_hashed_keys():
    got = round_trip(_filled("Buckets", [plain("Box")(n) for n in range(20)]))
    assert got.size() == 20 and all(got.contains(key) for key in got)


@pytest.mark.parametrize(
    "name", ["HashMap", "HashSet", "Hashtable", "concurrent.ConcurrentHashMap", "PriorityQueue"]
)
@pytest.mark.parametrize("removed", [0, 90])
def test_iteration_order_is_kept_so_that_a_copy_replays(name, removed):
    container = _filled(name, [f"key{n * 7919}" for n in range(12 + removed)])
    for n in range(removed):
        container.remove(f"key{n * 7919}")
    assert str(round_trip(container)) == str(container)


@pytest.mark.parametrize("kind", ["plain", "fields", "hooks", "external", "proxies", "maps", "lists"])
def test_depth_is_limited_by_the_heap_alone(kind):
    got = round_trip(J("zoo.Hooked").chain(kind, 200_000))
    assert J("zoo.Hooked").length(got) == 200_000


EQUAL_VALUES = """
util("Optional").of("x"); util("Optional").empty(); util("OptionalInt").of(3); util("OptionalDouble").of(0.5)
J("java.nio.file.Path").of("a", "b"); J("java.nio.charset.Charset").forName("UTF-16"); J("java.io.File")("a")
J("java.nio.ByteBuffer").wrap(b"abc"); J("java.nio.DoubleBuffer").allocate(3); J("java.nio.ByteOrder").BIG_ENDIAN
J("java.math.BigDecimal")("1.50"); J("java.math.BigInteger")("9" * 40); J("java.math.MathContext").DECIMAL64
J("java.time.ZonedDateTime").now(); J("java.time.Duration").ofSeconds(3); J("java.time.Clock").systemUTC()
J("java.time.format.DateTimeFormatter").ISO_DATE; J("java.net.URI")("a:b"); util("UUID").randomUUID()
util("Locale").FRANCE; util("Date")(); util("Calendar").getInstance(); util("Currency").getInstance("EUR")
util("BitSet").valueOf(jpype.JLong[:]([5])); util("EnumSet").allOf(plain("Suit")); util("Map").entry("a", "b"); util("List").of()
util("Collections").emptyMap(); util("Arrays").asList("a", "b"); util("Collections").nCopies(3, "a"); util("Set").of()
util("Collections").unmodifiableList(util("ArrayList")([1])); util("Collections").synchronizedMap(util("HashMap")())
util("stream.Stream").of("a", None).toList(); util("ArrayList")([1, 2, 3]).subList(1, 2); util("Comparator").reverseOrder()
util("TreeMap")({"a": 1, "b": 2}).headMap("b"); util("TreeMap")({"a": 1}).keySet(); util("HashMap")({"a": 1}).entrySet()
util("logging.Logger").getLogger("zoo"); util("logging.Level").FINE; J("java.lang.System").out; util("Map").of()
J("java.text.DecimalFormat")("#.0"); J("java.text.SimpleDateFormat")("yyyy"); J("java.lang.Runtime").version()
J("java.lang.String").class_.getMethod("length"); J("java.lang.Integer").class_.getField("SIZE"); J("java.lang.Void").TYPE
J("java.awt.Point")(1, 2); J("java.awt.geom.Rectangle2D$Double")(1, 2, 3, 4); J("java.sql.Timestamp")(5)
"""


@pytest.mark.parametrize(
    "source", [each.strip() for each in EQUAL_VALUES.strip().replace("\n", ";").split(";")]
)
def test_everyday_jdk_values_are_equal(source):
    box = plain("Box")(eval(source))
    got = round_trip(box).value
    assert got.equals(box.value) and got.getClass() == box.value.getClass()


@pytest.mark.parametrize(
    ("make", "use"),
    [
        ('util("Random")(3)', "it.nextGaussian()"),
        ('util("SplittableRandom")(3)', "it.nextLong()"),
        ('util("random.RandomGeneratorFactory").of("L64X128MixRandom").create(3)', "it.nextLong()"),
        ('util("regex.Pattern").compile("a+")', 'it.matcher("aa").matches()'),
        ('util("StringJoiner")(",").add("a")', 'str(it.add("b"))'),
        ('util("StringTokenizer")("a b c")', "it.nextToken()"),
        ('util("ArrayList")([1, 2, 3]).iterator()', "it.next()"),
        ('util("HashMap")({"a": 1}).values()', "str(it)"),
        ('util("Properties")()', 'it.setProperty("a", "b")'),
        ('util("EnumMap")(plain("Suit"))', 'it.put(plain("Suit").HEARTS, "x")'),
        ('util("PriorityQueue")()', "it.poll()"),
        ('util("stream.IntStream").of(1, 5).summaryStatistics()', "str(it)"),
        ('util("concurrent.CountDownLatch")(3)', "(it.countDown(), it.getCount())"),
        ('util("concurrent.Semaphore")(3)', "(it.acquire(), it.availablePermits())"),
        ('util("concurrent.atomic.AtomicLong")(3)', "it.incrementAndGet()"),
        ('util("concurrent.atomic.LongAdder")()', "(it.add(2), it.sum())"),
        ('util("concurrent.locks.ReentrantReadWriteLock")()', "it.readLock().tryLock()"),
        ('J("java.lang.StringBuilder")("a")', 'str(it.append("b"))'),
        ('J("java.lang.Object")()', "it.getClass()"),
        ('J("java.lang.System").getLogger("zoo")', "it.getName()"),
        ('J("java.io.StringWriter")()', 'str(it.append("bc"))'),
        ('J("java.io.ByteArrayOutputStream")()', "(it.write(65), str(it))"),
        ('J("java.io.StringReader")("abc")', "it.read()"),
        ('util("zip.CRC32")()', "(it.update(1), it.getValue())"),
        ('util("concurrent.CyclicBarrier")(1)', "it.await_()"),
        ('J("java.io.ByteArrayInputStream")(b"abc")', "it.read()"),
        ('J("java.beans.PropertyChangeSupport")("source")', 'it.hasListeners("a")'),
        (
            'J("java.time.format.DateTimeFormatter").ofPattern("yyyy MMM")',
            'it.format(J("java.time.LocalDate").EPOCH)',
        ),
        ('plain("Echo").link("here")', "it.address()"),
    ],
)
def test_everyday_jdk_objects_carry_on_where_they_were(make, use):
    original = eval(make)
    eval(use, globals(), {"it": original})
    twin = round_trip(plain("Box")(original)).value
    assert eval(use, globals(), {"it": twin}) == eval(use, globals(), {"it": original})


def test_a_byte_buffer_keeps_its_window_order_and_array():
    whole = J("java.nio.ByteBuffer").allocate(16)
    part = whole.position(4).slice().order(J("java.nio.ByteOrder").LITTLE_ENDIAN)
    part.position(1).mark().position(2).limit(9)
    whole, part, frozen = round_trip([whole, part, part.asReadOnlyBuffer()])
    part.putShort(1)
    assert whole.get(6) == 1 and frozen.get(2) == 1 and frozen.isReadOnly()
    assert (part.capacity(), part.limit(), part.reset().position()) == (12, 9, 1)


def test_a_weak_reference_to_an_object_of_the_graph():
    parent = plain("Box")(None)
    parent.value = J("java.lang.ref.WeakReference")(parent)
    got = round_trip(parent)
    assert same(got.value.get(), got)


def test_a_null_pointer_exception_keeps_its_message_and_stack():
    with pytest.raises(J("java.lang.NullPointerException")) as caught:
        J("zoo.Tools").dereference()
    got = round_trip(caught.value)
    assert got.getMessage() == caught.value.getMessage() is not None
    assert got.getStackTrace()[0].getMethodName() == "dereference" and got.getCause() is None


def test_a_hook_that_throws_on_load_names_its_class():
    with pytest.raises(pickle.UnpicklingError, match=r"zoo.Hooked\$Unreadable.*use the factory"):
        round_trip(hooked("Unreadable")())


@pytest.mark.parametrize(
    "kind", [jpype.JBoolean, jpype.JByte, jpype.JChar, jpype.JShort, jpype.JInt, jpype.JLong]
)
@pytest.mark.parametrize("length", [0, 5, 300_000])
def test_primitive_arrays_small_and_large(kind, length):
    array = kind[:](length)
    if length:
        array[-1] = kind(1)
    buffers = []
    data = jx.dumps((plain("Box")(array), array), buffer_callback=buffers.append)
    box, got = pickle.loads(data, buffers=buffers)
    assert util("Arrays").equals(got, array) and same(box.value, got) and not same(got, array)
    assert len(buffers) == (length > 5)


def test_nothing_is_printed_and_no_module_is_opened(script):
    result = script(
        WITH_JVM,
        """
        things = [J("java.util.Optional").of(J("zoo.Plain$Doubled")(1, None)), J("java.util.HashMap")({"a": 1})]
        Path("things.pkl").write_bytes(jx.dumps(things))
        assert not J("java.lang.Object").class_.getModule().isOpen("java.util", J("zoo.Tools").class_.getModule())
        """,
    )
    loaded = script("assert pickle.loads(Path('things.pkl').read_bytes())[0].get().value() == 2")
    assert result.stderr == result.stdout == loaded.stderr == loaded.stdout == ""
