"""Copies an environment that holds a socket and a reader thread. Each copy connects to the server anew."""

from __future__ import annotations

import socketserver
import subprocess
import tempfile
import threading
from pathlib import Path

import jpype
import numpy as np
import supersuit as ss
from duel_env import DuelEnv

import cloudpickle_jx

COPIES = 4
WORKERS = 2
ROUNDS = 10
ROCK, PAPER = 0, 1


class Referee(socketserver.StreamRequestHandler):
    """Serves one connection."""

    clients: set[tuple[str, int]] = set()

    def handle(self) -> None:
        for line in self.rfile:
            self.clients.add(self.client_address)
            first, second = map(int, line.split())
            self.wfile.write(b"%d\n" % (0, 1, -1)[(first - second) % 3])


def start_server() -> int:
    """Returns its port."""
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Referee)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_address[1]


def play_in_copies(port: int) -> None:
    game = jpype.JClass("duel.Client")(port)
    game.connect()
    game.play(PAPER, ROCK)
    env = DuelEnv(game)
    print(cloudpickle_jx.explain(env), end="\n\n")

    # This is the line that explain has just printed, with `then` added.
    cloudpickle_jx.copy_without(
        "duel.Client", "in", "out", "reader", "socket", then=lambda copy: copy.connect()
    )

    copies = ss.pettingzoo_env_to_vec_env_v1(env)
    copies = ss.concat_vec_envs_v1(copies, COPIES, num_cpus=WORKERS, base_class="gymnasium")
    copies.reset()
    for _ in range(ROUNDS):
        observations, *_ = copies.step(np.array([PAPER, ROCK] * COPIES))
    print(
        f"rounds in each copy, with the one before it was made: {observations[::2, 0].astype(int).tolist()}"
    )
    print(f"rounds in the original: {game.rounds}")
    print(f"connections that have played: {len(Referee.clients)}")
    copies.close()
    env.close()


def main() -> None:
    cloudpickle_jx.install()
    with tempfile.TemporaryDirectory() as classes:
        source = Path(__file__).parent / "javasrc" / "duel" / "Client.java"
        subprocess.run(["javac", "-d", classes, source], check=True)
        jpype.startJVM("--enable-native-access=ALL-UNNAMED", classpath=[classes], ignoreUnrecognized=True)
        play_in_copies(start_server())


if __name__ == "__main__":
    main()
