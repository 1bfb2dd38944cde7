"""A stored lambda finds its own body after an edit of its class, or fails. It never gets another."""

import pytest
from support import Scripts, run_command

FILLER = "String[] filler = {" + ", ".join(f'"{n}"' for n in range(300)) + "};"
#: By class: the body of `make` when the stream is written, and when it is loaded.
EDITS = {
    "Shifted": (
        "return n -> n + 1;",
        "IntUnaryOperator added = n -> n * 100; return n -> n + 1;",
    ),
    "Swapped": (
        "IntUnaryOperator a = n -> n + 1, b = n -> n - 1; return a;",
        "IntUnaryOperator b = n -> n - 1, a = n -> n + 1; return a;",
    ),
    "LargerPool": (
        'return n -> n > 0 ? n + "x".length() : "yy".length();',
        FILLER + 'return n -> n > 0 ? n + "x".length() : "yy".length();',
    ),
    "Nested": (
        "return n -> ((IntSupplier) () -> n + 1).getAsInt();",
        "IntUnaryOperator added = n -> ((IntSupplier) () -> n + 2).getAsInt();"
        "return n -> ((IntSupplier) () -> n + 1).getAsInt();",
    ),
    "SerializableEdited": (
        "return (IntUnaryOperator & java.io.Serializable) n -> n + 1;",
        "return (IntUnaryOperator & java.io.Serializable) n -> 1 + n;",
    ),
    "Edited": ("return n -> n + 1;", "return n -> n - 1;"),
    "Constant": ("return n -> n + 100_000;", "return n -> n + 100_001;"),
    "NestedEdited": (
        "return n -> ((IntSupplier) () -> n + 1).getAsInt();",
        "return n -> ((IntSupplier) () -> n + 2).getAsInt();",
    ),
    "AnonymousEdited": (
        "return n -> new Object() { public int hashCode() { return 6; } }.hashCode();",
        "return n -> new Object() { public int hashCode() { return 7; } }.hashCode();",
    ),
    "SerializableRemoved": (
        "use((IntUnaryOperator & java.io.Serializable) n -> n - 1);"
        "return use((IntUnaryOperator & java.io.Serializable) n -> n + 1);",
        "return use((IntUnaryOperator & java.io.Serializable) n -> n - 1);",
    ),
}
STILL_FOUND = ["Shifted", "Swapped", "LargerPool", "Nested", "SerializableEdited"]


def compile_side(scripts, side):
    sources = [
        scripts.write(
            f"source{side}/{name}.java",
            f"import java.util.function.*; public class {name} {{"
            "static IntUnaryOperator use(IntUnaryOperator it) { return it; }"
            f"public static IntUnaryOperator make() {{ {bodies[side]} }} }}",
        )
        for name, bodies in EDITS.items()
    ]
    run_command(["javac", "-d", scripts.folder / f"classes{side}", *sources])


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    scripts = Scripts(tmp_path_factory.mktemp("lambdas"))
    compile_side(scripts, 0)
    compile_side(scripts, 1)
    return scripts


@pytest.fixture(scope="module")
def outcomes(scripts):
    scripts(
        f"""
        import jpype, cloudpickle_jx as jx
        jpype.startJVM(classpath=["classes0"])
        for name in {list(EDITS)}:
            Path(name).write_bytes(jx.dumps(jpype.JClass(name).make()))
        """
    )
    loaded = scripts(
        f"""
        import jpype, cloudpickle_jx as jx
        jpype.startJVM(classpath=["classes1"])
        for name in {list(EDITS)}:
            try:
                print(pickle.loads(Path(name).read_bytes()).applyAsInt(5))
            except pickle.UnpicklingError as error:
                print(error)
        """
    )
    return dict(zip(EDITS, loaded.stdout.splitlines()))


@pytest.mark.parametrize("name", EDITS)
def test_an_edited_class(outcomes, name):
    if name in STILL_FOUND:
        assert outcomes[name] == "6"
    else:
        assert f"Java class {name} has changed" in outcomes[name]


def test_a_class_file_that_was_compiled_anew_since_it_was_loaded(scripts):
    done = scripts(
        """
        import shutil, jpype, cloudpickle_jx as jx
        jpype.startJVM(classpath=[shutil.copytree("classes0", "running")])
        running = jpype.JClass("Constant").make()
        shutil.copy("classes1/Constant.class", "running")
        jx.dumps(running)
        """,
        status=1,
    )
    assert "Constant, whose class file is no longer what this JVM runs" in done.stderr
