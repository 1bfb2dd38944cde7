"""What the worker tests have their workers do. Every job collects garbage and catches a null pointer."""

import os

import jpype
from support import J, same


def exercise():
    assert J("zoo.Tools").exercise() == 3


def pair():
    game = J("orchard.Orchard")(2)
    return game, game.pickers[1]


def is_pair(game, picker):
    return same(game.pickers[1], picker)


def echo(game, picker):
    """Checks the identity of what arrived, and sends it back."""
    exercise()
    assert is_pair(game, picker)
    return game, picker


def throw(game):
    exercise()
    raise J("zoo.Plain").Trouble("from the worker", J("zoo.Plain").Box(game))


def is_trouble(error):
    return isinstance(error, J("zoo.Plain").Trouble) and error.where[0].value.pickers.size() == 2


def caught(action):
    try:
        action()
    except Exception as error:
        return error
    raise AssertionError("nothing was raised")


def unloadable():
    return J("zoo.Hooked").Unreadable()


def is_load_error(error):
    return "use the factory" in f"{error} {error.__cause__}"


def linger():
    J("zoo.Tools").linger()
    return jpype.JString("lingering")


class HomeBound:
    """Loads in the process that made it, as a Dask scheduler's does, and in no other."""

    def __init__(self):
        self.pid = os.getpid()

    def __setstate__(self, state):
        if state["pid"] != os.getpid():
            raise ValueError("loads only in the parent")
        vars(self).update(state)
