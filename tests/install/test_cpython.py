"""CPython's own suites under install(), where this Python ships them.

WHOLE_SUITES=1 runs all of each, which takes minutes. Otherwise only the parts about messages run.
"""

import os
import re
import sys
from pathlib import Path

import pytest
from support import is_installed, run_command

#: These expect a lambda to be refused, an item to be dropped, and an unloadable task to break the pool.
DIFFER_BY_DESIGN = {
    "test_unpickleable_result",
    "test_queue_feeder_donot_stop_onexc",
    "test_error_at_task_unpickle",
}
MESSAGES = "TestQueue TestPoolWorkerErrors TestConnection TestSharedCTypes TestSubclassingProcess"


@pytest.mark.timeout(1300)
@pytest.mark.parametrize(
    ("shipped", "suite", "parts"),
    [
        (
            "_test_multiprocessing",
            "cpython_multiprocessing",
            [f"WithProcesses{it}" for it in MESSAGES.split()],
        ),
        ("test_concurrent_futures", "test.test_concurrent_futures", ["ProcessPoolForkExecutorDeadlockTest"]),
    ],
)
def test_a_suite(tmp_path, shipped, suite, parts):
    if not (is_installed("test") and is_installed(f"test.{shipped}")):
        pytest.skip(f"this Python does not ship test.{shipped}")
    selection = [] if os.environ.get("WHOLE_SUITES") else [f"-k{part}" for part in parts]
    command = [sys.executable, "-m", "cloudpickle_jx", "run", "-m", "unittest", suite, *selection]
    path = os.pathsep.join(
        filter(None, [str(Path(__file__).with_name("programs")), os.environ.get("PYTHONPATH")])
    )
    report = run_command(command, cwd=tmp_path, env={"PYTHONPATH": path}, timeout=1200, status=None).stderr
    assert int(re.search(r"^Ran (\d+) tests", report, re.MULTILINE)[1]) > 10, report
    failed = set(re.findall(r"^(?:FAIL|ERROR): (\w+)", report, re.MULTILINE))
    assert failed and failed <= DIFFER_BY_DESIGN, report
