"""Adds the abacus runtime to cloudpickle_jx, with public names only."""

import functools
import sys

import cloudpickle_jx
from cloudpickle_jx import extend


def open_rods(base, beads):
    import abacus

    if not abacus.is_started():
        abacus.start(base)
    rods = [abacus.Rod.new(each) for each in beads]
    return lambda position: rods[position].another_handle()


class AbacusCarrier(extend.Carrier):
    module = "abacus"

    def __init__(self, dump, anchor):
        super().__init__(dump, anchor)
        self.positions, self.beads = {}, []

    def reducer_for(self, cls):
        abacus = sys.modules["abacus"]
        if cls is abacus.Frame:
            raise extend.refusal("abacus.Frame", "it belongs to one process", "Send its rods")
        return self.reduce if cls is abacus.Rod else None

    def reduce(self, rod):
        if rod.address not in self.positions:
            self.positions[rod.address] = len(self.beads)
            self.beads.append(rod.beads())
        return self.anchor, (self.positions[rod.address],)

    def opener(self):
        return extend.call(open_rods, sys.modules["abacus"].base(), self.beads) if self.beads else None


def copy_rod(rod):
    return rod.new(rod.beads())


def deepcopy_rod(rod, memo):
    key = "abacus", rod.address
    if key not in memo:
        memo[key] = copy_rod(rod)
    return memo[key].another_handle()


class AbacusRuntime(extend.Runtime):
    def install(self, module, patches):
        self.abacus = module
        extend.teach_copy(patches, module.Rod, copy=copy_rod, deepcopy=deepcopy_rod)

    def is_running(self):
        return sys.modules["abacus"].is_started()

    def survives_fork(self):
        return False

    def owns(self, obj):
        return isinstance(obj, self.abacus.Rod)

    def worker_setup(self):
        return functools.partial(self.abacus.start, self.abacus.base())


BACKEND = extend.Backend("abacus", cloudpickle_jx.Pickler, cloudpickle_jx.Unpickler, carrier=AbacusCarrier)
