"""Random graphs over both heaps, and a comparison of values and of identity structure."""

import copyreg
import itertools
import types

import jpype
from hypothesis import strategies as st
from support import J

MOST_NODES = 30
_names = itertools.count()


class Instance:
    def __init__(self):
        self.children = []


class Hashing:
    """Java hashes it by its name, which a load sets only after its children."""

    def __init__(self):
        self.children, self.name = [], _name()

    def hashCode(self):
        return sum(map(ord, getattr(self, "name", "")))


def _name():
    return f"key {next(_names)}"


def _closure():
    children = []
    return lambda: children


def _java(name, *arguments):
    return lambda: J(name)(*arguments)


def _box():
    return J("zoo.Plain$Box")(None)


def rewire(box):
    return J("zoo.Keys$Wire")(box)


def _wire():
    copyreg.pickle(J("zoo.Keys$Wire"), lambda wire: (rewire, (wire.value,)))
    return rewire(_box())


def _ripple():
    """A table that is checked before the set that its key hashes on, and so needs a second round of repairs."""
    key, neighbour, holder = KEY_KINDS["dependent key"](), KEY_KINDS["late key"](), _box()
    key.value.value, neighbour.value = key, J("java.util.HashSet")([key])
    key.other.add(neighbour)
    holder.value, holder.other = _box(), key.value
    return holder


def _slice():
    return jpype.JObject[:](5)[1:4]


PYTHON_KINDS = {
    "list": list,
    "dict": dict,
    "instance": Instance,
    "tuple": lambda: ([], "fixed"),
    "set": lambda: {Instance()},
}
FUNCTION_KINDS = {"closure": _closure}
SERIALIZABLE_KINDS = {
    **{name: _java(f"java.util.{name}") for name in ("ArrayList", "LinkedList", "HashMap", "TreeMap")},
    "array": lambda: jpype.JObject[:](3),
    "ints": lambda: jpype.JInt[:]([1, 0, 2]),
    "serial": _java("zoo.Hooked$Box", None),
    "hooks": _java("zoo.Hooked$Manual", None),
    "external": _java("zoo.Hooked$External", None),
}
#: Objects whose hash depends on their state. Their children may lead back to a table that holds them.
KEY_KINDS = {
    "knot": lambda: J("zoo.Plain$Knot")(_name()),
    "late key": lambda: J("zoo.Keys$Late")(_name()),
    "named key": lambda: J("zoo.Keys$Named")(_name()),
    "dependent key": lambda: J("zoo.Keys$Dependent")(_name()),
    "python key": lambda: jpype.JProxy("zoo.Plain$Listener", inst=Hashing()),
}
#: A child that is no key goes in behind one.
KEYED_KINDS = {
    **{name: _java(f"java.util.{name}") for name in ("HashSet", "LinkedHashSet", "Hashtable")},
    "concurrent": _java("java.util.concurrent.ConcurrentHashMap"),
    "sorted": _java("java.util.concurrent.ConcurrentSkipListSet"),
    "own table": _java("zoo.Plain$Buckets"),
    "own table by identity": _java("zoo.Keys$Ordered"),
    "hook's table": _java("zoo.Keys$Rehashing"),
}
#: The tables that take only some kinds of key. The first is the kind that other children go in behind.
FITTING_KEYS = {
    "sorted": ["late key"],
    "own table by identity": ["plain", *KEY_KINDS],
    "hook's table": ["named key"],
}
JAVA_KINDS = {
    **KEY_KINDS,
    **KEYED_KINDS,
    "plain": _box,
    "ripple": _ripple,
    "searcher": _java("zoo.Keys$Searcher"),
    "subclass": _java("zoo.Plain$Bag"),
    "large": lambda: jpype.JLong[:](range(10_000)),
    "callback": lambda: jpype.JProxy("zoo.Plain$Listener", inst=Instance()),
    "cast": lambda: J("java.util.List") @ J("java.util.ArrayList")(),
    "slice": _slice,
    # These are made with a mutable part, which then takes their children.
    "record": lambda: J("zoo.Plain$Doubled")(1, J("java.util.ArrayList")()),
    "optional": lambda: J("java.util.Optional").of(_box()),
    "immutable": lambda: J("java.util.Map").of("0", _box()),
    "replaced": lambda: J("zoo.Hooked$Proxied")(_box()),
    "reduced": _wire,
    "set of a knot": lambda: {KEY_KINDS["knot"]()},
    "inner": lambda: J("zoo.Plain$Tally")().anonymous(2),
}
CLAIMS = {"functions": FUNCTION_KINDS, "java-serializable": SERIALIZABLE_KINDS, "java": JAVA_KINDS}
MAKERS = {**PYTHON_KINDS, **FUNCTION_KINDS, **SERIALIZABLE_KINDS, **JAVA_KINDS}


