"""A program prints the same under install(), with a JVM or without, as on stock Python."""

import multiprocessing
import os
import shutil
import sys
from pathlib import Path

import pytest
from generating import generate
from support import run_command

PROGRAMS = Path(__file__).with_name("programs")

pytestmark = pytest.mark.skipif(
    multiprocessing.get_all_start_methods()[0] != "fork",
    reason="these programs count on fork being the default",
)


def output(folder, mode, *arguments):
    """Each run has its own copy of the folder, since programs write files."""
    copy = shutil.copytree(folder, folder.with_name(f"{folder.name}-{mode}"))
    environment = {"PROGRAM_MODE": mode, "PYTHONUNBUFFERED": "1"}
    result = run_command([sys.executable, *arguments], cwd=copy, env=environment)
    assert "Traceback" not in result.stderr and "cloudpickle_jx" not in result.stderr, result.stderr
    return result.stdout.splitlines()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(PROGRAMS, tmp_path / "programs")


@pytest.mark.parametrize(
    ("arguments", "modes"),
    [
        ("definitions.py", "jvm"),
        ("-m definitions", "jvm"),
        ("sharing.py", "install jvm"),
        ("files.py", "jvm"),
        ("standard_objects.py", "jvm"),
        ("chosen.py", "install jvm"),
        ("outliving.py", "install jvm"),
        pytest.param("libraries.py", "jvm", marks=pytest.mark.engine("torch", "gymnasium", "pandas")),
        pytest.param("epochs.py", "jvm", marks=pytest.mark.engine("torch")),
    ],
)
def test_a_program(folder, arguments, modes):
    expected = output(folder, "stock", *arguments.split())
    assert expected
    for mode in modes.split():
        assert output(folder, mode, *arguments.split()) == expected


@pytest.mark.parametrize("program", ["definitions.py", "standard_objects.py"])
def test_a_program_that_no_import_supplies(folder, program):
    source = (folder / program).read_text()
    assert output(folder, "jvm", "-c", source) == output(folder, "stock", "-c", source)


@pytest.mark.parametrize(
    ("engine", "method", "layout"),
    [
        ("pool", None, "guard"),
        ("executor", None, "no guard"),
        ("process", None, "guard"),
        ("process", None, "imported"),
        ("pool", "spawn", "guard"),
        ("executor", "forkserver", "guard"),
        ("pool", "fork", "no guard"),
    ],
)
def test_a_generated_program(folder, engine, method, layout):
    program, settings = generate(engine, method, layout == "guard")
    (folder / "program.py").write_text(program)
    (folder / "settings.py").write_text(settings)
    arguments = ("-c", "import program") if layout == "imported" else ("program.py",)
    expected = output(folder, "stock", *arguments)
    assert len(expected) > 100 and output(folder, "jvm", *arguments) == expected


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="reads /proc")
def test_what_a_worker_lacks_fails_where_it_is_used(folder):
    seen = dict(line.split("\t") for line in output(folder, "jvm", "lacking.py"))
    assert seen.pop("fine") == "('sent', [1.0])"
    assert "__main__.numbers" in seen.pop("returned")
    paths = {
        "early.get_lock": "early",
        "nested": "nested['parts'][1]",
        "alias": "broken",
        "initializer": "numbers",
    }
    for name, message in seen.items():
        assert message.startswith(f"RefusedError: cannot pickle __main__.{paths.get(name, name)}"), message
    assert "install() before" in seen["early.get_lock"] and "never loads" in seen["broken"]
