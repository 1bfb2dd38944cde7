import os

import hypothesis
import pytest
from support import ROOT, Scripts, is_installed, run_command, start_jvm

import cloudpickle_jx

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", "40")),
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("engine"):
        missing = [module for module in marker.args if not is_installed(module)]
        if missing:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {', '.join(missing)}")


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    sources = [*ROOT.glob("tests/javasrc/*/*.java"), *ROOT.glob("examples/javasrc/*/*.java")]
    run_command(["javac", "-d", folder, *sources])
    os.environ["TEST_CLASSES"] = str(folder)
    return folder


@pytest.fixture(scope="session")
def jvm(classes):
    start_jvm("-Xrs")


@pytest.fixture
def script(tmp_path, classes):
    return Scripts(tmp_path)


@pytest.fixture
def installed():
    with cloudpickle_jx.install():
        yield
