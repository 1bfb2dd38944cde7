"""What the script has set up in Java, and has said of Java classes, holds in its workers."""

import copy
import copyreg
import multiprocessing
import sys

from support import J, same, start_jvm

import cloudpickle_jx


def reconnect(score):
    client = J("live.Live$Client")()
    client.score = score
    client.connect("again")
    return client


def copies():
    start = J("live.Live$Client")()
    start.connect("first")
    return str(copy.deepcopy(start)), copy.deepcopy(J("live.Live$Hooked")()).reader


def remember():
    global early
    early = str(World.describe())


def look():
    return early, same(roster, World.Roster.get()), body.weight(), J("workers.Body")().id


if __name__ == "__main__":
    cloudpickle_jx.install()
    start_jvm()
    copyreg.pickle(J("live.Live$Client"), lambda client: (reconnect, (int(client.score),)))
    cloudpickle_jx.copy_without("live.Live$Hooked", "reader")
    assert copies() == ("9 again", None)
    if sys.argv[1] == "loky":
        import loky

        assert loky.get_reusable_executor(1).submit(copies).result() == copies()
        sys.exit()
    World = J("workers.World")
    World.gravity = 3
    World.useMap("large")
    roster, body = World.Roster.get(), J("workers.Body")()
    roster.names.add("ann")
    with multiprocessing.Pool(1, remember) as pool:
        assert (seen := pool.apply(look)) == ("3 large [ann]", True, 6, 2), seen
        assert pool.apply(copies) == copies()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(copies) == copies()
