"""Takes a Java object apart for a comparison: an application's by its fields, the JDK's by what it shows."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import jpype
from jpype import JClass

from cloudpickle_jx._core.tracing import spelling
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.internals import slice_of
from cloudpickle_jx._jvm.objects import callbacks
from cloudpickle_jx._testing.outline import NO_VALUE, Entry, Node, Text, finds, numbers_in
from cloudpickle_jx._testing.python_nodes import digest_of

_PRIMITIVES = (jpype.JBoolean, jpype.JChar, jpype.JByte, jpype.JShort, jpype.JInt, jpype.JLong)
_FLOATS = (jpype.JFloat, jpype.JDouble)
_BOXES = {
    f"java.lang.{name}"
    for name in ["Boolean", "Character", "Byte", "Short", "Integer", "Long", "Float", "Double"]
}
_FINAL, _ABSTRACT = 0x10, 0x400


class JavaHeld(NamedTuple):
    """An object that is reached in Java's heap, where it has no cast and is no slice."""

    obj: Any


class _Field(NamedTuple):
    step: str
    reader: Any
    is_jdk: bool
    is_final: bool


def _is_a(obj: Any, *names: str) -> bool:
    return isinstance(obj, tuple(JClass(f"java.{name}") for name in names))


def _class_of(obj: Any) -> Any:
    return jpype.JObject(obj, jpype.JObject).getClass()


def java_text(obj: Any) -> str | None:
    """The text of one of JPype's objects that has no parts, and None for any other."""
    if isinstance(obj, _PRIMITIVES + _FLOATS):
        return f"{type(obj).__name__}({obj})"
    if not isinstance(obj, jpype.JObject):
        return None
    if JClass("java.util.Objects").isNull(obj):
        return f"null as {type(obj).__name__}"
    if isinstance(obj, jpype.JString):
        return f"String({str(obj)!r})"
    if type(obj).__name__ in _BOXES:
        return f"{type(obj).__name__.rpartition('.')[2]}({obj.toString()})"
    if _is_a(obj, "lang.Enum"):
        return f"{obj.getDeclaringClass().getName()}.{obj.name()}"
    return str(obj.toString()) if _is_a(obj, "lang.Class") else None


def wrapper_node(obj: Any) -> Node | None:
    """What Python sees of a Java object, which may be a cast or a slice of it, or of a proxy for Java."""
    if isinstance(obj, jpype.JProxy) and callbacks.is_made_by_jproxy(type(obj)):
        _, interfaces, methods, target, _ = callbacks.parts_of(obj)
        names = ", ".join(each.__name__ for each in interfaces)
        return Node(f"JProxy of {names}", {".<methods>": methods, "": target})
    if not isinstance(obj, jpype.JObject):
        return None
    part = slice_of(obj) if isinstance(obj, jpype.JArray) else None
    # Java hands it back as its own class, and whole.
    whole = JClass("java.util.Objects").requireNonNull(obj)
    return Node(f"{_name(type(obj).class_)} {part or ''}".strip(), {"": _held(whole)}, has_identity=False)


def _held(obj: Any) -> Any:
    """JPype gives the Python object for a callback, and None for null."""
    return JavaHeld(obj) if isinstance(obj, jpype.JObject) else obj


def _name(cls: Any) -> str:
    """A lambda's class and a proxy's have another name in every JVM."""
    if cls.isSynthetic() or JClass("java.lang.reflect.Proxy").isProxyClass(cls):
        return " & ".join(str(each.getName()) for each in cls.getInterfaces()) + " (generated)"
    return str(cls.getTypeName())


def java_node(obj: Any) -> Node:
    cls = _class_of(obj)
    node = Node(_name(cls))
    if cls.isArray():
        if cls.getComponentType().isPrimitive():
            node.numbers = numbers_in(obj)
        else:
            node.items = [_held(each) for each in obj]
        return node
    try:
        fields = _add_contents(node, obj, _fields_of(cls))
    except jpype.JException as error:
        # Such as a subList whose list has changed since.
        return Node(f"{node.kind} that throws {type(error).__name__}")
    for field in fields:
        node.parts[field.step] = _value_of(field, obj)
    return node


