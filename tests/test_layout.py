"""The package's shape. import-linter checks its layers, from the list in pyproject.toml."""

import graphlib
import pkgutil

import grimp
from support import ROOT

import cloudpickle_jx


def test_no_modules_import_each_other():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("cloudpickle_jx", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("cloudpickle_jx._jvm.objects.table") < order.index("cloudpickle_jx.format")


def test_the_top_holds_only_what_is_public():
    found = list(pkgutil.iter_modules(cloudpickle_jx.__path__))
    assert {each.name for each in found if not each.ispkg} == {
        "__main__",
        "errors",
        "extend",
        "format",
        "json",
    }
    assert [each.name for each in found if each.ispkg and not each.name.startswith("_")] == []


def test_the_manual_names_every_part():
    manual = (ROOT / "docs/development.md").read_text(encoding="utf-8")
    package = ROOT / "cloudpickle_jx"
    files = [path.name for path in [*package.glob("*.py"), *package.glob("_core/*.py")]]
    folders = [f"{path.parent.name}/" for path in package.glob("*/**/__init__.py")]
    assert [name for name in files + folders if f"`{name}`" not in manual] == []
