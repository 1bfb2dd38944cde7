import submitit
from jobs import echo, is_pair, pair
from support import start_jvm

import cloudpickle_jx


def start_and_make():
    start_jvm()
    return pair()


cloudpickle_jx.install()
executor = submitit.LocalExecutor("jobs")
sent_nothing = executor.submit(start_and_make)
start_jvm()
assert is_pair(*executor.submit(echo, *pair()).result())
assert is_pair(*sent_nothing.result())
