"""install(): patches of other libraries, and how a worker starts."""

from cloudpickle_jx._install import hosts

hosts.register_all()
