import os

import ipyparallel
from jobs import caught, echo, is_pair, pair, throw
from support import J, start_jvm

import cloudpickle_jx

cloudpickle_jx.install()
start_jvm()
game, picker = pair()
os.environ["IPYTHONDIR"] = os.getcwd()
cluster = ipyparallel.Cluster(
    n=1, controller_ip="127.0.0.1", controller_location="127.0.0.1", profile_dir=os.path.abspath("profile")
)
with cluster as client:
    view = client[0]
    view["echo"] = echo
    assert is_pair(*view.apply_sync(lambda both: echo(*both), (game, picker)))
    view.push({"both": (game, picker), "Big": J("java.math.BigInteger")}, block=True)
    assert is_pair(*view["both"])
    assert view.apply_sync(J("java.math.BigInteger")("7").pow, 2).intValue() == 49
    assert view["Big"] is J("java.math.BigInteger")
    assert "from the worker" in str(caught(lambda: view.apply_sync(throw, game)))
