"""A library sets itself up before a load starts its JVM, wherever it is installed."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest
from support import run_command

LOAD = "got = pickle.loads(Path('a.pkl').read_bytes())"
LIBRARY = """
import os, jpype, jpype.imports
if not jpype.isJVMStarted():
    jpype.startJVM("-Duser.language=tr", classpath=[os.path.join(os.path.dirname(__file__), "jars", "*")])
class Model:
    def __init__(self):
        self.parts = [jpype.JClass(f"zoo.{name}")("x") for name in ("Plain$Box", "Hooked$Manual")]
"""


@pytest.fixture
def moved(script, classes):
    """Streams that were written with the package `learner` in old/, which is now in new/."""
    script.write("old/learner/__init__.py", LIBRARY)
    (script.folder / "old/learner/jars").mkdir()
    run_command(["jar", "cf", script.folder / "old/learner/jars/zoo-1.jar", "-C", classes, "."])
    script(
        """
        sys.path.append("old")
        import cloudpickle_jx as jx, learner
        Path("a.pkl").write_bytes(jx.dumps(learner.Model()))
        Path("bare.pkl").write_bytes(jx.dumps(learner.Model().parts))
        """
    )
    (script.folder / "old").rename(script.folder / "new")
    return script


def test_a_package_that_has_moved(moved):
    language = "import jpype; print(jpype.JClass('java.util.Locale').getDefault().getLanguage())"
    assert moved("sys.path.append('new')", LOAD, "print(got.parts[0].value)", language).stdout.split() == [
        "x",
        "tr",
    ]
    bare = "sys.path.append('new')", LOAD.replace("a.pkl", "bare.pkl"), "import learner; learner.Model()"
    assert moved(*bare, language).stdout.split() == ["tr"]
    jars = moved.folder / "new/learner/jars"
    (jars / "zoo-1.jar").rename(jars / "zoo-2.jar")
    moved(*bare)


def test_a_jar_in_a_namespace_package(moved):
    (moved.folder / "old/lab").mkdir(parents=True)
    (moved.folder / "new/learner").rename(moved.folder / "old/lab/learner")
    dump = "import cloudpickle_jx as jx, lab.learner; data = jx.dumps(lab.learner.Model().parts)"
    moved("sys.path.append('old')", dump, "Path('a.pkl').write_bytes(data)")
    (moved.folder / "old/lab").rename(moved.folder / "new/lab")
    assert moved("sys.path.append('new')", LOAD, "print(got[0].value)").stdout.split() == ["x"]


def test_the_error_for_a_missing_class_is_short_and_opens_with_the_cure(moved):
    message = moved(LOAD, status=1).stderr.splitlines()[-1].partition(": ")[2]
    assert message.startswith("Install the Python package learner, or add the missing jar with")
    assert "Java class not found: zoo." in message and "and 1 more" in message and len(message) < 400


@pytest.mark.engine("capymoa")
def test_a_capymoa_learner_whose_package_has_moved(script):
    package = Path(importlib.util.find_spec("capymoa").origin).parent
    shutil.copytree(package, script.folder / "old/capymoa", copy_function=os.symlink)
    script(
        """
        sys.path.insert(0, "old")
        import cloudpickle_jx, capymoa.stream.generator, capymoa.classifier
        stream = capymoa.stream.generator.SEA()
        learner = capymoa.classifier.HoeffdingTree(stream.get_schema())
        for _ in range(300): learner.train(stream.next_instance())
        Path("a.pkl").write_bytes(cloudpickle_jx.dumps((learner, stream)))
        Path("expected").write_text(str([learner.predict(stream.next_instance()) for _ in range(50)]))
        """
    )
    shutil.rmtree(script.folder / "old")
    script(
        LOAD,
        """
        learner, stream = got
        assert str([learner.predict(stream.next_instance()) for _ in range(50)]) == Path("expected").read_text()
        import jpype
        assert jpype.JClass("java.lang.Runtime").getRuntime().maxMemory() <= 300 << 20
        """,
        env={"CAPYMOA_JVM_ARGS": "-Xmx300m"},
    )
