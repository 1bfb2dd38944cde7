"""Java objects go out to workers and come back. Each script must also end, with all its workers."""

import multiprocessing
import shutil
import sys
from pathlib import Path

import pytest
from support import WITH_JVM

DRIVERS = Path(__file__).with_name("drivers")
INSTALL = "import cloudpickle_jx as jx\nfrom support import start_jvm\njx.install()"
#: The ways in which a script starts its JVM and calls its driver's `main`.
LAYOUTS = {
    "top level": "start_jvm()\nif __name__ == '__main__': main()",
    "main guard": "if __name__ == '__main__': start_jvm(), main()",
    "no guard": "start_jvm(), main()",
    "notebook": "start_jvm(), main()",
}


def run(script, driver, layout="main guard", first=""):
    shutil.copy(DRIVERS / "walk_env.py", script.folder)
    source = (DRIVERS / f"{driver}.py").read_text()
    script(first, INSTALL, source, LAYOUTS[layout], as_notebook=layout == "notebook")


@pytest.mark.parametrize(
    ("driver", "layout"),
    [
        *(("pools", layout) for layout in ("top level", "main guard", "notebook")),
        ("queues", "top level"),
        ("load_errors", "no guard"),
        ("on_demand", "main guard"),
        ("forking_anyway", "main guard"),
    ],
)
def test_the_standard_library(script, driver, layout):
    run(script, driver, layout)


@pytest.mark.parametrize("driver", ["early_queue", "without_java"])
def test_before_any_jvm(script, driver):
    script((DRIVERS / f"{driver}.py").read_text())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_fork_is_noticed_even_if_the_child_is_the_first_to_import_us(script):
    script(WITH_JVM, "Path('a.pkl').write_bytes(jx.dumps(jpype.JString('a')))")
    result = script(
        """
        import gc, os, jpype
        jpype.startJVM()
        gc.disable()  # Until we are imported, JPype may follow a collection with one of Java's.
        if not os.fork():
            try: pickle.loads(Path("a.pkl").read_bytes())
            except pickle.UnpicklingError as error: print(error, flush=True)
            os._exit(0)
        os.wait()
        """
    )
    assert "does not survive fork" in result.stdout


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("jx.install(); import jpype", None),
        ("jx.install(); start_jvm()", "spawn"),
        ("start_jvm(); jx.install()", "spawn"),
        ("mp.Lock(); jx.install(); start_jvm()", "spawn"),
        ("jx.install(); mp.Lock(); start_jvm()", "spawn"),
        ("jx.install(); start_jvm(); jx.uninstall()", None),
        ("jx.install(); mp.set_start_method('fork'); start_jvm()", "fork"),
        ("jx.install(); start_jvm(); mp.set_start_method('fork')", "fork"),
    ],
)
def test_the_start_method(script, steps, expected):
    default = multiprocessing.get_all_start_methods()[0]
    head = "import multiprocessing as mp, cloudpickle_jx as jx\nfrom support import start_jvm"
    method = script(head, steps, "print(mp.get_start_method())").stdout.strip()
    assert method == (expected if expected == "fork" or (expected and default == "fork") else default)


def test_faulthandler_leaves_the_jvm_its_signals(script):
    steps = "start_jvm(); faulthandler.enable(); exercise(); faulthandler.disable(); exercise()"
    script(INSTALL, "import faulthandler\nfrom jobs import exercise", steps)


@pytest.mark.engine("gymnasium")
@pytest.mark.parametrize("layout", ["top level", "notebook"])
def test_gymnasium(script, layout):
    run(script, "gymnasium_envs", layout)


@pytest.mark.engine("supersuit")
@pytest.mark.parametrize("layout", ["main guard", "no guard"])
def test_supersuit(script, layout):
    run(script, "supersuit_envs", layout)


@pytest.mark.engine("torch", "stable_baselines3")
def test_stable_baselines3(script):
    script.write("lib/base.py", "class Marker: pass")
    run(script, "subproc_envs", "top level")


@pytest.mark.engine("joblib", "loky")
@pytest.mark.parametrize("first", ["", "import joblib, loky"])
def test_joblib_and_loky(script, first):
    run(script, "joblib_pools", first=first)


@pytest.mark.engine("torch")
def test_data_loader(script):
    run(script, "data_loader")


@pytest.mark.engine("distributed")
def test_dask(script):
    run(script, "dask_cluster")


RAY_INIT = 'ray.init(address="local", include_dashboard=False, _node_ip_address="127.0.0.1", num_cpus=2)'


@pytest.mark.engine("ray", "supersuit")
@pytest.mark.parametrize("jvm_first", [True, False])
def test_ray(script, ray_environment, jvm_first):
    script(
        "" if jvm_first else "import ray",
        INSTALL,
        f"start_jvm(); import ray; {RAY_INIT}" if jvm_first else f"{RAY_INIT}; start_jvm()",
        (DRIVERS / "ray_tasks.py").read_text(),
        "main()",
        env=ray_environment,
        timeout=200,
    )
