"""Writes programs with one variable for each way to bind it, change it and reach it from a task."""

import itertools
import textwrap

#: The statement at top level, in `settings`, and in the parent's main part; and the variable's expression.
BINDINGS = {
    "top level": ("{n} = [0]", "", "", "{n}"),
    "main part": ("", "", "globals()['{n}'] = [0]", "{n}"),
    "function": ("def bind_{n}():\n    global {n}\n    {n} = [0]", "", "bind_{n}()", "{n}"),
    "class": ("class C{n}:\n    _{n} = [0]", "", "", "C{n}._{n}"),
    "module": ("", "{n} = [0]", "", "settings.{n}"),
    "module's class": ("", "class C{n}:\n    {n} = [0]", "", "settings.C{n}.{n}"),
    "from import": ("from settings import {n}", "{n} = [0]", "", "{n}"),
}
CHANGES = {
    "none": "",
    "in place": "{e}.append(Box(1))",
    "rebound": "{e} = [Box(2)]",
    "aliased": "{e} = COMMON",
}
#: Each defines `get_{n}`.
REACHES = {
    "direct": "def get_{n}():\n    return {e}",
    "property": "class P{n}:\n    value = property(lambda self: {e})\ndef get_{n}():\n    return P{n}().value",
    "closure": "get_{n} = (lambda inner: lambda: inner())(lambda: {e})",
    "cached": "@functools.cache\ndef get_{n}():\n    return {e}",
}
ENGINES = {
    "pool": "with context.Pool(1) as pool:\n    print(*pool.imap(task, range(2)), sep='\\n')",
    "executor": "with ProcessPoolExecutor(1, context) as pool:\n    print(*pool.map(task, range(2)), sep='\\n')",
    "process": "worker = context.Process(target=show, args=(COMMON,))\nworker.start()\nworker.join()",
}
HEAD = """
import functools, multiprocessing, mode, settings
from concurrent.futures import ProcessPoolExecutor
class Box:
    def __init__(self, value): self.value = value
    def __repr__(self): return f"Box({self.value})"
COMMON = [Box(3)]
def read(getter, turn):
    try:
        getter().append(turn)
        return repr(getter())
    except NameError:
        return "unbound"
def task(turn):
    return "\\n".join(f"{label}: {read(getter, turn)}" for label, getter in GETTERS.items())
def show(argument):
    print(task(0), argument is COMMON)
"""


def generate(engine, method, guarded):
    """The source of the program, and of its module `settings`."""
    top, module, main, getters = [HEAD], [], ["mode.start()"], []
    for number, labels in enumerate(itertools.product(BINDINGS, CHANGES, REACHES)):
        name = f"v{number}"
        *statements, expression = (part.format(n=name) for part in BINDINGS[labels[0]])
        for source, statement in zip((top, module, main), statements):
            source.append(statement)
        main.append(CHANGES[labels[1]].format(e=expression))
        top.append(REACHES[labels[2]].format(n=name, e=expression))
        getters.append(f"{', '.join(labels)!r}: get_{name}")
    top.append(f"GETTERS = {{{', '.join(getters)}}}")
    body = "\n".join([*main, f"context = multiprocessing.get_context({method!r})", ENGINES[engine]])
    top.append(f"if __name__ == '__main__':\n{textwrap.indent(body, '    ')}" if guarded else body)
    return "\n".join(top), "\n".join(module)
