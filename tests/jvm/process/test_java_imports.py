"""A jar's folders must not answer the import statements of a stream's Python modules."""

import zipfile

import pytest

OPTIONAL = """
try:
    import speedups
except ImportError:
    speedups = None
"""


@pytest.mark.parametrize("first", ["", "import jpype; jpype.startJVM(classpath=CLASS_PATH)"])
def test_only_the_writers_java_packages_are_found(script, classes, first):
    with zipfile.ZipFile(script.folder / "library.jar", "w") as jar:
        jar.writestr("speedups/", ""), jar.writestr("speedups/notes.txt", "")
    script.write("early.py", OPTIONAL + "class Model: pass")
    script.write("late.py", "from orchard import Orchard\nclass Game: pass")
    class_path = f"CLASS_PATH = {[str(classes), str(script.folder / 'library.jar')]}"
    script(
        class_path,
        """
        import early, jpype, jpype.imports, cloudpickle_jx as jx
        jpype.startJVM(classpath=CLASS_PATH)
        import late
        Path("graph.pkl").write_bytes(jx.dumps((late.Game(), early.Model(), late.Orchard(2))))
        """,
    )
    script(
        class_path,
        first,
        """
        pickle.loads(Path("graph.pkl").read_bytes())
        assert sys.modules["early"].speedups is None
        from zoo import Tools
        """,
    )


def test_in_a_worker_and_in_another_picklers_stream(script):
    with zipfile.ZipFile(script.folder / "library.jar", "w") as jar:
        jar.writestr("speedups/", ""), jar.writestr("speedups/notes.txt", "")
    script.write("early.py", OPTIONAL + "import sys; sys.is_fast = speedups is not None")
    script.write("site-packages/frames.py", OPTIONAL + "class Frame: pass")
    environment = {"PYTHONPATH": str(script.folder / "site-packages")}
    script(
        """
        import frames, multiprocessing, jpype, cloudpickle_jx as jx
        def look():
            return sys.is_fast
        import early, jpype.imports
        jx.install(), jpype.startJVM(classpath=["library.jar"])
        Path("graph.pkl").write_bytes(pickle.dumps((jpype.JClass("java.util.ArrayList")(), frames.Frame())))
        with multiprocessing.Pool(1) as pool:
            assert pool.apply(look) is False
        """,
        env=environment,
    )
    loading = "pickle.loads(Path('graph.pkl').read_bytes()); assert sys.modules['frames'].speedups is None"
    script(loading, "import speedups", env=environment)
