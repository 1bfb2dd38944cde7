"""Says what the pickles in a file need. Nothing from the file is run."""

from __future__ import annotations

import pickle
from typing import Any

from cloudpickle_jx._cli.inspection import archives
from cloudpickle_jx._cli.inspection.machine import Machine
from cloudpickle_jx._cli.inspection.report import Report
from cloudpickle_jx._core.stream import seal
from cloudpickle_jx._core.stream.opcodes import BufferSource
from cloudpickle_jx.errors import damaged

_FOREIGN = {
    b"\x1f\x8b": "gzip data; decompress it first",
    b"BZh": "bzip2 data; decompress it first",
    b"\xfd7zXZ": "xz data; decompress it first",
    b"\x93NUMPY": "a NumPy .npy file",
    b"\xac\xed": "a Java serialization stream",
    b"{": "JSON or other text",
    b"[": "JSON or other text",
}


def inspect(data: Any) -> Report:
    """Takes bytes or a memory map. Raises UnpicklingError for what is no whole pickle, nor a zip of some."""
    report = Report(total_bytes=len(data))
    if data[: len(archives.MAGIC)] != archives.MAGIC:
        _add_pickles(data, report)
        return report
    for place, member in archives.pickles_in(data):
        try:
            _add_pickles(member, report)
        except pickle.UnpicklingError as error:
            raise pickle.UnpicklingError(f"{place}: {error}") from None
        report.members.append(place)
    if not report.members:
        raise pickle.UnpicklingError(
            "this zip archive holds no pickle that torch or Stable-Baselines3 would read"
        )
    return report


def _add_pickles(data: Any, report: Report) -> None:
    if not len(data):
        raise pickle.UnpicklingError("the file is empty")
    for magic, kind in _FOREIGN.items():
        if data[: len(magic)] == magic:
            raise pickle.UnpicklingError(f"this is not a pickle but {kind}")
    source = BufferSource(data)
    machine = Machine(report, 0)
    while source.position < len(data):
        start = source.position
        # Raw data may follow the pickles. But what starts with PROTO is a pickle, and must be whole.
        announced = data[start : start + 1] == pickle.PROTO and data[start + 1 : start + 2] in (
            b"\2",
            b"\3",
            b"\4",
            b"\5",
        )
        try:
            if start and machine.protocol >= 2 and not announced:
                raise damaged("no pickle starts here")
            seal.check_seal(memoryview(data)[start:])
            machine.run(source)
        except pickle.UnpicklingError as error:
            # A few letters of any text can be a pickle of protocol 0, so after one of those only
            # white space counts as trailing data.
            if start and not announced and (machine.protocol or not data[start : start + 9].strip()):
                report.trailing_bytes += len(data) - start
                break
            if announced:
                raise
            raise pickle.UnpicklingError(f"this is not a pickle, or {error}") from None
        report.pickles += 1
        report.pickle_bytes += source.position - start
        report.protocol = max(report.protocol, machine.protocol)
