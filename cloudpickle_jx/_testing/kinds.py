"""The kinds of object in a generated graph, each as the code that makes one and the code that adds to it."""

from __future__ import annotations

from typing import NamedTuple


class Kind(NamedTuple):
    """The code has fields for `str.format`. `{name}` is a text that no other object of the graph has."""

    make: str
    #: Makes `{node}` hold `{child}`, in `{slot}` 0, 1 or 2, or under `{key}`. Empty if it can hold nothing.
    add: str = ""
    #: What a backend must claim to carry it, beyond plain pickle. Several claims have spaces between.
    claim: str = ""
    #: Whether its hash stays the same whatever it comes to hold.
    is_key: bool = False
    #: For a view: the kind of object that is its `{base}`. Children are added to that.
    base: str = ""
    #: For a table: the kinds of key that it takes, if not all. Other children go in behind the first.
    keys: tuple[str, ...] = ()

    @property
    def is_java(self) -> bool:
        return self.claim.startswith("java")


_CHILDREN = "{node}.children.append({child})"
_ADD = "{node}.add({child})"
_PUT = "{node}.put('{slot}', {child})"
_PUT_KEY = "{node}.put({key}, {child})"
_ADD_KEY = "{node}.add({key})"
_SET = "{node}.set({child})"
_SERIALIZABLE = "java-serializable"
_SUPPLIER = "'java.util.function.Supplier'"


def _new(name: str, *arguments: str) -> str:
    return f"JClass('java.util.{name}')({', '.join(arguments)})"


_REFERENCE = _new("concurrent.atomic.AtomicReference")

#: Hypothesis shrinks towards the first.
KINDS = {
    "list": Kind("[]", "{node}.append({child})"),
    "dict": Kind("{{}}", "{node}[{slot}] = {child}"),
    "instance": Kind("Holder()", _CHILDREN, is_key=True),
    "tuple": Kind("([], {name})", "{node}[0].append({child})"),
    "keyed dict": Kind("{{}}", "{node}[{key}] = {child}", keys=("instance", "frozenset")),
    # Python's own deepcopy makes two of a set that is in a cycle, so these lead nowhere.
    "set": Kind("{{Holder(), Holder({name}), 1.5}}"),
    "frozenset": Kind("frozenset([{name}, 1])", is_key=True),
    "bytearray": Kind("bytearray(b'ab')"),
    # deepcopy shares functions with the original, so one that held other nodes would lead back to it.
    "lambda": Kind("(lambda held: lambda: held)([{name}])", claim="functions"),
    "partial": Kind("partial(lambda held: len(held), [])", "{node}.args[0].append({child})", "functions"),
    "ArrayList": Kind(_new("ArrayList"), _ADD, _SERIALIZABLE),
    "LinkedList": Kind(_new("LinkedList"), _ADD, _SERIALIZABLE),
    "HashMap": Kind(_new("HashMap"), _PUT, _SERIALIZABLE),
    "TreeMap": Kind(_new("TreeMap"), _PUT, _SERIALIZABLE),
    "AtomicReference": Kind(_REFERENCE, _SET, _SERIALIZABLE, is_key=True),
    # JPype refuses to put an array into itself.
    "array": Kind(
        "JObject[:](3)", "JClass('java.lang.reflect.Array').set({node}, {slot}, {child})", _SERIALIZABLE
    ),
    "ints": Kind("JInt[:]([1, 0, 2])", claim=_SERIALIZABLE, is_key=True),
    "BigInteger": Kind("JClass('java.math.BigInteger')({name}, 36)", claim=_SERIALIZABLE, is_key=True),
    "enum": Kind("JClass('java.time.DayOfWeek').MONDAY", claim=_SERIALIZABLE, is_key=True),
    "SplittableRandom": Kind(_new("SplittableRandom", "1"), claim="java", is_key=True),
    "large array": Kind("JLong[:](range(10_000))", claim="java"),
    "Optional": Kind(
        f"JClass('java.util.Optional').of({_REFERENCE})", "{node}.get().set({child})", "java", True
    ),
    "Map.of": Kind(
        f"JClass('java.util.Map').of('0', {_REFERENCE})", "{node}['0'].set({child})", "java", True
    ),
    "entry": Kind(
        _new("AbstractMap$SimpleEntry", "{name}", _REFERENCE), "{node}.getValue().set({child})", "java", True
    ),
    "callback": Kind(
        f"JProxy({_SUPPLIER}, inst=Holder())", "JProxy.unwrap({node}).children.append({child})", "java"
    ),
    "key with Python's hash": Kind(
        f"JProxy({_SUPPLIER}, inst=Named({{name}}))",
        "JProxy.unwrap({node}).children.append({child})",
        "java",
        True,
    ),
    "lambda in Java": Kind(f"JClass({_SUPPLIER}) @ (lambda: {{name}})", claim="java functions"),
    "Java lambda": Kind(
        "JClass('java.util.function.Predicate').isEqual({base})", claim="java", base="AtomicReference"
    ),
    **{name: Kind(_new(name), _ADD_KEY, "java") for name in ("HashSet", "LinkedHashSet")},
    **{
        name: Kind(_new(name), "{node}.put({key}, {name})", "java")
        for name in ("Hashtable", "concurrent.ConcurrentHashMap")
    },
    **{name: Kind(_new(name), _PUT_KEY, "java") for name in ("LinkedHashMap", "IdentityHashMap")},
    "cast": Kind("JClass('java.util.List') @ {base}", claim="java", base="ArrayList"),
    "slice": Kind("{base}[1:3]", claim="java", base="array"),
    "keySet": Kind("{base}.keySet()", claim="java", base="LinkedHashMap"),
    "values": Kind("{base}.values()", claim="java", base="HashMap"),
    "headMap": Kind("{base}.headMap('2')", claim="java", base="TreeMap"),
    "unmodifiableList": Kind(
        "JClass('java.util.Collections').unmodifiableList({base})", claim="java", base="LinkedList"
    ),
    "subList": Kind("JClass('java.util.Arrays').asList({base}).subList(1, 3)", claim="java", base="array"),
}
