"""The command line: `run` and `inspect`."""

from __future__ import annotations

import argparse
import json
import mmap
import os
import pickle
import sys
from collections.abc import Iterator
from typing import Any

from cloudpickle_jx import __version__
from cloudpickle_jx.errors import printable

_PROGRAM = "cloudpickle-jx"
_TITLES = {"sizes": "bytes", "members": "pickles in the archive", "jvm_options": "JVM options"}


def main(argv: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog=_PROGRAM, description="A drop-in cloudpickle that carries Java objects."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser(
        "run",
        help="run an unchanged program with install() on",
        usage="%(prog)s (script.py | -m module) [ARGS ...]",
    )
    inspect = commands.add_parser("inspect", help="say what a pickle needs, without loading it")
    inspect.add_argument(
        "file", help="a pickle, a file of torch or Stable-Baselines3, or - for standard input"
    )
    inspect.add_argument("--json", action="store_true", help="print the report as JSON")

    # All that follows the program's name is the program's, so argparse must not see it.
    if arguments[:1] == ["run"] and arguments[1:2] not in (["-h"], ["--help"]):
        from cloudpickle_jx._cli.runner import run_module, run_script

        target = arguments[2:] if arguments[1:2] in (["-m"], ["--"]) else arguments[1:]
        if not target:
            run.error("name a script, or a module after -m")
        if arguments[1] == "-m":
            return run_module(target[0], target[1:])
        if not os.path.exists(target[0]):
            return _fail(f"cannot open {target[0]}: no such file", status=2)
        return run_script(target[0], target[1:])
    options = parser.parse_args(arguments)
    return _inspect(options.file, options.json)


def _inspect(path: str, as_json: bool) -> int:
    from cloudpickle_jx._cli.inspection import inspect

    try:
        report = inspect(_contents(path))
    except OSError as error:
        return _fail(f"{path}: {error.strerror}")
    except pickle.UnpicklingError as error:
        return _fail(f"{path}: {error}")
    text = json.dumps(report, indent=2) if as_json else "\n".join(map(printable, _lines(report)))
    encoding = sys.stdout.encoding or "ascii"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
    return 0


class _Map(mmap.mmap):
    def seekable(self) -> Any:
        """zipfile asks, and a map has this method only from Python 3.13 on."""
        return True


def _contents(path: str) -> Any:
    if path == "-":
        return sys.stdin.buffer.read()
    with open(path, "rb") as file:
        # A pipe and an empty file both have size 0, and neither can be mapped.
        return (
            _Map(file.fileno(), 0, access=mmap.ACCESS_READ)
            if os.fstat(file.fileno()).st_size
            else file.read()
        )


def _lines(report: dict[str, Any]) -> Iterator[str]:
    sizes = ", ".join(f"{part} {size:,}" for part, size in report["sizes"].items() if size)
    for key, value in {**report, "sizes": sizes}.items():
        title = _TITLES.get(key, key.replace("_", " ").replace("java", "Java").replace("python", "Python"))
        if type(value) is not list and (value or key == "protocol"):
            yield f"{title}: {value}"
        elif value:
            yield from (f"{title}:", *(f"  {entry}" for entry in value))


def _fail(message: str, status: int = 1) -> int:
    print(printable(f"{_PROGRAM}: {message}"), file=sys.stderr)
    return status
