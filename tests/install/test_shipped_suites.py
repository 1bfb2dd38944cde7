"""The serialization tests that joblib and Dask ship, under install() and with a JVM running.

distributed's package holds no tests, so its serializers get the cases of our own.
"""

import json
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.large
PROGRAMS = Path(__file__).with_name("suites")


@pytest.mark.parametrize(
    "suites",
    [
        pytest.param(
            [
                "joblib.test.test_cloudpickle_wrapper",
                "joblib.test.test_hashing",
                "joblib.test.test_numpy_pickle",
            ],
            marks=pytest.mark.engine("joblib"),
            id="joblib",
        ),
        pytest.param(
            ["dask.tests.test_tokenize", "dask.tests.test_multiprocessing"],
            marks=pytest.mark.engine("dask"),
            id="dask",
        ),
    ],
)
def test_a_suite(script, suites):
    # These test compressors or speed, and take most of the time, or listen on a fixed port.
    left_out = "not compress and not performance and not test_numpy_persistence and not socket"
    report = script.python(
        PROGRAMS / "run.py", "-q", "--tb=short", "-k", left_out, "--pyargs", *suites
    ).stdout
    assert int(re.search(r"(\d+) passed", report)[1]) > 100, report


@pytest.mark.engine("distributed")
def test_distributeds_serializers(script):
    program = PROGRAMS / "distributed_protocol.py"
    stock, installed = (set(json.loads(script.python(program, *how).stdout)) for how in ([], ["install"]))
    assert len(stock) > 10 and stock < installed, stock - installed
