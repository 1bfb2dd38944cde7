"""A JVM or JPype that cannot be served gets one clear error, and Python objects travel all the same."""

import os
from pathlib import Path

import pytest
from support import J, Scripts, run_command

import cloudpickle_jx

USES = Path(__file__).with_name("unsupported.py").read_text()
NEEDS_JAVA = "It needs Java 11 or later on HotSpot, with the module jdk.unsupported"
NEEDS_JPYPE = "It needs JPype 1.4.1"


@pytest.fixture
def run(tmp_path, jvm):
    import jpype

    (tmp_path / "java.pkl").write_bytes(cloudpickle_jx.dumps(jpype.JClass("java.util.ArrayList")()))
    return Scripts(tmp_path)


def only_error(run, before="", after="", **env):
    start = ["import jpype, cloudpickle_jx", before, "cloudpickle_jx.install(); jpype.startJVM()", after]
    errors = run(*start, USES, env=env).stdout.splitlines()
    assert len(errors) == 7 and len(set(errors)) == 1, errors
    return errors[0]


@pytest.mark.skipif("JAVA_8_HOME" not in os.environ, reason="JAVA_8_HOME names no Java 8")
def test_java_8(run):
    error = only_error(run, JAVA_HOME=os.environ["JAVA_8_HOME"])
    assert " VM 1.8.0" in error and "is too old" in error and NEEDS_JAVA in error


def test_a_runtime_with_only_the_modules_that_jpype_needs(run):
    if not Path(str(J("java.lang.System").getProperty("java.home")), "jmods").is_dir():
        pytest.skip("this JDK has no modules to link a runtime from")
    runtime = run.folder / "runtime"
    run_command(["jlink", "--add-modules", "java.sql,java.instrument,jdk.zipfs", "--output", runtime])
    error = only_error(run, JAVA_HOME=str(runtime))
    assert f"{runtime}, which lacks the module jdk.unsupported" in error and NEEDS_JAVA in error


def test_the_one_module_that_the_error_asks_for_is_enough(run):
    run(
        """
        import copy, jpype, cloudpickle_jx as jx
        jx.install()
        jpype.startJVM("--limit-modules=java.sql,java.instrument,jdk.zipfs,jdk.unsupported")
        scores = jpype.JClass("java.util.HashMap")({"a": jpype.JClass("java.util.Random")(1)})
        copies = copy.deepcopy(scores), pickle.loads(pickle.dumps(scores)), scores
        assert {each["a"].nextInt() for each in copies} == {-1155869325}
        """
    )


def test_a_jvm_that_says_it_is_not_hotspot(run):
    rename = "jpype.JClass('java.lang.System').setProperty('java.vm.name', 'Eclipse OpenJ9 VM')"
    error = only_error(run, after=rename)
    assert "Eclipse OpenJ9 VM" in error and "is not HotSpot" in error and NEEDS_JAVA in error


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (
            "import _jpype; del _jpype._JChar, jpype._jarray._toJavaClass",
            "has no _jpype._JChar, jpype._jarray",
        ),
        ("del jpype._jcustomizer.JClassHints.registerClassBase", "JClassHints.registerClassBase"),
        ("jpype.__version__ = '1.3.0'", "JPype 1.3.0, which is too old"),
    ],
)
def test_a_jpype_whose_internals_have_moved(run, change, fault):
    error = only_error(run, before=change)
    assert fault in error and NEEDS_JPYPE in error


def test_a_load_starts_no_jvm_for_such_a_jpype(run):
    run(
        """
        import jpype, pytest
        del jpype._jobject._JObjectFactory
        for attempt in range(2):
            with pytest.raises(pickle.UnpicklingError, match="has no jpype._jobject._JObjectFactory"):
                pickle.loads(Path("java.pkl").read_bytes())
        assert not jpype.isJVMStarted()
        """
    )
