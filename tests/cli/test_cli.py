import contextlib
import io
import json
import pickle
import zipfile
from base64 import b64encode

import numpy as np
import pytest
from support import PROTOCOLS, TESTS, WITH_JVM, J, Scripts

import cloudpickle_jx as jx
from cloudpickle_jx import format
from cloudpickle_jx._cli.inspection import inspect
from cloudpickle_jx._cli.main import main

REPORTING = """
import atexit, sys, cloudpickle
atexit.register(lambda: print(sys.modules["__main__"].KEPT))
KEPT = "kept"
print(__name__, sys.argv[1:], cloudpickle.dumps.__module__.split(".")[0])
sys.exit(7)
"""


@pytest.mark.parametrize("target", [["app/main.py"], ["-m", "app.main"], ["app"]])
def test_run_keeps_arguments_and_exit_status(script, target):
    script.write("app/main.py", REPORTING)
    script.write("app/__main__.py", REPORTING)
    result = script.python("-m", "cloudpickle_jx", "run", *target, "--help", "-m", "a b", "--", status=7)
    assert result.stdout == "__main__ ['--help', '-m', 'a b', '--'] cloudpickle_jx\nkept\n"


def test_run_reports_errors_as_python_does(script):
    script.write("app/sibling.py", "")
    script.write("app/main.py", "import sibling\n1 / 0")
    ours = script.python("-m", "cloudpickle_jx", "run", "app/main.py", status=1).stderr
    assert ours == script.python(script.folder / "app/main.py", status=1).stderr
    assert "no such file" in script.python("-m", "cloudpickle_jx", "run", "absent.py", status=2).stderr
    assert (
        "No module named absent"
        in script.python("-m", "cloudpickle_jx", "run", "-m", "absent", status=1).stderr
    )


@pytest.mark.parametrize("target", [["main.py"], ["-m", "main"]])
def test_run_with_workers(script, target):
    script.write("main.py", (TESTS / "cli" / "programs" / "with_workers.py").read_text())
    assert script.python("-m", "cloudpickle_jx", "run", *target).stdout == "True\n"


def command(tmp_path, data, *options):
    (tmp_path / "file").write_bytes(data)
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main(["inspect", *options, str(tmp_path / "file")])
    return status, out.getvalue(), err.getvalue()


BACKENDS = [None, "python", "jpickler"]


@pytest.fixture(scope="module")
def streams(classes, tmp_path_factory):
    """Written in a process of their own, since other tests add jars to this one's class path."""
    script = Scripts(tmp_path_factory.mktemp("streams"))
    script(
        WITH_JVM,
        f"""
        import json, numpy as np
        graph = [J("zoo.Hooked").Box("x" * 500), json.dumps, np.dtype("f4")]
        for backend in {BACKENDS}:
            for protocol in {PROTOCOLS}:
                Path(f"{{backend}}{{protocol}}").write_bytes(jx.dumps(graph, protocol, backend=backend))
        """,
    )
    return script.folder


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_inspect_says_what_a_stream_needs(streams, classes, tmp_path, backend, protocol):
    data = (streams / f"{backend}{protocol}").read_bytes()
    report = json.loads(command(tmp_path, data, "--json")[1])
    assert (report["backend"], report["protocol"], report["format_version"]) == (
        backend or "jvm",
        protocol,
        format.VERSION,
    )
    assert {"json.dumps", "numpy.dtype"} <= set(report["python_names"]) and "zoo.Hooked$Box" in report[
        "java_classes"
    ]
    assert report["classpath"] == [str(classes)]
    assert 500 < report["sizes"]["java"] < report["sizes"]["total"] == len(data)
    assert "  zoo.Hooked$Box\n" in command(tmp_path, data)[1]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_inspect_sees_every_batch_of_another_pickler(jvm, installed, protocol):
    data = pickle.dumps([J("zoo.Plain").Box("x" * 500), J("zoo.Hooked").Box("y" * 500)], protocol)
    report = inspect(data)
    assert {"zoo.Plain$Box", "zoo.Hooked$Box"} <= set(report["java_classes"])
    assert report["backend"] == "jvm" and 1000 < report["sizes"]["java"] < len(data)


def test_inspect_runs_nothing_and_starts_no_jvm(jvm, script):
    class Trap:
        def __reduce__(self):
            return open, ("sprung", "w")

    (script.folder / "a").write_bytes(jx.dumps([Trap(), J("zoo.Plain").Box(1), lambda: np.zeros]))
    result = script(
        """
        from cloudpickle_jx._cli.main import main
        assert main(["inspect", "a"]) == 0 and not {"jpype", "numpy"} & set(sys.modules)
        """
    )
    assert (
        "io.open" in result.stdout
        and "  numpy\n" in result.stdout
        and not (script.folder / "sprung").exists()
    )


