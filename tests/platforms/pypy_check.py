"""Python objects on PyPy, here and in workers. It needs only cloudpickle, so that it starts quickly."""

import multiprocessing
import pickle
import sys
import textwrap
import traceback

import cloudpickle
import python_cases
import version_cases
from version_pairs import run_cell

import cloudpickle_jx as jx


def outcome(name, source, check, dumps):
    """None if the copy behaves, or else the error."""
    try:
        run_cell(name, check, got=pickle.loads(dumps(run_cell(name, source)["obj"])))
    except Exception:
        return traceback.format_exc(limit=-2)


def main():
    cases = {**python_cases.CASES, **version_cases.CASES}
    failed = {name: error for name, case in cases.items() if (error := outcome(name, *case, jx.dumps))}
    # Some cases need what only CPython has. cloudpickle fails those too.
    worse = {
        name: error for name, error in failed.items() if not outcome(name, *cases[name], cloudpickle.dumps)
    }
    for name, error in worse.items():
        print(f"FAILED: {name}\n{textwrap.indent(error, '  ')}")
    print(f"{len(cases) - len(failed)} passed, {len(worse)} failed, {len(failed) - len(worse)} skipped")
    assert not worse and len(failed) < len(cases) / 4, sorted(failed)

    offset = 2
    assert jx.json.loads(jx.json.dumps({"add": lambda n: n + offset}))["add"](1) == 3
    assert jx.fingerprint({"a", "b"}) == jx.fingerprint({"b", "a"}) != jx.fingerprint({"a"})
    jx.install()
    for method in (None, "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.apply(lambda n: lambda: n + offset, (1,))() == 3


if __name__ == "__main__":
    assert sys.implementation.name == "pypy"
    main()
