"""ci/oldest runs these on the releases in ci/requirements/oldest-engines.txt."""

from pathlib import Path

import pytest

ENGINES = ("joblib", "dask", "gymnasium", "gym")


@pytest.mark.parametrize("engine", [pytest.param(name, marks=pytest.mark.engine(name)) for name in ENGINES])
def test_java_objects_go_out_and_come_back(script, engine):
    result = script.python(Path(__file__).with_name("drivers") / "old_engines.py", engine)
    assert "cannot adapt" not in result.stderr
