import os
from pathlib import Path

import hypothesis
import pytest
from support import ROOT, Scripts, is_installed, run_command, start_jvm

import cloudpickle_jx

# Tests run side by side, and torch's spinning threads would starve one another.
os.environ.setdefault("OMP_NUM_THREADS", "1")

#: Large downloads, which only ci/large installs.
HEAVY = {"torch", "pyspark", "capymoa", "neuralogic", "orekit_jpype", "gym_microrts"}

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    # The explain phase traces every line, and takes minutes over a failing graph.
    phases=set(hypothesis.Phase) - {hypothesis.Phase.explain},
    max_examples=int(os.environ.get("EXAMPLES", "40")),
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if any(HEAVY.intersection(marker.args) for marker in item.iter_markers("engine")):
            item.add_marker(pytest.mark.heavy)


def pytest_runtest_setup(item):
    if os.name != "posix" and item.get_closest_marker("posix"):
        pytest.skip("needs POSIX")
    for marker in item.iter_markers("engine"):
        missing = [module for module in marker.args if not is_installed(module)]
        if missing:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {', '.join(missing)}")


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    """The compiled Java of the tests and examples. CI compiles it once, and sets TEST_CLASSES."""
    if "TEST_CLASSES" in os.environ:
        return Path(os.environ["TEST_CLASSES"])
    folder = tmp_path_factory.mktemp("classes")
    sources = [*ROOT.glob("tests/javasrc/*/*.java"), *ROOT.glob("examples/javasrc/*/*.java")]
    run_command(["javac", "-encoding", "UTF-8", "-d", folder, *sources])
    os.environ["TEST_CLASSES"] = str(folder)
    return folder


@pytest.fixture(scope="session")
def jvm(classes):
    # Python 3.14 recurses until it is near the end of the stack, and the JVM would move that end.
    start_jvm("-Xrs", "-Xss8m")


@pytest.fixture
def script(tmp_path, classes):
    return Scripts(tmp_path)


@pytest.fixture
def installed():
    with cloudpickle_jx.install():
        yield


@pytest.fixture
def ray_environment(tmp_path_factory):
    """Keeps Ray from asking for cloud metadata."""
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {"HOME": str(home), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
