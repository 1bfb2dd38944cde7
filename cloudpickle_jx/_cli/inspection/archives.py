"""Finds the pickles inside the zip files of `torch.save` and of Stable-Baselines3."""

from __future__ import annotations

import base64
import io
import json
import lzma
import pickle
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from cloudpickle_jx.errors import damaged

MAGIC = b"PK\x03\x04"
#: Stable-Baselines3 puts torch's archives inside its own, and a user may zip that again.
_MAX_NESTING = 3
#: How much more than the file's own size may be unpacked.
_MAX_GROWTH = 1 << 30
_PICKLES, _ARCHIVES = (".pkl", ".pickle"), (".pth", ".pt", ".zip")
#: Stable-Baselines3's member "data" is JSON. An attribute that JSON cannot hold has its pickle at this key.
_SERIALIZED = ":serialized:"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


def pickles_in(data: Any) -> Iterator[tuple[str, bytes]]:
    """Each pickle, with the place where it lies. Tensors lie beside the pickles, and are not read."""
    try:
        yield from _Unpacker(len(data)).pickles(
            data if hasattr(data, "seekable") else io.BytesIO(data), "", 1
        )
    except _ZIP_ERRORS as error:
        raise pickle.UnpicklingError(f"this zip archive cannot be read: {error}") from None


class _Unpacker:
    def __init__(self, size: int) -> None:
        self._bytes_left = size + _MAX_GROWTH

    def pickles(self, file: Any, place: str, nesting: int) -> Iterator[tuple[str, bytes]]:
        if nesting > _MAX_NESTING:
            raise damaged("its zip archives are nested too deeply")
        with zipfile.ZipFile(file) as archive:
            # Where the end is cut off, zipfile finds the end of an archive inside, and reads that one.
            if all(member.header_offset for member in archive.infolist()):
                raise zipfile.BadZipFile("it is cut short")
            for member in archive.infolist():
                name, path = member.filename.rpartition("/")[2], place + member.filename
                # macOS zips a file's attributes under such a name.
                if name.startswith("._") or not (name == "data" or name.endswith(_PICKLES + _ARCHIVES)):
                    continue
                self._spend(member)
                with archive.open(member) as opened:
                    is_archive = opened.read(len(MAGIC)) == MAGIC
                    opened.seek(0)
                    if is_archive:
                        yield from self.pickles(opened, f"{path}/", nesting + 1)
                    elif name == "data":
                        yield from _serialized_attributes(opened.read(member.file_size), path)
                    else:
                        yield path, opened.read(member.file_size)

    def _spend(self, member: zipfile.ZipInfo) -> None:
        is_read_in_place = member.compress_type == zipfile.ZIP_STORED and member.filename.endswith(_ARCHIVES)
        self._bytes_left -= 0 if is_read_in_place else member.file_size
        if self._bytes_left < 0:
            raise pickle.UnpicklingError("this zip archive grows by more than 1 GiB; unzip it first")


def _serialized_attributes(text: bytes, path: str) -> Iterator[tuple[str, bytes]]:
    if _SERIALIZED.encode() in text:
        attributes = json.loads(text)
        for name, value in attributes.items() if isinstance(attributes, dict) else ():
            if isinstance(value, dict) and isinstance(value.get(_SERIALIZED), str):
                yield f"{path}/{name}", base64.b64decode(value[_SERIALIZED])
