"""Only rank 0 calls install() and starts a JVM, and it does so before MPI sets up its signal handlers."""

import os

from jobs import echo, exercise, is_pair, pair
from support import start_jvm

import cloudpickle_jx

is_first = os.environ["PMI_RANK"] == "0"
if is_first:
    cloudpickle_jx.install()
    start_jvm()

from mpi4py import MPI  # noqa: E402

world = MPI.COMM_WORLD
assert world.size == 2
both = world.bcast(pair() if is_first else None)
gathered = world.gather(echo(*both))
if is_first:
    exercise()
    assert len(gathered) == 2 and all(is_pair(*each) for each in gathered)
    print("gathered")
