"""The main job: the example as examples/run.py starts it, and the same from a notebook."""

import pytest
from support import ROOT, TESTS, WITH_JVM


@pytest.mark.engine("supersuit", "pettingzoo")
def test_copies_in_two_workers(script):
    printed = script.python(ROOT / "examples" / "copies.py", "--workers", "2").stdout
    assert "4 copies of the Java simulator, in 2 process(es)" in printed and "apples per picker" in printed


@pytest.mark.engine("supersuit", "pettingzoo")
def test_a_notebook_steps_its_own_environment_in_two_workers(script):
    driver = (TESTS / "install" / "drivers" / "supersuit_envs.py").read_text()
    script(WITH_JVM, "jx.install()", driver, "main()", as_notebook=True)
