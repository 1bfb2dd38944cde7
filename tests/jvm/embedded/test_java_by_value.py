"""Java packages and classes by value, loaded where their jar is not."""

import contextlib
import json
import os
import shutil
import stat
import zipfile

import pytest
from support import TESTS, Scripts, run_command

SOURCES = {
    "sim/World.java": """
        package sim;
        public class World {
          public static class Part {}
          int steps;
          final java.util.function.IntUnaryOperator rule = n -> n + sim.rules.Rules.STEP.length();
          public int step() { return steps = rule.applyAsInt(steps) + Helper.extra() + units.Unit.one(); }
          public long rules() {
            ClassLoader loader = World.class.getClassLoader();
            return java.util.ServiceLoader.load(Runnable.class, loader).stream().count();
          }
          public String motto() throws Exception {
            return new String(World.class.getResourceAsStream("motto.txt").readAllBytes());
          }
        }
        """,
    "sim/Helper.java": "package sim; class Helper { static int extra() { return 10; } }",
    "sim/rules/Rules.java": """
        package sim.rules;
        public class Rules implements Runnable { public static String STEP = "ab"; public void run() {} }
        """,
    "units/Unit.java": "package units; public class Unit { public static int one() { return 1; } }",
    "units/Unrelated.java": "package units; public class Unrelated {}",
    "simple/Other.java": "package simple; public class Other {}",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has the streams, the compiled classes, and no longer the jar that the writer used."""
    folder = tmp_path_factory.mktemp("embedded")
    scripts = Scripts(folder)
    run_command(["javac", "-d", folder / "classes", *(scripts.write(*each) for each in SOURCES.items())])
    with zipfile.ZipFile(folder / "sim.jar", "w") as jar:
        for path in (folder / "classes").rglob("*.class"):
            jar.write(path, path.relative_to(folder / "classes"))
        jar.writestr("sim/motto.txt", "onward")
        jar.writestr("META-INF/services/java.lang.Runnable", "sim.rules.Rules # ours\r\nelsewhere.Absent")
    for source_folder in ("sim", "units", "simple"):
        shutil.rmtree(folder / source_folder)
    scripts.write("factory.py", "import jpype\nWorld = jpype.JClass('sim.World')\ndef make(): return World()")
    scripts.python(TESTS / "jvm/embedded/write_streams.py", env={"PYTHONPATH": str(folder)})
    (folder / "sim.jar").unlink()
    return folder


@pytest.fixture
def run(folder, tmp_path):
    prelude = """
        import jpype, cloudpickle_jx as jx
        def load(name): return pickle.loads(Path(name + ".pkl").read_bytes())
        """
    return lambda source: Scripts(folder)(prelude, source, env={"XDG_CACHE_HOME": str(tmp_path)})


def inspected(folder, name):
    return json.loads(
        Scripts(folder).python("-m", "cloudpickle_jx", "inspect", f"{name}.pkl", "--json").stdout
    )


def test_a_fresh_process_needs_no_jar(folder, run, tmp_path):
    run(
        """
        make = load("by_module")
        first, second = load("world"), load("world")
        assert type(first) is type(second) is type(make()) is jpype.JClass("sim.World")
        assert (first.step(), second.step(), first.motto(), first.rules()) == (26, 26, "onward", 1)
        assert load("by_name")().step() == load("package").World().step() == load("stock")[1].step() - 13 == 13
        Path("onward.pkl").write_bytes(jx.dumps(first))
        """
    )
    assert inspected(folder, "onward")["embedded_java"] == ["sim", "units.Unit"]
    cache = tmp_path / "cloudpickle_jx" / "classes"
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (cache, *cache.iterdir())]
    assert modes == ([0o700, *[0o600] * 3] if os.name == "posix" else [0o777, *[0o666] * 3])


def test_code_alone_and_a_damaged_cache(run, tmp_path):
    run("assert load('by_name')().step() == 13")
    for jar in tmp_path.rglob("*.jar"):
        jar.write_bytes(b"not what its name says")
    with contextlib.ExitStack() as held:
        # As by another worker's JVM. Windows then lets nobody replace them.
        for jar in tmp_path.rglob("*.jar"):
            held.enter_context(jar.open("rb"))
        run("jpype.startJVM(); assert load('package').World().step() == 13")


def test_another_worker_unpacks_the_same_jar_first(run, tmp_path):
    run(
        """
        import shutil
        held = []
        def get_there_first(event, arguments):
            if event == "os.rename" and str(arguments[1]).endswith(".jar"):
                held.append(open(shutil.copy(*arguments[:2]), "rb"))
        sys.addaudithook(get_there_first)
        assert load("world").step() == 26 and len(held) == 2
        """
    )
    assert [path.suffix for path in (tmp_path / "cloudpickle_jx" / "classes").iterdir()] == [".jar"] * 2


def test_a_function_that_imports_java_only_when_it_is_called(folder, run):
    run("assert load('imports_package')().step() == 13")
    assert "sim" in inspected(folder, "imports_jpype")["embedded_java"]


def test_a_loader_with_some_of_the_classes(folder, run, tmp_path):
    (tmp_path / "own/sim").mkdir(parents=True)
    shutil.copy(folder / "classes/sim/Helper.class", tmp_path / "own/sim")
    run(f"jpype.startJVM(classpath=[{str(tmp_path / 'own')!r}]); assert load('world').step() == 26")


def test_another_class_of_that_name_is_an_error(run, tmp_path):
    source = Scripts(tmp_path).write("Helper.java", SOURCES["sim/Helper.java"].replace("10", "20"))
    run_command(["javac", "-d", tmp_path / "own", source])
    done = run(
        f"""
        jx.configure_jvm(classpath=[{str(tmp_path / "own")!r}])
        for name in ("by_module", "world"):
            try:
                load(name)
            except pickle.UnpicklingError as error:
                print(error)
        assert jpype.JClass("java.lang.Thread").currentThread().getContextClassLoader().getResource("sim/World.class") is None
        """
    )
    assert done.stdout.count("its own Java class sim.Helper, and this JVM has a different class") == 2


@pytest.mark.parametrize(
    "engine",
    ["pool", *(pytest.param(name, marks=pytest.mark.engine(name)) for name in ("ray", "distributed"))],
)
def test_workers_need_no_jar_and_send_their_results_back(folder, tmp_path, ray_environment, engine):
    shutil.copytree(folder / "classes", tmp_path / "classes")
    environment = {**ray_environment, "XDG_CACHE_HOME": str(tmp_path)}
    Scripts(tmp_path).python(TESTS / "jvm/embedded/use_workers.py", engine, env=environment)


def test_only_what_is_used_is_embedded(folder):
    report = inspected(folder, "world")
    assert report["embedded_java"] == ["sim", "units.Unit"]
    assert report["embedded_java_classes"] == [
        "sim.Helper",
        "sim.World",
        "sim.World$Part",
        "sim.rules.Rules",
        "units.Unit",
    ]
    assert inspected(folder, "unrelated")["embedded_java"] == []
    assert inspected(folder, "unregistered")["embedded_java"] == []
    assert inspected(folder, "python")["backend"] == "cloudpickle"
