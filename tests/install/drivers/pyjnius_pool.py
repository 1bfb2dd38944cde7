"""A pool beside a JVM that pyjnius started."""

import copyreg
import faulthandler
import multiprocessing
import os
import pickle
import sys

import jnius_config
import pytest

import cloudpickle_jx as jx

jnius_config.add_classpath(os.environ["TEST_CLASSES"])
jnius_config.add_options("-Dcolour=red")

from jnius import autoclass  # noqa: E402

System, Integer = autoclass("java.lang.System"), autoclass("java.lang.Integer")


def collect():
    # A forked JVM hangs at its first collection.
    return autoclass("zoo.Tools").exercise(), System.getProperty("colour")


if __name__ == "__main__":
    with pytest.raises(jx.RefusedError, match=r"obj\['items'\]: java.util.ArrayList: it belongs to pyjnius"):
        jx.dumps({"items": autoclass("java.util.ArrayList")()})
    copyreg.pickle(Integer, lambda number: (Integer, (number.intValue(),)))
    assert pickle.loads(jx.dumps(Integer(7))).intValue() == 7

    jx.install()
    faulthandler.enable()
    assert collect() == (3, "red")
    with multiprocessing.Pool(1) as pool:
        assert pool.apply(collect) == (3, "red")
        with pytest.raises(jx.RefusedError, match="pyjnius"):
            pool.apply(str, (autoclass("java.util.ArrayList")(),))
    assert "jpype" not in sys.modules
