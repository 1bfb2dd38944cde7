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
