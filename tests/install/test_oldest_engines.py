"""ci/oldest runs these on the releases in ci/requirements/oldest-engines.txt."""

from pathlib import Path

import pytest
from support import is_installed

CURRENT = [pytest.param(name, marks=pytest.mark.engine(name)) for name in ("joblib", "dask", "gymnasium")]
LEGACY = pytest.param(
    "gym", marks=pytest.mark.skipif(not is_installed("gym"), reason="only ci/oldest has gym")
)


@pytest.mark.parametrize("engine", [*CURRENT, LEGACY])
def test_java_objects_go_out_and_come_back(script, engine):
    result = script.python(Path(__file__).with_name("drivers") / "old_engines.py", engine)
    assert "cannot adapt" not in result.stderr
