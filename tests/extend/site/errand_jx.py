"""Adds the errand engine to cloudpickle_jx, with public names only."""

import sys

from cloudpickle_jx import extend


class Errands(extend.Host):
    def install(self, module, patches):
        patches.set(module, "serialize", extend.dumps_message)
        patches.set(module, "greeting", extend.worker_bootstrap)

    def is_worker(self):
        return sys.modules["errand"].is_child