def test_inspect_looks_into_a_pickle_inside():
    class Nested:
        def __reduce__(self):
            return pickle.loads, (pickle.dumps(json.dumps),)

    error = ValueError()
    error.__cause__ = KeyError(np.save)
    for protocol in PROTOCOLS[2:]:
        names = inspect(jx.dumps([Nested(), error, pickle.dumps(min)], protocol))["python_names"]
        assert {"json.dumps", "numpy.save"} <= set(names) and "builtins.min" not in names


def test_inspect_reads_any_pickle(tmp_path):
    for path in TESTS.glob("python2/*.pkl"):
        assert "datetime.datetime" in command(tmp_path, path.read_bytes())[1]
    loop = ([],)
    loop[0].append(loop)
    for protocol in PROTOCOLS:
        assert command(tmp_path, pickle.dumps([loop, 2**200, -1, 0.5, True, {1}], protocol))[0] == 0
    report = json.loads(command(tmp_path, pickle.dumps(abs) + pickle.dumps(min) + b"raw data", "--json")[1])
    assert (report["pickles"], report["sizes"]["trailing"]) == (2, 8)
    apart = pickle.dumps(json.dumps) + pickle.dumps([np.load, np.save, io.open, io.BytesIO])
    assert {"numpy.save", "json.dumps"} <= set(inspect(apart)["python_names"])
    assert "\x1b" not in command(tmp_path, b"c\x1b[2Jos\nsystem\n.")[1]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b"PK\x03\x04....", "zip"),
        (b"hello, world\n", "not a pickle"),
        (b"I am a text.\n", "not a pickle"),
        (b"N. B. is a text too", "not a pickle"),
        (pickle.dumps(list(range(99)))[:-9], "cut short"),
        (pickle.dumps(1) + pickle.dumps("second")[:-3], "cut short"),
        (b"\x80\x04\x8e" + b"\xff" * 8, "cut short"),
        (b"\x80\x04h\x07.", "damaged"),
    ],
)
def test_inspect_answers_a_bad_file_with_one_line(tmp_path, data, words):
    status, out, err = command(tmp_path, data)
    assert (status, out, err.count("\n")) == (1, "", 1) and words in err


@pytest.mark.parametrize("fuzzer", ["edited_streams", "random_opcodes", "greedy_inputs"])
def test_inspect_neither_hangs_nor_overallocates(script, fuzzer):
    # In a process of its own: stopping tracemalloc can crash one that has JPype's threads.
    script(f"import conftest; from cli import fuzzing; fuzzing.{fuzzer}()")


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def test_inspect_reads_zip_archives_and_names_what_is_wrong_with_one(tmp_path):
    weights = zipped({"archive/data.pkl": pickle.dumps(np.save, 2), "archive/data/0": b"\x80\x02 raw"})
    attributes = json.dumps({"gamma": 0.9, "env": {":serialized:": b64encode(pickle.dumps(abs, 0)).decode()}})
    model = zipped({"policy.pth": weights, "data": attributes, "system_info.txt": "text"}, zipfile.ZIP_STORED)
    report = json.loads(command(tmp_path, zipped({"m.zip": model, "__MACOSX/._m.zip": "x"}), "--json")[1])
    assert report["members"] == ["m.zip/policy.pth/archive/data.pkl", "m.zip/data/env"]
    assert report["python_names"] == ["__builtin__.abs", "numpy.save"]
    for data, words in (
        (zipped({"notes.txt": "text"}), "holds no pickle"),
        (model[:-30], "cannot be read"),
        (model.replace(b"gamma", b"delta"), "cannot be read"),
        (zipped({"a/data.pkl": pickle.dumps("text")[:-3]}), "a/data.pkl: the stream is cut short"),
        (zipped({"a.zip": zipped({"m.zip": model})}), "nested too deeply"),
    ):
        status, out, err = command(tmp_path, data)
        assert (status, out, err.count("\n")) == (1, "", 1) and words in err


@pytest.mark.engine("torch", "stable_baselines3")
def test_inspect_reads_the_checkpoints_of_torch_and_stable_baselines3(script):
    script(
        WITH_JVM,
        """
        import torch
        from stable_baselines3 import PPO
        jx.install()
        torch.save({"weights": torch.zeros(3), "game": J("zoo.Plain").Box(1)}, "torch.pt")
        model = PPO("MlpPolicy", "CartPole-v1", device="cpu")
        model.game = J("zoo.Plain").Box(1)
        model.save("model")
        """,
    )
    for name, member in (("torch.pt", "torch/data.pkl"), ("model.zip", "data/game")):
        report = json.loads(command(script.folder, (script.folder / name).read_bytes(), "--json")[1])
        assert member in report["members"] and "zoo.Plain$Box" in report["java_classes"]
        assert "torch._utils._rebuild_tensor_v2" in report["python_names"] and report["persistent_ids"]
