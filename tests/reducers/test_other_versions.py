"""Functions under another Python, played here by a loader with another magic number. ci/pairs has real ones."""

import io
import pickle
import sys

import cloudpickle
import pytest
from support import TESTS, define
from version_pairs import run_cell

import cloudpickle_jx as jx
from cloudpickle_jx._install import messages


@pytest.fixture
def load_elsewhere(monkeypatch):
    def load(data):
        with monkeypatch.context() as patch:
            patch.setattr("importlib.util.MAGIC_NUMBER", b"next")
            return pickle.loads(data)

    return load


@pytest.fixture
def module_from(tmp_path):
    """Runs a file as a script. Its globals get `edit`, which rewrites the file."""

    def run(source, encoding="utf-8"):
        path = tmp_path / "script.py"
        path.write_bytes(source.encode(encoding))
        namespace = {"__name__": "__main__", "edit": path.write_text}
        exec(compile(path.read_bytes(), str(path), "exec"), namespace)
        return namespace

    return run


def test_every_case_holds_on_this_version(script):
    script.python(TESTS / "version_pairs.py", "dump", "cases")
    script.python(TESTS / "version_pairs.py", "load", "cases")


def test_the_source_runs_and_the_bytecode_does_not(load_elsewhere):
    data = jx.dumps(run_cell("answer", "def f(): return 'first'[:]")["f"], 0)
    data = data.replace(b"return 'first'", b"return 'other'")
    assert (pickle.loads(data)(), load_elsewhere(data)()) == ("first", "other")


@pytest.mark.parametrize("edited", ["def f(x): return x * 99991", "def f(x): return x + 2.0", "def f(", ""])
def test_the_source_of_an_edited_file_is_not_kept(module_from, load_elsewhere, edited):
    script = module_from("def f(x): return x + 2")
    script["edit"](edited)
    data = jx.dumps(script["f"])
    assert b"return x" not in data and pickle.loads(data)(1) == 3
    with pytest.raises(pickle.UnpicklingError, match="function f, pickled by Python 3.*edited"):
        load_elsewhere(data)


def test_a_function_that_an_edit_has_only_moved(module_from, load_elsewhere):
    script = module_from("def f(x, k=2): return x + k + 40")
    script["edit"]("def f(x, k): return 0\n\n\ndef f(x, k=99991):\n    # Moved.\n    return x + k + 40")
    data = jx.dumps(script["f"])
    assert load_elsewhere(data)(1) == 43 and b"99991" not in data


@pytest.mark.parametrize(
    ("source", "encoding"),
    [
        ("# coding: latin-1\ns = 'é'; f = lambda: 'ü' + s\n", "latin-1"),
        ("s = 'é'\r\n\x0c\r\nif s:\r\n\tdef f():\r\n\t\treturn 'ü' \\\r\n + s", "utf-8-sig"),
    ],
)
def test_files_as_editors_save_them(module_from, load_elsewhere, source, encoding):
    assert load_elsewhere(jx.dumps(module_from(source, encoding)["f"]))() == "üé"


def test_asserts_stay_off_and_warnings_stay_quiet(script, load_elsewhere):
    source = "import cloudpickle_jx, sys\ndef f(x):\n    assert x\n    return x is 0\n"
    script.write("a.py", source + "open('a', 'wb').write(cloudpickle_jx.dumps(f))")
    assert script.python("-O", "a.py").stderr.count("SyntaxWarning") == 1
    assert load_elsewhere((script.folder / "a").read_bytes())(0) is True


def test_the_source_has_no_text_that_optimized_bytecode_lacks(script, load_elsewhere):
    source = """
        import cloudpickle_jx
        def f(x, limit):
            'HIDDEN é'; y = x
            def inner():
                '''HIDDEN
                too'''
                assert limit > len("HIDDEN"), (
                    "HIDDEN"); return y + 1
            assert x, "HIDDEN"
            return inner()
        open("a", "wb").write(cloudpickle_jx.dumps(f))
    """
    script.python("-OO", script.write("a.py", source))
    data = (script.folder / "a").read_bytes()
    assert b"HIDDEN" not in data and load_elsewhere(data)(0, 0) == 1


def test_a_closure_made_by_a_loaded_function_has_its_source(script, load_elsewhere):
    source = "class A:\n  __k = 7\n  def f(self, n): return lambda: n * self.__k"
    (script.folder / "a").write_bytes(jx.dumps(run_cell("maker", source)["A"]))
    script(
        """
        made = pickle.loads(Path("a").read_bytes())().f(6)
        assert "cloudpickle_jx" not in sys.modules
        import cloudpickle_jx
        Path("a").write_bytes(cloudpickle_jx.dumps(made))
        """
    )
    assert load_elsewhere((script.folder / "a").read_bytes())() == 42


def test_a_message_has_no_source_until_it_is_back_and_stored(load_elsewhere):
    function = run_cell("message", "def f(x): return x * 77 + 1")["f"]
    message = messages.dumps_message(function)
    assert b"x * 77" not in message
    with pytest.raises(pickle.UnpicklingError, match="function f, .* a message to a worker"):
        load_elsewhere(message)
    assert load_elsewhere(jx.dumps(pickle.loads(message)))(1) == 78


def test_the_dill_backend_never_runs_another_versions_bytecode(load_elsewhere):
    data = jx.dumps(run_cell("dill", "def f(): return 'first'[:]")["f"], backend="dill")
    assert b"return 'first'" in data and pickle.loads(data)() == load_elsewhere(data)() == "first"
    with pytest.raises(pickle.UnpicklingError, match="function <lambda>, pickled by Python 3"):
        load_elsewhere(jx.dumps(eval("lambda: 'no source'"), backend="dill"))


def test_a_bare_code_object_is_never_run_elsewhere(load_elsewhere):
    data = jx.dumps(compile("1 + 1", "formula", "eval"))
    assert eval(pickle.loads(data)) == 2
    with pytest.raises(pickle.UnpicklingError, match="<module>"):
        load_elsewhere(data)


def test_one_pickler_dumps_a_function_after_a_failure(load_elsewhere):
    function, file = run_cell("again", "f = lambda: 31")["f"], io.BytesIO()
    pickler = jx.Pickler(file)
    with pytest.raises(jx.RefusedError):
        pickler.dump([function, (n for n in ())])
    pickler.dump(function)
    assert load_elsewhere(file.getvalue())() == 31


def test_this_versions_bytecode_is_never_taken_for_anothers():
    """Every function of some large modules, in streams of cloudpickle's own."""
    import argparse
    import asyncio.base_events
    import typing

    for module in (argparse, asyncio.base_events, typing):
        function = define("def f(): pass")["f"]
        function.__code__ = module.__loader__.get_code(module.__name__)
        assert jx.loads(cloudpickle.dumps(function)).__code__.co_names == function.__code__.co_names


@pytest.mark.engine("IPython")
@pytest.mark.skipif(sys.version_info < (3, 11), reason="IPython's current release needs 3.11")
def test_notebook_cells(script, load_elsewhere):
    script(
        """
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell()
        for cell in (
            "%time 1\\nimport asyncio, math\\nawait asyncio.sleep(0)\\ndef f(x): return math.floor(x)",
            "class A:\\n    def g(self): return f(2.5)",
            "lambda: A().g()",
            "import cloudpickle_jx\\nopen('a', 'wb').write(cloudpickle_jx.dumps(_))",
        ):
            shell.run_cell(cell, store_history=True).raise_error()
        """,
        env={"IPYTHONDIR": str(script.folder)},
    )
    assert load_elsewhere((script.folder / "a").read_bytes())() == 2