def _add_contents(node: Node, obj: Any, fields: list[_Field]) -> list[_Field]:
    """Adds what the object's public methods show, and returns the fields that are left to compare.

    The JDK's own fields hold capacities and caches, which differ between objects that behave alike.
    """
    own = [field for field in fields if not field.is_jdk]
    if _is_a(obj, "util.Map", "util.Set"):
        _add_entries(node, obj)
        if _has_own_storage(obj):
            # The keys' hashes lay that out, and identity hashes differ between any two objects.
            return [field for field in own if not field.reader.isTransient() and not _holds_many(field, obj)]
        return own + _backing(obj, fields)
    is_of_jdk = len(own) < len(fields)
    if is_of_jdk and _is_a(obj, "util.Collection"):
        node.items = [_held(each) for each in obj.toArray()]
        return own + _backing(obj, fields)
    if is_of_jdk and _is_a(obj, "util.Map$Entry"):
        node.parts = {".key": _held(obj.getKey()), ".value": _held(obj.getValue())}
    elif _is_a(obj, "lang.ref.Reference"):
        node.parts = {".referent": _held(obj.get())}
    elif _is_a(obj, "lang.Throwable"):
        node.parts = {".message": _held(obj.getMessage()), ".cause": _held(obj.getCause())}
    elif own or _is_holder(node.kind, fields):
        return fields
    elif is_of_jdk:
        node.parts = {"": digest_of(obj)}
    return own


def _has_own_storage(table: Any) -> bool:
    """Whether it is an application's table that extends none of the JDK's concrete ones."""
    cls = _class_of(table)
    while not helper().Jdk.owns(cls):
        cls = cls.getSuperclass()
    return bool(cls.getModifiers() & _ABSTRACT) or cls.getSuperclass() is None


def _holds_many(field: _Field, obj: Any) -> bool:
    value = field.reader.boxed(obj)
    return isinstance(value, jpype.JArray) or _is_a(value, "util.Map", "util.Collection")


def _is_holder(kind: str, fields: list[_Field]) -> bool:
    """Whether it is a class of the JDK's that holds the program's objects, as Optional does."""
    holds_objects = any("java.lang.Object" in str(field.reader.typeName) for field in fields)
    return kind.endswith("(generated)") or holds_objects and kind.startswith("java.util.")


def _add_entries(node: Node, table: Any) -> None:
    node.is_ordered = _is_a(
        table, "util.LinkedHashMap", "util.LinkedHashSet", "util.SortedMap", "util.SortedSet"
    )
    if _is_a(table, "util.SortedMap", "util.SortedSet"):
        node.parts[".comparator"] = _held(table.comparator())
    if _is_a(table, "util.Set"):
        node.entries = [Entry(_held(each), NO_VALUE, finds(table, each)) for each in table.iterator()]
        return
    keys = table.keySet()
    for entry in table.entrySet().iterator():
        key = entry.getKey()
        node.entries.append(Entry(_held(key), _held(entry.getValue()), finds(keys, key)))


def _backing(collection: Any, fields: list[_Field]) -> list[_Field]:
    """The fields by which a collection of the JDK's is a view of another, or has a comparator."""

    def is_backing(value: Any) -> bool:
        is_array_behind_list = isinstance(value, jpype.JArray) and _is_a(collection, "util.List")
        return is_array_behind_list or _is_a(value, "util.Map", "util.Collection", "util.Comparator")

    final = [field for field in fields if field.is_jdk and field.is_final]
    return [field for field in final if is_backing(field.reader.boxed(collection))]


@functools.cache
def _fields_of(cls: Any) -> list[_Field]:
    java = helper()
    fields: dict[str, _Field] = {}
    for reader in java.InstanceField.allOf(cls):
        owner = reader.declarer()
        step = spelling.attribute(reader.name)
        if step in fields:  # A subclass's field hides it.
            step = f".<{owner.getSimpleName()}>{step}"
        is_final = bool(reader.field.getModifiers() & _FINAL)
        fields[step] = _Field(step, reader, bool(java.Jdk.owns(owner)), is_final)
    return list(fields.values())


def _value_of(field: _Field, obj: Any) -> Any:
    value = field.reader.boxed(obj)
    return Text(str(value.toString())) if field.reader.width else _held(value)
