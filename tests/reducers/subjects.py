"""Source for generated programs, and what a user can see of their objects by using them."""

import copy
import re

from hypothesis import strategies as st

#: A base, an expression that makes an instance of `Subject`, and a statement that adds `item` to `obj`.
BASES = [
    ("object", "Subject()", "obj.item = item"),
    ("dict", "Subject()", "obj['k'] = item"),
    ("list", "Subject()", "obj.extend([item])"),
    ("set", "Subject([1])", "obj.add(2)"),
    ("tuple", "Subject([1, 2])", "pass"),
    ("float", "Subject(1.5)", "pass"),
    ("collections.OrderedDict", "Subject()", "obj['k'] = item"),
    ("collections.defaultdict", "Subject(list)", "obj['k'] = item"),
    ("collections.Counter", "Subject('aab')", "obj['k'] = 3"),
    ("collections.deque", "Subject([], 4)", "obj.extend([item])"),
    ("decimal.Decimal", "Subject('1.50')", "pass"),
    ("datetime.date", "Subject(2020, 1, 2)", "pass"),
    ("Exception", "Subject('why')", "obj.item = item"),
    ("OSError", "Subject(2, 'gone')", "obj.item = item"),
    ("shop.Plugin", "Subject()", "obj.item = item"),
]
_INIT = """def __init__(self, *arguments):
        if not isinstance(self, (tuple, float, decimal.Decimal, datetime.date)): super().__init__(*arguments)
        """
BODIES = [
    _INIT + "self.lock = threading.Lock()",
    _INIT + "self.notes = [len(arguments)]",
    _INIT + "self.link = self",
    "def __setitem__(self, key, value): adopt(self, value); super().__setitem__(key, value)",
    "def __setitem__(self, key, value): super().__setitem__(key + '!', value)",
    "def __setitem__(self, key, value): vars(self).setdefault('notes', []).append(key); super().__setitem__(key, value)",
    "def extend(self, items): super().extend([adopt(self, each) for each in items])",
    "def extend(self, items): super().extend([*items, 0])",
    "def __getstate__(self): return {name: value for name, value in vars(self).items() if name != 'lock'}",
    "def __setstate__(self, state): vars(self).update(state, notes='restored')",
    "__slots__ = ('__dict__',)",
    "def act(self): return shop.predict(2), predict(2), DEFAULTS.rate",
    "def act(self, missing=MISSING): return missing is MISSING, missing is shop.MISSING",
    "def act(self): return plug.read(), cached(2)",
    "def act(self, price: 'decimal.Decimal' = 1, guard: 'GUARD' = None): return price",
    "def act(self): return type(self) in shop.registry",
    "notes: 'typing.List[Node]' = []",
]
MODULES = {
    "shop.py": """
        registry, MISSING = [], object()
        class Model:
            weight = rate = 0
            def predict(self, x): return self.weight * x
        class Plugin:
            def __init_subclass__(cls, listed=True): registry.append(cls)
        model, DEFAULTS = Model(), Model()
        predict = model.predict
    """,
    "plugins/plug.py": "state = 'imported'\ndef read(): return state",
}
IMPORTING = "import sys; sys.path.insert(0, 'plugins'); import plug; sys.path.pop(0)"
PREAMBLE = """
import collections, datetime, decimal, functools, threading, typing, plug, shop
from shop import DEFAULTS, MISSING, predict
shop.model.weight, GUARD = 10, threading.Lock()
cached = functools.lru_cache(lambda n: n + 1)
class Node:
    parent = None
    def __getstate__(self): return {"name": "node"}
def adopt(parent, item):
    if isinstance(item, Node): item.parent = parent
    return item
"""


@st.composite
def programs(draw):
    base, making, adding = draw(st.sampled_from(BASES))
    body = "".join(
        f"    {each}\n" for each in draw(st.lists(st.sampled_from(BODIES), min_size=1, max_size=3))
    )
    return f"class Subject({base}):\n{body}obj, item = {making}, Node()\n{adding}\n"


def behaviour(obj):
    """By question, the answer or the type of the error. It uses the object, changes it, and uses it again."""
    questions = {
        "text": lambda: re.sub(r"0x\w+", "", f"{obj} {getattr(obj, 'args', '')} {getattr(obj, 'errno', '')}"),
        "keys": lambda: (
            [each for each in obj if isinstance(each, (str, int))] if not isinstance(obj, set) else len(obj)
        ),
        "links back": lambda: [each.parent is obj for each in _items(obj) if hasattr(each, "parent")],
        "link": lambda: obj.link is obj,
        "lock": lambda: obj.lock.locked(),
        "notes": lambda: copy.copy(obj.notes),
        "limits": lambda: repr((getattr(obj, "maxlen", None), getattr(obj, "default_factory", None))),
        "annotations": lambda: str(vars(type(obj)).get("__annotations__")),
        "act": lambda: obj.act(),
        "adding": lambda: (obj.__setitem__("new", 1) if isinstance(obj, dict) else obj.extend([1]), len(obj)),
    }
    answers = {}
    for name, question in questions.items():
        try:
            answers[name] = repr(question())
        except Exception as error:
            answers[name] = type(error).__name__
    return answers


def _items(obj):
    return obj.values() if isinstance(obj, dict) else obj
