"""Runs as the writer or as a loader of the cases in javasrc/fixed, and prints what it finds as JSON."""

import importlib
import json
import multiprocessing
import pickle
import sys
from pathlib import Path

from support import J, same, start_jvm

import cloudpickle_jx as jx

KEPT = [
    "BehindHolder",
    "Doubles",
    "Eager",
    "Elements",
    "EnumWithState",
    "InsideConstants",
    "Interned",
    "JdkValues",
    "Lazy",
    "LazyWithThread",
    "Markers",
    "Numbered",
    "OfAnotherClass",
    "ReplacedRules",
    "Resolving",
]
CARRIED = [
    "Counters",
    "Dice",
    "Ids",
    "Memo",
    "OtherEnumConstant",
    "SeenByHooks",
    "Settings",
    "Spawned",
    "Utilities",
]
CASES = [*(f"Kept${name}" for name in KEPT), *(f"Carried${name}" for name in CARRIED)]

USES_JAVA = """
import jpype, support
jpype.isJVMStarted() or support.start_jvm()
support.J("fixed.Odd$Imported").level
def work(): pass
"""


def odd(name):
    return J(f"fixed.Odd${name}")


def save(name, obj):
    Path(f"{name}.pkl").write_bytes(jx.dumps(obj))


def load(name):
    return pickle.loads(Path(f"{name}.pkl").read_bytes())


def answers():
    found = {}
    for case in CASES:
        try:
            found[case] = str(load(case).answer())
        except Exception as error:
            found[case] = repr(error)
    return found


def write():
    start_jvm()
    found = {}
    for case in CASES:
        original = J(f"fixed.{case}")()
        save(case, original)
        found[case] = str(original.answer())
    for level in (5, 6):
        odd("Gate").NORTH.visits = level
        for name in ("InUse", "Unused", "Imported", "Alone"):
            odd(name).level = level
        save(f"levels{level}", [odd("InUse")(), odd("Unused")(), odd("Gate").NORTH])
    odd("Lender").COUNT.set(9)
    save("borrower", odd("Borrower")())
    save("alone", odd("Alone"))
    Path("uses_java.py").write_text(USES_JAVA)
    sys.path.insert(0, str(Path.cwd()))
    save("imported", [importlib.import_module("uses_java").work, odd("Imported")()])
    cards = [odd("Shuffled$Card")(name) for name in ("ace", "king", "queen")]
    odd("Shuffled").DECK.addAll(cards)
    save("shuffled", [*cards, odd("Shuffled").STARTED])
    jx.copy_by_fields(odd("Forgetful"))
    save("forgetful", odd("Forgetful")())
    return {"answers": found, "started": str(odd("Shuffled").STARTED)}


def levels_after_loads():
    """The level of a class that was in use, and of others, after each of two loads."""
    odd("InUse").level = 1
    seen = []
    for name in ("levels5", "levels6"):
        load(name)
        seen.append([int(odd("InUse").level), int(odd("Unused").level), int(odd("Gate").NORTH.visits)])
    return seen


def started_by_load():
    return {"answers": answers(), "levels": levels_after_loads(), "notes": str(load("forgetful").notes)}


def own_jvm():
    start_jvm()
    sys.path.insert(0, str(Path.cwd()))
    found = {"answers": answers(), "levels": levels_after_loads()}
    odd("Lender").COUNT.set(1)
    load("borrower")
    found["lent"] = int(odd("Lender").COUNT.get())
    found["alone"] = int(load("alone").level)
    found["imported"] = int(load("imported")[1].level)
    deck = odd("Shuffled").DECK
    deck.addAll([odd("Shuffled$Card")(name) for name in ("king", "ace")])
    ace, king, queen, started = load("shuffled")
    found["cards"] = [same(ace, deck[1]), same(king, deck[0]), str(queen.name()), deck.size()]
    found["started"] = str(started)
    return found


def started_by_import():
    sys.path.insert(0, str(Path.cwd()))
    return {"imported": int(load("imported")[1].level)}


def levels_in_worker():
    start_jvm()
    return levels_after_loads()


def worker():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return {"levels": pool.apply(levels_in_worker)}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]]()))
