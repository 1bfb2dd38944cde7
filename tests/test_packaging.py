"""The ways of installing, each used from outside the checkout."""

import os
import shutil
import sys
import zipfile

import pytest
from support import ROOT, TESTS, WITH_JVM, run_command

pytestmark = pytest.mark.large
JAR = "cloudpickle_jx/_jvm/helper.jar"


@pytest.fixture
def source(tmp_path):
    """A repository of what git tracks, as it stands in the working tree."""
    folder = tmp_path / "source"
    listed = run_command(["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=ROOT).stdout
    for name in listed.splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    assert not list(folder.rglob("*.jar"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        run_command(["git", *command], cwd=folder)
    return folder


def install(script, requirement, env=None):
    """Returns the lines that make a script use that installation."""
    site = script.folder / "site"
    run_command(
        [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--no-cache-dir",
            "--target",
            site,
            requirement,
        ],
        env=env,
    )
    return f"sys.path.insert(0, {str(site)!r}); import cloudpickle_jx; assert {str(site)!r} in cloudpickle_jx.__file__"


@pytest.mark.engine("build", "supersuit", "torch", "stable_baselines3")
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installation_runs_the_main_job(script, source, way):
    requirement = f"git+{source.as_uri()}"
    if way == "wheel":
        # This builds the wheel from the source archive, which proves that too.
        run_command([sys.executable, "-m", "build", "--outdir", script.folder / "dist", source])
        (requirement,) = script.folder.glob("dist/*.whl")
        assert {JAR, "cloudpickle_jx/py.typed"} <= set(zipfile.ZipFile(requirement).namelist())
    script(install(script, requirement), (TESTS / "programs" / "train.py").read_text())
    command = script.folder / "site" / "bin" / "cloudpickle-jx"
    assert "inspect" in run_command([command, "--help"]).stdout


def test_without_a_jdk_it_serves_python_and_says_what_to_do(script, source):
    nowhere = os.fspath(script.folder / "nowhere")
    result = script(
        install(script, source, env={"PATH": nowhere, "JAVA_HOME": nowhere}),
        WITH_JVM,
        """
        jx.install()
        assert jx.loads(jx.dumps(lambda: 1))() == 1
        try: jx.dumps([J("java.util.ArrayList")()])
        except pickle.PicklingError as error: print(error)
        """,
    )
    assert "Install JDK 11" in result.stdout
