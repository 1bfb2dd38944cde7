"""Runs as the writer or as a loader of the cases in javasrc/fixed, and prints what it finds as JSON."""

import importlib
import json
import pickle
import sys
import warnings
from pathlib import Path

import jpype
from support import J, same, start_jvm

import cloudpickle_jx as jx

KEPT = [
    "BareLiterals",
    "BehindHolder",
    "Doubles",
    "Eager",
    "Elements",
    "EnumWithState",
    "InsideConstants",
    "Interned",
    "JdkValues",
    "Lazy",
    "Markers",
    "OfAnotherClass",
    "Pooled",
    "ReplacedRules",
    "Resolving",
    "WithClassValue",
]
CARRIED = ["Counters", "Dice", "Ids", "Memo", "SeenByHooks"]
CASES = [*(f"Kept${name}" for name in KEPT), *(f"Carried${name}" for name in CARRIED)]

USES_JAVA = """
import jpype, support
jpype.isJVMStarted() or support.start_jvm()
support.J("fixed.Lexicon")
def work(): pass

class Fragile:
    fails = False
    def __init__(self): self.part = 1
    def __setstate__(self, state): assert not self.fails
    def getAsInt(self): return 3
"""


def odd(name):
    return J(f"fixed.Odd${name}")


def sole(name):
    return J(f"fixed.Sole${name}")


def save(name, obj, pickler=jx):
    Path(f"{name}.pkl").write_bytes(pickler.dumps(obj))


def load(name):
    return pickle.loads(Path(f"{name}.pkl").read_bytes())


def told(action, *arguments):
    """The result, and the field that each warning starts with."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = action(*arguments)
    assert all(each.category is jx.StaticStateWarning and each.filename == __file__ for each in caught)
    return result, [str(each.message).split()[0].removeprefix("fixed.") for each in caught]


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
    jx.install()
    found = {}
    for case in CASES:
        original = J(f"fixed.{case}")()
        save(case, original)
        found[case] = str(original.answer())

    Path("uses_java.py").write_text(USES_JAVA)
    module = importlib.import_module("uses_java")
    lexicon = J("fixed.Lexicon").INSTANCE
    lexicon.add("a"), lexicon.add("b")
    save("lexicon", [module.work, lexicon])
    model, tree = sole("Model").get(), sole("Tree").TRUNK
    for number in (1, 2):
        model.weight = number
        tree.grow()
        save(f"singletons{number}", [model, tree])
    model.referee = jpype.JProxy("java.util.function.IntSupplier", inst=module.Fragile())
    save("refereed_jx", [model, module.Fragile()])
    save("refereed_pickle", [model, module.Fragile()], pickle)

    rules = sole("Rules")
    rules.gravity, rules.unread, rules.title = 3, 1, "other"
    rules.setHard(True)
    save("player", sole("Player")())
    save("listed", [sole("Listed")() for _ in range(3)])
    with open("log.pkl", "wb") as file:
        pickler = pickle.Pickler(file)
        for _ in range(3):
            pickler.dump(J("fixed.Carried$Ids")())
    found["log"] = str(J("fixed.Carried$Ids")().answer())
    save("teller", sole("Teller")())
    save("cell", sole("Cell").at(1, 2))
    save("zones", [sole("Zone").another(), sole("Zone").UTC])
    cards = [odd("Shuffled$Card")(name) for name in ("ace", "king", "queen")]
    odd("Shuffled").DECK.addAll(cards)
    save("shuffled", [*cards, odd("Shuffled").STARTED])
    jx.copy_by_fields(odd("Forgetful"))
    save("forgetful", odd("Forgetful")())
    return {"answers": found, "started": str(odd("Shuffled").STARTED)}


def common():
    """What every loader does, however its JVM came to run."""
    found = {"lexicon": load("lexicon")[1], "answers": answers()}
    lexicon = found["lexicon"]
    found["lexicon"] = [same(lexicon, lexicon.INSTANCE), len(lexicon.positions), lexicon.lock is not None]
    with open("log.pkl", "rb") as file:
        unpickler = pickle.Unpickler(file)
        last = [unpickler.load() for _ in range(3)][-1]
    found["answers"]["log"] = str(type(last)().answer())
    found["singletons"] = []
    for name in ("singletons1", "singletons1", "singletons2", "singletons2"):
        (model, tree), fields = told(load, name)
        are_own = [same(model, sole("Model").get()), same(tree, tree.TRUNK)]
        found["singletons"].append([float(model.weight), str(tree.describe()), are_own, fields])
    found["own"] = [float(sole("Model").get().weight), str(tree.TRUNK.describe()), bool(tree.TRUNK.hasLock())]
    found["settings"] = [told(load, "player")[1], told(load, "player")[1], str(sole("Rules").show())]
    found["listed"] = [told(load, "listed")[1], int(sole("Listed").count)]
    sole("Bank").INSTANCE.log.size()
    teller, fields = told(load, "teller")
    found["teller"] = [bool(teller.sharesLog()), same(teller.bank, sole("Bank").INSTANCE), fields]
    found["cell"] = told(load, "cell")[1]
    found["zone"] = same(load("zones")[1], sole("Zone").UTC) and sole("Zone").UTC is not None
    found["notes"] = str(load("forgetful").notes)
    return found


def started_by_load():
    return common()


def own_jvm():
    start_jvm()
    J("fixed.Carried$Ids$Unit")
    found = common()
    deck = odd("Shuffled").DECK
    deck.addAll([odd("Shuffled$Card")(name) for name in ("king", "ace")])
    ace, king, queen, started = load("shuffled")
    found["cards"] = [same(ace, deck[1]), same(king, deck[0]), str(queen.name()), deck.size()]
    found["started"] = str(started)
    return found


def after_failures(last):
    fragile = importlib.import_module("uses_java").Fragile
    fragile.fails = True
    failures = 0
    for name in ("refereed_jx", "refereed_pickle"):
        try:
            load(name)
        except AssertionError:
            failures += 1
    exists = bool(sole("Model").exists())
    fragile.fails = False
    model = load(f"refereed_{last}")[0]
    return [failures, exists, same(model, sole("Model").get()), int(model.ask())]


if __name__ == "__main__":
    sys.path.insert(0, str(Path.cwd()))
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
