"""What streams name: the functions of format.py, and the package's public names."""

import inspect
import pickle
import pickletools

import pytest
from support import TESTS

import cloudpickle_jx as jx
from cloudpickle_jx import format

STORED = [
    function
    for name, function in vars(format).items()
    if inspect.isfunction(function) and function.__module__ == format.__name__ and name[0] != "_"
    if list(inspect.signature(function).parameters)[0] == "version" and name != "check_version"
]


@pytest.mark.parametrize("function", STORED)
def test_a_newer_stream_is_told_apart_before_its_arguments(function):
    with pytest.raises(pickle.UnpicklingError, match="upgrade cloudpickle_jx"):
        function(format.VERSION + 1, *range(30))


def test_public_names_are_stored_under_public_modules():
    exported = [getattr(module, name) for module in (jx, jx.json) for name in module.__all__]
    exported += [jx.Pickler.dump, jx.Carrier.opener]
    for pickler in (jx, pickle):
        data = pickler.dumps(exported, 2)
        assert pickle.loads(data) == exported
        named = [argument for opcode, argument, _ in pickletools.genops(data) if opcode.name == "GLOBAL"]
        assert "cloudpickle_jx dumps" in named
        assert [name for name in named if name.startswith("cloudpickle_jx._")] == []


def test_a_function_that_happens_to_spell_a_private_module():
    stored = jx.dumps(lambda context: jx.dumps(context._jvm.stream), 2)
    assert b"cloudpickle_jx._" not in stored


@pytest.mark.parametrize("loader", ["pickle", "cloudpickle_jx"])
def test_the_names_that_version_1_stored(script, loader):
    script.python(TESTS / "core" / "programs" / "load_version1_names.py", loader)
