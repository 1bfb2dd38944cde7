"""The jar in which a package or class travels."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import io
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath


@dataclasses.dataclass(frozen=True)
class Jar:
    #: Of the package or class that was registered.
    name: str
    data: bytes = dataclasses.field(repr=False)

    @classmethod
    def of(cls, name: str, files: Mapping[str, bytes]) -> Jar:
        """The same files always give the same bytes."""
        # JPype finds a package by its folder's entry.
        folders = {f"{folder}/" for path in files for folder in PurePosixPath(path).parents if folder.name}
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for path in sorted({*folders, *files}):
                archive.writestr(zipfile.ZipInfo(path), files.get(path, b""), zipfile.ZIP_DEFLATED)
        return cls(name, data.getvalue())

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @functools.cached_property
    def class_files(self) -> dict[str, bytes]:
        """By class name."""
        with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            paths = archive.namelist()
            return {name: archive.read(file_of(name)) for name in class_names(paths)}


def class_names(paths: Iterable[str]) -> list[str]:
    return [path.removesuffix(".class").replace("/", ".") for path in paths if path.endswith(".class")]


def file_of(class_name: str) -> str:
    return f"{class_name.replace('.', '/')}.class"
