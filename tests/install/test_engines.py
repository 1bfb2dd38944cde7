"""One real run per engine, with install() as the only line. The scripts in drivers/ hold the checks."""

import sys
from pathlib import Path

import pytest
from support import TESTS, run_command

DRIVERS = Path(__file__).with_name("drivers")


@pytest.mark.engine("pyspark")
def test_spark(script):
    script.python(DRIVERS / "spark.py", timeout=240)


@pytest.mark.engine("celery")
@pytest.mark.parametrize("at_import", ["install", "install start", "nothing"])
def test_celery(script, at_import):
    script.python(DRIVERS / "celery_app.py", env={"AT_IMPORT": at_import})


@pytest.mark.engine("pathos", "multiprocess", "billiard", "mpire")
def test_pools_that_fork_by_defaults_of_their_own(script):
    script.python(DRIVERS / "forking_pools.py")


@pytest.mark.engine("submitit")
def test_submitit(script):
    script.python(DRIVERS / "submitit_jobs.py")


@pytest.mark.engine("ipyparallel")
def test_ipyparallel(script):
    script.python(DRIVERS / "ipython_cluster.py")


@pytest.mark.engine("mpi4py")
def test_mpi(script):
    # This launcher only forks, and so stays on this host.
    launcher = Path(sys.executable).with_name("mpiexec.gforker")
    command = [launcher, "-n", "2", sys.executable, "-m", "mpi4py", DRIVERS / "mpi_ranks.py"]
    assert "gathered" in run_command(command, cwd=script.folder, env={"PYTHONPATH": str(TESTS)}).stdout


@pytest.mark.parametrize(
    "library", [pytest.param(name, marks=pytest.mark.engine(name)) for name in ("torch", "pandas")]
)
def test_savers(script, library):
    script.python(DRIVERS / "savers.py", "save", library)
    script.python(DRIVERS / "savers.py", "load", library)
