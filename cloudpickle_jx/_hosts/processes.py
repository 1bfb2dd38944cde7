"""The packages that copy multiprocessing: multiprocess, which pathos uses, and billiard."""

from cloudpickle_jx.extend import Processes

MULTIPROCESS = Processes("multiprocess")
BILLIARD = Processes("billiard")
