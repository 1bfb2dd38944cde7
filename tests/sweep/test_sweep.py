"""Copies of real libraries' objects, picked at random, behave like their originals."""

import math

import pytest
import sweeping
from jars import debian_jars
from support import run_command


@pytest.mark.large
def test_few_copies_in_a_thousand_are_wrong():
    if not run_command(["javac", "-version"]).stdout.startswith("javac 17"):
        pytest.skip("the random calls are confined by a security manager and Thread.stop, as JDK 17 has them")
    debian_jars(*sweeping.JARS)
    cases = sweeping.sweep(list(sweeping.LIBRARIES), range(18))
    report = sweeping.report(cases)
    assert len(cases) > 180, report
    for way, most_wrong in {"deepcopy": 0.002, "load": 0.004}.items():
        verdicts = [case.verdict(way) for case in cases]
        assert sum(each in sweeping.WRONG for each in verdicts) <= math.ceil(most_wrong * len(cases)), report
        assert verdicts.count("right") > 0.9 * len(cases), report
