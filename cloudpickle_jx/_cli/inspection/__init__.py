"""Says what the pickles in a file need. Nothing from the file is run."""

from __future__ import annotations

import pickle
from typing import Any

from cloudpickle_jx._cli.inspection import archives
from cloudpickle_jx._cli.inspection.machine import Machine
from cloudpickle_jx._cli.inspection.needs import Needs
from cloudpickle_jx._core.stream import seal

_FOREIGN = {
    b"\x1f\x8b": "gzip data; decompress it first",
    b"BZh": "bzip2 data; decompress it first",
    b"\xfd7zXZ": "xz data; decompress it first",
    b"\x93NUMPY": "a NumPy .npy file",
    b"\xac\xed": "a Java serialization stream",
    b"{": "JSON or other text",
    b"[": "JSON or other text",
}


def inspect(data: Any) -> dict[str, Any]:
    """Takes bytes or a memory map. Raises UnpicklingError for what is no whole pickle, nor a zip of some."""
    needs, pickled, trailing = Needs(), 0, 0
    is_archive = data[: len(archives.MAGIC)] == archives.MAGIC
    for place, member in archives.pickles_in(data) if is_archive else [("", data)]:
        try:
            end = _read_pickles(member, needs)
        except pickle.UnpicklingError as error:
            raise pickle.UnpicklingError(f"{place}: {error}" if place else error) from None
        pickled, trailing = pickled + end, trailing + len(member) - end
        needs.report["members"] += [place] if place else []
    if not pickled:
        raise pickle.UnpicklingError("this zip archive holds no pickle that torch or Stable-Baselines3 reads")
    java = needs.java_bytes
    sizes = {"total": len(data), "python": pickled - java, "java": java, "trailing": trailing}
    return {**needs.finished(), "sizes": sizes}


def _read_pickles(data: Any, needs: Needs) -> int:
    """Returns where they end. Raw data may follow, as arrays do in some of joblib's and torch's files."""
    if not len(data):
        raise pickle.UnpicklingError("the file is empty")
    for magic, kind in _FOREIGN.items():
        if data[: len(magic)] == magic:
            raise pickle.UnpicklingError(f"this is not a pickle but {kind}")
    machine, start = Machine(data, needs), 0
    while start < len(data):
        # What starts with PROTO is a pickle, and must be whole.
        is_announced = b"\x80\2" <= data[start : start + 2] <= b"\x80\5"
        if machine.proto >= 2 and not is_announced:
            break
        try:
            seal.check_seal(memoryview(data)[start:])
            start = machine.run(start)
        except pickle.UnpicklingError as error:
            if is_announced:
                raise
            # A few letters of any text can be a pickle of protocol 0. Only white space may follow one.
            if start and (machine.proto or not data[start : start + 9].strip()):
                break
            raise pickle.UnpicklingError(f"this is not a pickle, or {error}") from None
        needs.report["pickles"] += 1
        needs.report["protocol"] = max(needs.report["protocol"], machine.proto)
    return start
