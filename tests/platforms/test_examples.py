"""The example, as examples/run.py starts it."""

import pytest
from support import ROOT


@pytest.mark.engine("supersuit", "pettingzoo")
def test_copies_in_two_workers(script):
    printed = script.python(ROOT / "examples" / "copies.py", "--workers", "2").stdout
    assert "4 copies of the Java simulator, in 2 process(es)" in printed and "apples per picker" in printed
