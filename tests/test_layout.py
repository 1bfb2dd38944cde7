"""The package's shape. import-linter checks Python's layers, from the list in pyproject.toml."""

import graphlib
import pkgutil
import re
import subprocess
from pathlib import Path

import grimp
import pytest

import cloudpickle_jx

JVM = Path(cloudpickle_jx.__file__).with_name("_jvm")
#: The Java helper's packages, from the bottom up. Each may use only those on lower floors.
FLOORS = [
    [""],
    ["access"],
    ["io", "classfile", "recipes"],
    ["statics", "codec"],
    ["containers", "iterators", "lambdas"],
    ["jdk"],
    ["objects"],
    ["catalog"],
    ["staticcodecs"],
    ["write"],
    ["read"],
    ["copy", "explain"],
    ["version2"],
    ["version1"],
]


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


def faults_of(uses):
    """A cycle needs a use that does not go down, so it shows as one of these."""
    floor = {package: number for number, packages in enumerate(FLOORS) for package in packages}
    return sorted(
        f"{user} uses {used}" if user in floor else f"{user} is on no floor"
        for user, used in uses
        if user not in floor or floor.get(used, -1) >= floor[user]
    )


def test_java_packages_use_only_lower_floors():
    command = ["jdeps", "-verbose:package", JVM / "helper.jar"]
    report = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    uses = re.findall(r"^ +cloudpicklejx\.?(\S*) +-> (\S+)", report, re.MULTILINE)
    assert faults_of((user, re.sub(r"^cloudpicklejx\.?", "", used)) for user, used in uses) == []
    assert {user for user, _ in uses} == {package for floor in FLOORS for package in floor}


@pytest.mark.parametrize(
    ("uses", "fault"),
    [
        ([("write", "codec"), ("codec", "write")], "codec uses write"),
        ([("copy", "explain")], "copy uses explain"),
        ([("read", "version2")], "read uses version2"),
        ([("attic", "java.lang")], "attic is on no floor"),
    ],
)
def test_the_check_of_floors_can_fail(uses, fault):
    assert faults_of(uses) == [fault]
