"""Loading where no JVM runs yet, and streams that cannot be loaded."""

import io
import pickle
import random
import shutil

import pytest
from support import WITH_JVM, J, run_command

import cloudpickle_jx as jx
from cloudpickle_jx import format

DUMP = "Path('a.pkl').write_bytes(jx.dumps(obj))"
LOAD = "got = pickle.loads(Path('a.pkl').read_bytes())"


def failure(script, *sources, **options):
    """The message of the UnpicklingError that the load raises."""
    attempt = (
        f"try:\n    {LOAD}\nexcept pickle.UnpicklingError as error:\n    print(error)\nelse:\n    sys.exit(1)"
    )
    return script(*sources, attempt, **options).stdout


@pytest.mark.parametrize(
    "starting",
    [
        "",
        "jpype.startJVM('-Dmode=fast', classpath=[os.environ['TEST_CLASSES']])",
        "from jpype import startJVM; startJVM(jpype.getDefaultJVMPath(), '-Djava.class.path=' + os.environ['TEST_CLASSES'])",
        "jpype.isJVMStarted() or jpype.startJVM(classpath=os.environ['TEST_CLASSES'])",
    ],
)
def test_a_module_that_uses_jpype_at_import(script, starting):
    script.write(
        "sim.py",
        f"""
        import os, jpype
        {starting}
        Box = jpype.JClass("zoo.Plain$Box")
        class Sim:
            def __init__(self): self.box = Box("inside")
        """,
    )
    script("import cloudpickle_jx as jx" if starting else WITH_JVM, "import sim; obj = sim.Sim()", DUMP)
    mode = "fast" if "-Dmode" in starting else None
    script(
        LOAD,
        f"""
        import jpype, sim
        assert type(got.box) is sim.Box and got.box.value == "inside"
        assert jpype.JClass("java.lang.System").getProperty("mode") == {mode!r}
        """,
    )


def test_options_that_come_after_a_load_has_started_the_jvm(script):
    script(WITH_JVM, "obj = J('java.util.ArrayList')()", DUMP)
    script(
        LOAD,
        """
        import jpype
        System = jpype.JClass("java.lang.System")
        jpype.startJVM("-Xmx1g", "-ea", "-Dmode=fast", f"-Duser.language={System.getProperty('user.language')}")
        assert System.getProperty("mode") == "fast"
        assert jpype.JClass("zoo.Plain").class_.desiredAssertionStatus()
        """,
    )
    late = "import jpype; jpype.startJVM('-Duser.language=tr', '-Dmode=fast', '-javaagent:probe.jar=hunter2')"
    caught = f"try:\n    {late}\nexcept OSError as error:\n    print(error)"
    assert "can no longer take -Duser.language, -javaagent:probe.jar: start it" in script(LOAD, caught).stdout


def test_the_description_holds_no_secret(script):
    script(
        """
        import jpype, cloudpickle_jx as jx
        from support import J, start_jvm
        start_jvm("-Xmx300m", "-Ddb.password=hunter2", "-Dsim.mode=fast", "--add-opens=java.base/java.lang=ALL-UNNAMED",
                  "-XX:OnError=echo hunter2")
        obj = J("java.lang.Object")()
        assert b"fast" not in jx.dumps(obj)
        jx.configure_jvm(record_properties=["sim.mode"])
        """,
        DUMP,
        env={"JAVA_TOOL_OPTIONS": "-Dtoken=hunter2", "API_KEY": "hunter2"},
    )
    assert b"hunter2" not in (script.folder / "a.pkl").read_bytes()
    script(
        LOAD,
        """
        from support import J
        assert J("java.lang.Runtime").getRuntime().maxMemory() <= 300 << 20
        assert J("java.lang.System").getProperty("sim.mode") == "fast"
        assert J("java.lang.Object").class_.getModule().isOpen("java.lang", J("zoo.Tools").class_.getModule())
        """,
    )


def test_a_jar_added_after_the_start_with_a_relative_and_non_ascii_path(script, classes):
    run_command(["jar", "cf", script.folder / "zoo é.jar", "-C", classes, "."])
    script(
        """
        import jpype, cloudpickle_jx as jx
        jpype.startJVM()
        Path("first.pkl").write_bytes(jx.dumps(jpype.JString("no jar yet")))
        jpype.addClassPath("zoo é.jar")
        obj = jpype.JClass("zoo.Hooked$Manual")(jpype.JClass("zoo.Plain$Box")("x"))
        """,
        DUMP,
    )
    for before in ("", "pickle.loads(Path('first.pkl').read_bytes())"):
        script(
            before,
            "data = Path('a.pkl').read_bytes(); import os; os.chdir('/')",
            "assert pickle.loads(data).value.value == 'x'",
        )


