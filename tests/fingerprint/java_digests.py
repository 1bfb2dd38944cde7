"""Usage: java_digests.py COUNT. Prints fingerprints of Java objects, after using up that many identity hashes."""

import json
import sys

import jpype
from support import J, start_jvm

import cloudpickle_jx as jx


def objects():
    days = list(J("java.time.DayOfWeek").values())
    builders = J("java.util.HashMap")(int(sys.argv[1]))
    for word in "abcdefgh":
        builders.put(J("java.lang.StringBuilder")(word), word)
    callbacks = J("java.util.ArrayList")()
    callbacks.add(jpype.JObject(lambda: callbacks.size(), J("java.util.function.Supplier")))
    return {
        "keys that hash by identity": builders,
        "a Java set of enums": J("java.util.HashSet")(J("java.util.Arrays").asList(days)),
        "a Python set of Java objects": {*days, *builders.keySet()},
        "a cycle through a callback": callbacks,
        "a simulator": J("orchard.Orchard")(2),
        "handles": (
            J("orchard.Orchard"),
            J("java.lang.Math").abs,
            builders.size,
            jpype.JPackage("java.util"),
        ),
    }


if __name__ == "__main__":
    start_jvm()
    for _ in range(int(sys.argv[1])):
        J("java.lang.Object")().hashCode()
    print(json.dumps({name: jx.fingerprint(obj) for name, obj in objects().items()}))
