"""One side of a pair of Pythons: `dump FILE` writes every case, and `load FILE...` checks those of others."""

import linecache
import pickle
import sys
import textwrap
import traceback
import types
from pathlib import Path

import cloudpickle
import python_cases
import version_cases

HERE = sys.version_info[:2]
#: The cases that hold something which an older Python has no counterpart for.
OLDEST_LOADER = {
    "parameter specifications": (3, 10),
    "exception groups": (3, 11),
    "flag boundaries": (3, 11),
    "type parameter syntax": (3, 12),
    "type parameter defaults": (3, 13),
}
#: What the standard library does for these changes with 3.14, so they do not cross from before it.
CHANGED_IN_3_14 = {"annotations in strings", "iterators that have begun"}


def run_cell(name, source, **names):
    """Runs source as a notebook does, where only linecache has the text."""
    source, file = textwrap.dedent(source), f"<cell {name}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    module = types.ModuleType("__main__")
    vars(module).update(names)
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return vars(module)


def dump(path):
    import cloudpickle_jx as jx

    def dumped(name, source):
        return jx.dumps(run_cell(name, source)["obj"])

    cases = {**python_cases.CASES, **version_cases.CASES}
    cases = {name: case for name, case in cases.items() if "exec(" not in case[0]}
    running = {name: (dumped(name, source), check) for name, (source, check) in cases.items()}
    refused = {name: (dumped(name, source), *rest) for name, (source, *rest) in version_cases.REFUSED.items()}
    assert not any(b"PRIVATE REMARK" in data for data, _ in running.values())
    stock = cloudpickle.dumps(run_cell("stock", version_cases.CASES["a schedule"][0])["obj"])
    Path(path).write_bytes(pickle.dumps((HERE, running, refused, stock)))


def check_runs(name, data, check):
    import cloudpickle_jx as jx

    got = pickle.loads(data)
    # As when a model is loaded, trained further and saved: the source must not get lost on the way.
    assert b"not to be found" not in jx.dumps(got)
    run_cell(f"check of {name}", check, got=got)


def check_refused(writer, data, function, oldest):
    if writer == HERE or (oldest and oldest <= HERE):
        assert pickle.loads(data)
        return
    try:
        pickle.loads(data)
    except pickle.UnpicklingError as error:
        expected = "function {}, pickled by Python {}.{}, on Python {}.{}".format(function, *writer, *HERE)
        assert expected in str(error), error
    else:
        raise AssertionError("it was loaded")


def check_stock(writer, data):
    """cloudpickle's own stream has bytecode alone, as have those of release 0.1.0."""
    import cloudpickle_jx as jx

    try:
        function = jx.loads(data)
    except pickle.UnpicklingError as error:
        assert writer != HERE and "another version of Python" in str(error), error
    else:
        assert writer == HERE and function(0) == 15


def load(path):
    writer, running, refused, stock = pickle.loads(Path(path).read_bytes())
    checks = [
        *(
            (name, check_runs, name, *case)
            for name, case in running.items()
            if OLDEST_LOADER.get(name, HERE) <= HERE
            if not (name in CHANGED_IN_3_14 and writer < (3, 14) <= HERE)
        ),
        *((name, check_refused, writer, *case) for name, case in refused.items()),
        ("a stream of cloudpickle's", check_stock, writer, stock),
    ]
    failures = 0
    for name, check, *arguments in checks:
        try:
            check(*arguments)
        except Exception:
            failures += 1
            print(f"FAILED: {name}\n{traceback.format_exc(limit=-2)}")
    print("{}.{} to {}.{}: {} of {} hold".format(*writer, *HERE, len(checks) - failures, len(checks)))
    return failures


if __name__ == "__main__":
    action = {"dump": dump, "load": load}[sys.argv[1]]
    sys.exit(any([action(path) for path in sys.argv[2:]]))  # noqa: C419 (every file is to be tried)