@pytest.fixture
def moved(script, classes):
    """A stream whose classes have moved from old/ to new/."""
    shutil.copytree(classes, script.folder / "old")
    script.write("sim.py", "import jpype\nBox = jpype.JClass('zoo.Plain$Box')\nclass Sim: pass")
    script(
        "import jpype, cloudpickle_jx as jx; jpype.startJVM(classpath=['old'])",
        "import sim; obj = sim.Sim(); obj.box = sim.Box('x')",
        DUMP,
    )
    (script.folder / "old").rename(script.folder / "new")
    return script


def test_a_missing_jar_is_named_and_a_later_load_works(moved):
    message = failure(moved)
    assert "zoo.Plain$Box" in message and str(moved.folder / "old") in message and "configure_jvm" in message
    retry = "import jpype; jpype.addClassPath('new')"
    moved(f"try: {LOAD}\nexcept pickle.UnpicklingError: pass", retry, LOAD, "assert got.box.value == 'x'")


def test_the_description_can_be_overridden(moved):
    check = "assert got.box.value == 'x'"
    moved("import cloudpickle_jx as jx; jx.configure_jvm(classpath='new', options=['-Xmx200m'])", LOAD, check)
    moved(LOAD, check, env={"CLOUDPICKLE_JX_CLASSPATH": "new"})


def test_a_running_jvm_is_used_and_left_as_it_is(script):
    script(WITH_JVM, "obj = J('zoo.Plain$Box')('x')", DUMP)
    assert "not found: zoo.Plain$Box" in failure(script, "import jpype; jpype.startJVM()")


def test_the_start_can_be_forbidden_or_impossible(script):
    script(WITH_JVM, "obj = jpype.JString('a')", DUMP)
    assert "forbidden" in failure(script, "import cloudpickle_jx as jx; jx.configure_jvm(start=False)")
    assert "forbidden" in failure(script, env={"CLOUDPICKLE_JX_START_JVM": "0"})
    assert "pip install JPype1" in failure(script, "sys.modules['jpype'] = None")
    assert "could be started" in failure(
        script, "import cloudpickle_jx as jx; jx.configure_jvm(jvm_path='nowhere')"
    )


def test_threads_race_to_start_the_jvm_and_the_process_still_ends(script):
    script(WITH_JVM, "obj = J('zoo.Plain$Box')('x')", DUMP)
    script(
        """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(6) as pool:
            assert [box.value for box in pool.map(pickle.loads, [Path("a.pkl").read_bytes()] * 6)] == ["x"] * 6
        """,
        timeout=30,
    )


def test_a_jvm_that_a_load_started_leaves_signals_to_python(script):
    script(WITH_JVM, "obj = jpype.JString('a')", DUMP)
    script(
        "import os, signal, time; signal.signal(signal.SIGINT, signal.default_int_handler)",
        LOAD,
        """
        try: os.kill(os.getpid(), signal.SIGINT); time.sleep(20)
        except KeyboardInterrupt: os.kill(os.getpid(), signal.SIGTERM); time.sleep(20)
        """,
        status=-15,
    )


@pytest.fixture
def stream(jvm):
    return jx.dumps({"game": J("orchard.Orchard")(3), "numbers": list(range(20))})


@pytest.mark.parametrize("load", [jx.loads, pickle.loads, lambda data: jx.load(io.BytesIO(data))])
def test_a_cut_stream(stream, load):
    for size in range(0, len(stream), 7):
        with pytest.raises((pickle.UnpicklingError, EOFError)):
            load(stream[:size])
    assert load(stream)["game"].pickers.size() == 3


@pytest.mark.parametrize("load", [jx.loads, lambda data: jx.load(io.BytesIO(data))])
def test_any_damaged_byte_past_the_seal(stream, load):
    for position in range(stream.index(b"\n") + 2, len(stream)):
        damaged = bytearray(stream)
        damaged[position] ^= 1 << position % 8
        with pytest.raises(pickle.UnpicklingError, match="damaged"):
            load(bytes(damaged))
    assert load(stream)["numbers"][19] == 19


def test_plain_pickle_notices_damage_to_the_java_data(stream):
    import jpype

    large, buffers = jpype.JInt[:](100_000), []
    for text in (b"picker_1", b"classpath"):
        with pytest.raises(pickle.UnpicklingError, match="checksum"):
            pickle.loads(stream.replace(text, text.upper()))
    data = jx.dumps(large, buffer_callback=buffers.append)
    for wrong in (random.Random(1).randbytes(400_000), bytes(399_999)):
        with pytest.raises(pickle.UnpicklingError, match="checksum"):
            pickle.loads(data, buffers=[wrong])


@pytest.mark.parametrize("backend", [None, "python"])
def test_a_stream_of_a_newer_version(jvm, monkeypatch, backend):
    with monkeypatch.context() as patched:
        patched.setattr(format, "VERSION", format.VERSION + 1)
        data = jx.dumps(J("java.lang.Object")(), backend=backend)
    with pytest.raises(pickle.UnpicklingError, match="upgrade cloudpickle_jx"):
        pickle.loads(data)
