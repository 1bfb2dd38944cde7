"""Random graphs over both heaps, and a comparison of values and of identity structure."""

import types

import jpype
from hypothesis import strategies as st
from support import J


class Instance:
    def __init__(self):
        self.children = []


def _closure():
    children = []
    return lambda: children


def _listener():
    return jpype.JProxy("zoo.Plain$Listener", inst=Instance())


def _java(name, *arguments):
    return lambda: J(name)(*arguments)


PYTHON_KINDS = {"list": list, "dict": dict, "instance": Instance}
FUNCTION_KINDS = {"closure": _closure}
SERIALIZABLE_KINDS = {
    **{name: _java(f"java.util.{name}") for name in ("ArrayList", "LinkedList", "HashMap", "TreeMap")},
    "array": lambda: jpype.JObject[:](3),
    "ints": lambda: jpype.JInt[:]([1, 2]),
    "serial": _java("zoo.Hooked$Box", None),
    "hooks": _java("zoo.Hooked$Manual", None),
    "external": _java("zoo.Hooked$External", None),
}
JAVA_KINDS = {
    "plain": _java("zoo.Plain$Box", None),
    "subclass": _java("zoo.Plain$Bag"),
    "knots": _java("java.util.LinkedHashSet"),
    "large": lambda: jpype.JLong[:](10_000),
    "callback": _listener,
    # These are made with a mutable part, which then takes their children.
    "record": lambda: J("zoo.Plain$Doubled")(1, J("java.util.ArrayList")()),
    "optional": lambda: J("java.util.Optional").of(J("zoo.Plain$Box")(None)),
    "immutable": lambda: J("java.util.Map").of("0", J("zoo.Plain$Box")(None)),
    "replaced": lambda: J("zoo.Hooked$Proxied")(J("zoo.Plain$Box")(None)),
    "inner": lambda: J("zoo.Plain$Tally")().anonymous(2),
}
CLAIMS = {"functions": FUNCTION_KINDS, "java-serializable": SERIALIZABLE_KINDS, "java": JAVA_KINDS}
MAKERS = {**PYTHON_KINDS, **FUNCTION_KINDS, **SERIALIZABLE_KINDS, **JAVA_KINDS}


def recipes(carries=tuple(CLAIMS)):
    """Each node is (kind, children), where a child is another node's position or a text."""
    kinds = [*PYTHON_KINDS, *(kind for claim in sorted(carries) for kind in CLAIMS[claim])]
    child = st.integers(0, 11) | st.integers(0, 11) | st.text("ab€", max_size=2)
    return st.lists(st.tuples(st.sampled_from(kinds), st.lists(child, max_size=3)), min_size=2, max_size=12)


def build(recipe):
    nodes = [MAKERS[kind]() for kind, _ in recipe]
    for node, (kind, children) in zip(nodes, recipe):
        for position, child in enumerate(children):
            _attach(node, kind, position, child if isinstance(child, str) else nodes[child % len(nodes)])
    return nodes


def is_java(obj):
    return isinstance(obj, jpype.JObject)


def _attach(node, kind, position, child):
    if not is_java(node):
        if kind == "dict":
            node[position] = child
        else:
            _python_children(node).append(child)
    elif not (is_java(child) or isinstance(child, (str, jpype.JProxy))) or kind in ("ints", "large", "inner"):
        return
    elif kind == "knots":
        knot = J("zoo.Plain$Knot")(str(position))
        knot.neighbours = child
        node.add(knot)
    elif kind == "array":
        # JPype refuses to put an array into itself.
        J("java.lang.reflect.Array").set(node, position, child)
    elif kind.endswith("Map"):
        node.put(str(position), child)
    elif kind.endswith("List") or kind in ("subclass", "record"):
        (node.parts() if kind == "record" else node).add(child)
    else:
        parts = {
            "optional": lambda: node.get(),
            "immutable": lambda: node["0"],
            "replaced": lambda: node.value,
        }
        setattr(parts.get(kind, lambda: node)(), ("value", "other")[position % 2], child)


def _python_children(node):
    if isinstance(node, jpype.JProxy):
        return jpype.JProxy.unwrap(node).children
    return node() if isinstance(node, types.FunctionType) else getattr(node, "children", node)


def _children(obj):
    if not is_java(obj):
        return (
            [item for pair in obj.items() for item in pair]
            if isinstance(obj, dict)
            else _python_children(obj)
        )
    if isinstance(obj, (jpype.JInt[:], jpype.JLong[:])):
        return [len(obj), int(obj[0]), int(obj[-1])]
    if isinstance(obj, J("java.util.Map")):
        return [item for key in obj.keySet() for item in (key, obj.get(key))]
    if isinstance(obj, J("java.util.Set")):
        return [item for knot in obj for item in (knot, obj.contains(knot))]
    if isinstance(obj, (J("java.util.List"), jpype.JArray)):
        return list(obj)
    accessors = (
        getattr(obj, name, None) for name in ("value", "other", "neighbours", "name", "parts", "get")
    )
    return [each() if isinstance(each, types.FunctionType) else each for each in accessors]


def shape(root):
    """Equal for two graphs exactly if they have the same values and the same sharing."""
    python_numbers, java_numbers = {}, J("java.util.IdentityHashMap")()
    found, rows = [], []

    def number(obj):
        if obj is None or isinstance(obj, (str, int, jpype.JString)):
            return repr(str(obj)) if isinstance(obj, (str, jpype.JString)) else repr(int(obj or 0))
        # Both tables keep the first number that an object gets.
        known = java_numbers.putIfAbsent(obj, len(found)) if is_java(obj) else python_numbers.get(id(obj))
        if known is None:
            python_numbers[id(obj)] = known = len(found)
            found.append(obj)
        return int(known)

    number(root)
    for obj in found:
        rows.append((type(obj).__name__, [number(child) for child in _children(obj)]))
    return rows
