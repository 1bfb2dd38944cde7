"""The package's shape. import-linter checks its layers, from the list in pyproject.toml."""

import graphlib
import pkgutil

import grimp

import cloudpickle_jx


def test_no_modules_import_each_other():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("cloudpickle_jx", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("cloudpickle_jx.extend") < order.index("cloudpickle_jx._jvm.objects.table")


def test_the_top_holds_only_what_is_public():
    found = list(pkgutil.iter_modules(cloudpickle_jx.__path__))
    assert {each.name for each in found if not each.ispkg} == {
        "__main__",
        "errors",
        "extend",
        "format",
        "json",
        "testing",
    }
    assert [each.name for each in found if each.ispkg and not each.name.startswith("_")] == []
