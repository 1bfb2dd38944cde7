"""`cloudpickle_jx.testing.graphs` with the test classes mixed in: hooks, reducers and keys that hash late."""

import copyreg

from jpype import JObject
from support import J, round_trip, same

from cloudpickle_jx._testing.graphs import graphs_of
from cloudpickle_jx._testing.kinds import KINDS, Kind


def rewire(box):
    return J("zoo.Keys$Wire")(box)


def wire():
    copyreg.pickle(J("zoo.Keys$Wire"), lambda wire: (rewire, (wire.value,)))
    return rewire(J("zoo.Plain$Box")(None))


def ripple(name):
    """A table that is checked before the set that its key hashes on, and so needs a second round of repairs."""
    key, neighbour, holder = (
        J("zoo.Keys$Dependent")(name),
        J("zoo.Keys$Late")(name * 2),
        J("zoo.Plain$Box")(None),
    )
    key.value.value, neighbour.value = key, J("java.util.HashSet")([key])
    key.other.add(neighbour)
    holder.value, holder.other = J("zoo.Plain$Box")(None), key.value
    return holder


def fields_of(holder):
    return f"setattr({holder}, ('value', 'other')[{{slot}} % 2], {{child}})"


def new(name, arguments=""):
    return f"JClass('zoo.{name}')({arguments})"


def as_loaded(make):
    """For a class whose reading hook leaves a mark in a field."""
    return f"round_trip({make})"


FIELDS, INNER_FIELDS = fields_of("{node}"), fields_of("{node}.value")
BOX = new("Plain$Box", "None")
KEYS = ("late key", "knot", "named key", "dependent key", "key with Python's hash")

ZOO = {
    **KINDS,
    "serial": Kind(new("Hooked$Box", "None"), FIELDS, "java-serializable"),
    # Its hook leaves another mark if its value is of its own class.
    "hooks": Kind(
        as_loaded(new("Hooked$Manual", new("Hooked$Box", "None"))),
        "setattr({node} if {slot} else {node}.value, 'other', {child})",
        "java-serializable",
    ),
    "external": Kind(as_loaded(new("Hooked$External", "None")), FIELDS, "java-serializable"),
    "plain": Kind(BOX, FIELDS, "java", is_key=True),
    "knot": Kind(new("Plain$Knot", "{name}"), "{node}.neighbours = {child}", "java", is_key=True),
    "late key": Kind(new("Keys$Late", "{name}"), FIELDS, "java", is_key=True),
    "named key": Kind(new("Keys$Named", "{name}"), FIELDS, "java", is_key=True),
    "dependent key": Kind(new("Keys$Dependent", "{name}"), INNER_FIELDS, "java", is_key=True),
    "sorted": Kind(
        "JClass('java.util.concurrent.ConcurrentSkipListSet')()", "{node}.add({key})", "java", keys=KEYS[:1]
    ),
    "own table": Kind(new("Plain$Buckets"), "{node}.add({key})", "java", keys=KEYS),
    "own table by identity": Kind(new("Keys$Ordered"), "{node}.add({key})", "java", keys=("plain", *KEYS)),
    "hook's table": Kind(new("Keys$Rehashing"), "{node}.value.add({key})", "java", keys=("named key",)),
    "ripple": Kind("ripple({name})", INNER_FIELDS, "java", is_key=True),
    "searcher": Kind(new("Keys$Searcher"), FIELDS, "java", is_key=True),
    "subclass": Kind(new("Plain$Bag"), "{node}.add({child})", "java"),
    "record": Kind(
        new("Plain$Doubled", "1, JClass('java.util.ArrayList')()"), "{node}.parts().add({child})", "java"
    ),
    "replaced": Kind(as_loaded(new("Hooked$Proxied", BOX)), INNER_FIELDS, "java"),
    "reduced": Kind("wire()", INNER_FIELDS, "java"),
    "inner": Kind(new("Plain$Tally") + ".anonymous(2)", claim="java"),
}
#: Python's own deepcopy shares a function, and makes two of a set that is in a cycle.
ONLY_FOR_STREAMS = {
    "closure": Kind("(lambda held: lambda: held)([])", "{node}().append({child})", "functions"),
    "set in a cycle": Kind("{{Holder()}}", "next(iter({node})).children.append({child})"),
    "set of a knot": Kind("{{{base}}}", claim="java", base="knot"),
}


def graphs(carries=None, *, for_deepcopy=False):
    kinds = ZOO if for_deepcopy else {**ZOO, **ONLY_FOR_STREAMS}
    return graphs_of(
        kinds, carries=carries, max_nodes=30, names={"ripple": ripple, "wire": wire, "round_trip": round_trip}
    )


def shares_java_objects(graph, copy):
    pairs = zip(graph, copy)
    immutable = (J("java.lang.Enum"), J("java.math.BigInteger"))
    return any(
        isinstance(old, JObject) and not isinstance(old, immutable) and same(old, new) for old, new in pairs
    )
