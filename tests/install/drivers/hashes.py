"""Prints joblib's hash and Dask's token of each value. The argument shifts the JVM's identity hashes."""

import json
import sys

import joblib
import jpype
import numpy as np
from dask.tokenize import tokenize
from holders import Holder, Settings
from support import J, start_jvm

import cloudpickle_jx

cloudpickle_jx.install()
shift = int(sys.argv[1])
start_jvm(f"-Xmx{200 + shift}m")
for _ in range(shift):
    J("java.lang.Object")().hashCode()

Box, Big, Integer = J("zoo.Plain$Box"), J("java.math.BigInteger"), J("java.lang.Integer")


def keyed_by_identity(last):
    return J("java.util.HashSet")([Box(text) for text in f"abcdefg{last}"])


def filled(capacity):
    items = J("java.util.HashMap")(capacity)
    items.putAll({"a": "b", "c": "d"})
    return items


def large(last):
    array = jpype.JDouble[:](100_000)
    array[-1] = last
    return array


def objects(value):
    return np.array([value, None], dtype=object)


shared = Box("a")
threes = [3, 3.0, Integer(3), J("java.lang.Long")(3), jpype.JInt(3), jpype.JDouble(3), Big("3"), Big("5")]
values = [
    *threes,
    *(wrap(three) for three in threes for wrap in (lambda it: {"n": [it]}, Settings, Holder, objects)),
    *(
        "a",
        jpype.JString("a"),
        jpype.JChar("a"),
        {Big("3"), Big("4")},
        {Big("3"): 1, "a": 2},
        {Big("5"): 1, "a": 2},
    ),
    *(np.array([each], dtype=object) for each in ("a", jpype.JChar("a"), J("java.lang.Character")("a"))),
    *(np.array(each, dtype=object) for each in threes[:4]),
    *(Box, Big, Big("3").pow, Big("5").pow, Big("3").add),
    *(Holder([Box(shared), Box(shared)]), Holder([Box(Box("a")), Box(Box("a"))])),
    *(keyed_by_identity("h"), keyed_by_identity("i"), filled(4 + shift), large(1), large(2)),
    *(Box(jpype.JProxy("java.lang.Runnable", inst=Holder(n))) for n in (1, 2)),
]
print(json.dumps([[joblib.hash(value), tokenize(value, ensure_deterministic=True)] for value in values]))
