"""Searches a Java game that has neither clone nor undo: once with `copier`, and once with `snapshot`."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable

import jpype

import cloudpickle_jx


def winning_move_by_copies(game: Any, copy: Callable[[Any], Any]) -> Any:
    """Tries each move in a copy. Use this where the search keeps its states, as Monte Carlo search does."""
    for move in game.legalMoves():
        child = copy(game)
        child.play(move)
        if winning_move_by_copies(child, copy) is None:
            return move
    return None


def winning_move_in_place(game: Any, rules: Any) -> Any:
    """Tries each move in the game itself. Use this where other objects hold the game, such as its players."""
    before = cloudpickle_jx.snapshot(game, share=[rules])
    for move in game.legalMoves():
        game.play(move)
        wins = winning_move_in_place(game, rules) is None
        before.restore()
        if wins:
            return move
    return None


def main() -> None:
    with tempfile.TemporaryDirectory() as classes:
        subprocess.run(["javac", "-d", classes, Path(__file__).parent / "javasrc/nim/Nim.java"], check=True)
        jpype.startJVM("--enable-native-access=ALL-UNNAMED", classpath=[classes], ignoreUnrecognized=True)
        rules = jpype.JClass("nim.Nim$Rules")(3, 5)
        game = jpype.JClass("nim.Nim")(rules, [2, 3, 5])
        print("by copies:", winning_move_by_copies(game, cloudpickle_jx.copier(share=[rules])))
        print("in place:", winning_move_in_place(game, rules))


if __name__ == "__main__":
    main()
