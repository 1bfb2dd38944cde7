"""Pipes and queues, by each start method."""

import multiprocessing

from jobs import (
    caught,
    echo,
    is_pair,
    linger,
    pair,
)
from support import J

import cloudpickle_jx as jx


def relay(pipe, inbox, outbox):
    pipe.send(echo(*pipe.recv()))
    outbox.put(echo(*inbox.get()))
    linger()


def busy(pipe):
    pipe.send(pair())
    while True:
        pair()


def main():
    for method in (
        None,
        *sorted({"spawn", "forkserver"}.intersection(multiprocessing.get_all_start_methods())),
    ):
        context = multiprocessing.get_context(method)
        (mine, theirs), inbox, outbox = context.Pipe(), context.Queue(), context.SimpleQueue()
        worker = context.Process(target=relay, args=(theirs, inbox, outbox))
        worker.start()
        assert isinstance(caught(lambda inbox=inbox: inbox.put(J("java.lang.Thread")())), jx.RefusedError)
        mine.send(pair()), inbox.put(pair())
        assert is_pair(*mine.recv()) and is_pair(*outbox.get())
        worker.join(30)
        assert worker.exitcode == 0

    mine, theirs = multiprocessing.Pipe()
    worker = multiprocessing.Process(target=busy, args=(theirs,))
    worker.start()
    mine.recv()
    worker.terminate()
    worker.join(30)
    assert worker.exitcode == -15
