"""What install() does when a host fails, and for a runtime other than JPype."""

import ast
import warnings
from pathlib import Path
from types import ModuleType

import jpype
import pytest
from support import ROOT, WITH_JVM

import cloudpickle_jx as jx
from cloudpickle_jx import extend
from cloudpickle_jx._hosts import HOSTS
from cloudpickle_jx._install import registry

DRIVERS = Path(__file__).with_name("drivers")


def test_a_host_that_fails_is_undone_and_warned_of_once(monkeypatch, tmp_path):
    class Failing(extend.Host):
        def install(self, module, patches):
            patches.set(module, "first", "patched")
            patches.when_imported("rusty_part", lambda part: part.gone)

        def fall_back(self, module, patches):
            patches.set(module, "refuses", True)

        def is_worker(self):
            raise KeyError("gone too")

    library = ModuleType("rusty")
    vars(library).update(__version__="0.3", first="stock")
    monkeypatch.setitem(registry.sys.modules, "rusty", library)
    monkeypatch.setattr(registry, "ENTRIES", list(registry.ENTRIES))
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "rusty_part.py").touch()
    extend.register_host("rusty", Failing)
    extend.register_host("rusty", lambda module, patches: patches.set(module, "second", "patched"))
    with warnings.catch_warnings(record=True) as caught, jx.install():
        warnings.simplefilter("always")
        assert library.first == "patched"
        import rusty_part  # noqa: F401

        assert (library.first, library.second, library.refuses) == ("stock", "patched", True)
        assert not extend.is_worker()
    [warning] = caught
    assert "rusty 0.3" in str(warning.message) and not hasattr(library, "refuses")


def test_no_host_imports_the_module_that_it_waits_for():
    """A worker that imported the host first would find it half made when that module is done."""
    for module, host in HOSTS:
        source = ROOT / "cloudpickle_jx" / f"{host.partition(':')[0].replace('.', '/')}.py"
        top = ast.parse(source.read_text(encoding="utf-8")).body
        imported = [line.module for line in top if isinstance(line, ast.ImportFrom)]
        imported += [alias.name for line in top if isinstance(line, ast.Import) for alias in line.names]
        # This one imports modules of the standard library that every process has.
        assert module not in imported or "library_state" in host, host


@pytest.mark.engine("dask")
def test_a_dask_whose_tokens_cannot_be_adapted_refuses_java_objects(script):
    script(
        WITH_JVM,
        """
        import numpy as np, pytest
        from dask.base import tokenize

        stock = tokenize([3, "a"])
        del sys.modules[tokenize.__module__].identity
        with pytest.warns(RuntimeWarning, match="cannot adapt dask 20"):
            jx.install()
        assert tokenize([3, "a"]) == stock
        three = J("java.lang.Long")(3)
        for value in (three, {"n": [three]}, np.array([three, None])):
            with pytest.raises(jx.RefusedError, match="2024.8 or later"):
                tokenize(value)
        """,
    )


@pytest.mark.engine("mpire")
def test_mpire_imported_in_a_function(script):
    source = """
        def main():
            from mpire import WorkerPool
            with WorkerPool(1) as pool:
                assert pool.map(abs, [-1]) == [1]
        jx.install(), main()
        """
    assert "cannot adapt" not in script(WITH_JVM, source).stderr


@pytest.mark.engine("jnius")
def test_pyjnius(script):
    script.python(DRIVERS / "pyjnius_pool.py", env={"JVM_PATH": jpype.getDefaultJVMPath()})


def test_uninstall_undoes_what_a_load_patched(script):
    script(WITH_JVM, "jx.install(); Path('list.pkl').write_bytes(jx.dumps(J('java.util.ArrayList')([1])))")
    script(
        """
        import copyreg, jpype, cloudpickle_jx as jx
        hints = jpype._jcustomizer.JClassHints
        def state():
            functions = jpype.startJVM, jpype.JClass.__new__, copyreg.pickle
            names = {"__reduce_ex__", "__copy__", "__deepcopy__"} & vars(jpype.JObject.__base__).keys()
            return functions, names, dict(vars(hints)), dict(copyreg.dispatch_table)
        before = state()
        items = pickle.loads(Path("list.pkl").read_bytes())
        assert jx.loads(jx.dumps(items)) == pickle.loads(pickle.dumps(items)) == items and state() != before
        jx.uninstall()
        assert state() == before
        assert jx.loads(jx.dumps(items)) == items
        """
    )