def recipes(carries=tuple(CLAIMS)):
    """Each node is (kind, children), where a child is another node's position, a text or None."""
    kinds = st.sampled_from([*PYTHON_KINDS, *(kind for claim in sorted(carries) for kind in CLAIMS[claim])])
    position = st.integers(0, MOST_NODES - 1)
    child = position | position | position | st.text("ab€", max_size=2) | st.none()

    def of(kinds, most):
        return st.lists(st.tuples(kinds, st.lists(child, min_size=1, max_size=3)), min_size=2, max_size=most)

    # Left to chance, few graphs would have a key in a cycle through its own table.
    keyed = (
        [of(st.sampled_from([*KEY_KINDS, *KEYED_KINDS, "list"]), 6), _rings()] if "java" in carries else []
    )
    return st.one_of(of(kinds, 8), of(kinds, MOST_NODES), *keyed)


@st.composite
def _rings(draw):
    """A key and a table that hold each other, entered at the key."""
    table = draw(st.sampled_from(list(KEYED_KINDS)))
    key = draw(st.sampled_from(FITTING_KEYS.get(table, list(KEY_KINDS))))
    return [(key, [1]), (table, [0, 2]), (draw(st.sampled_from(["searcher", "ripple", *KEY_KINDS])), [1, 0])]


def build(recipe):
    nodes = [MAKERS[kind]() for kind, _ in recipe]
    for node, (kind, children) in zip(nodes, recipe):
        for position, child in enumerate(children):
            at = child % len(nodes) if isinstance(child, int) else None
            _attach(node, kind, position, *((child, "") if at is None else (nodes[at], recipe[at][0])))
    return nodes


def is_java(obj):
    return isinstance(obj, jpype.JObject)


def _attach(node, kind, position, child, child_kind):
    if kind == "dict":
        node[position] = child
    elif kind == "set of a knot":
        _attach(next(iter(node)), "knot", position, child, child_kind)
    elif not is_java(node):
        _python_children(node).append(child)
    elif not (is_java(child) or isinstance(child, (str, jpype.JProxy))) or kind in ("ints", "large", "inner"):
        return
    elif kind in KEYED_KINDS:
        key, fitting = child, FITTING_KEYS.get(kind, ["late key", *KEY_KINDS])
        if child_kind not in fitting:
            key = MAKERS[fitting[0]]()
            key.value = child
        table = node.value if kind == "hook's table" else node
        table.put(key, child) if isinstance(table, J("java.util.Map")) else table.add(key)
    elif kind in ("array", "slice"):
        # JPype refuses to put an array into itself.
        J("java.lang.reflect.Array").set(node, position, child)
    elif kind.endswith("Map"):
        node.put(str(position), child)
    elif kind.endswith("List") or kind in ("subclass", "record", "cast"):
        (node.parts() if kind == "record" else node).add(child)
    elif kind == "knot":
        node.neighbours = child
    else:
        parts = {"optional": lambda: node.get(), "immutable": lambda: node["0"]}
        holder = (
            node.value
            if kind in ("replaced", "reduced", "dependent key", "ripple")
            else parts.get(kind, lambda: node)()
        )
        setattr(holder, ("value", "other")[position % 2], child)


def _python_children(node):
    if isinstance(node, jpype.JProxy):
        return jpype.JProxy.unwrap(node).children
    if isinstance(node, (tuple, set)):
        return _python_children(next(iter(node)))
    return node() if isinstance(node, types.FunctionType) else getattr(node, "children", node)


def _children(obj):
    if isinstance(obj, dict):
        return [item for pair in obj.items() for item in pair]
    if isinstance(obj, (tuple, set)):
        return [*obj, *(item in obj for item in obj if isinstance(obj, set))]
    if not is_java(obj):
        return _python_children(obj)
    if isinstance(obj, (jpype.JInt[:], jpype.JLong[:])):
        return [bytes(memoryview(obj)).hex()]
    if isinstance(obj, jpype.JArray):
        whole = J("java.lang.reflect.Array")
        return [whole.get(obj, index) for index in range(whole.getLength(obj))]
    if isinstance(obj, J("java.util.Map")):
        return [item for key in obj.keySet() for item in (key, obj.get(key))]
    if isinstance(obj, J("java.util.Set")):
        return [item for key in obj for item in (key, obj.contains(key))]
    if isinstance(obj, J("java.util.List")):
        return list(obj)
    accessors = (
        getattr(obj, name, None) for name in ("value", "other", "neighbours", "name", "parts", "get")
    )
    return [each() if isinstance(each, types.FunctionType) else each for each in accessors]


def shape(root):
    """Equal for two graphs exactly if they have the same values and the same sharing."""
    python_numbers, java_numbers = {}, J("java.util.IdentityHashMap")()
    found, rows = [], []

    def describe(obj):
        if obj is None or isinstance(obj, (str, int, jpype.JString)):
            return obj if obj is None else int(obj) if isinstance(obj, int) else str(obj)
        # Both tables keep the first number that an object gets.
        known = java_numbers.putIfAbsent(obj, len(found)) if is_java(obj) else python_numbers.get(id(obj))
        if known is None:
            python_numbers[id(obj)] = known = len(found)
            found.append(obj)
        # A cast shows in the wrapper's class, and a slice in its length.
        return int(known), type(obj).__name__, len(obj) if isinstance(obj, jpype.JArray) else None

    describe(root)
    for obj in found:
        rows.append([describe(child) for child in _children(obj)])
    return rows
