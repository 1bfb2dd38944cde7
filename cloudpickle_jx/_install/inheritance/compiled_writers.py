"""Libraries that empty a file in compiled code, past `open`. In a worker's import they get a scratch file."""

from __future__ import annotations

import functools
import os
import tempfile
from types import ModuleType
from typing import Any, Callable, NamedTuple

from cloudpickle_jx._install.patches import Patches


class _Writer(NamedTuple):
    module: str
    function: str
    #: The parameter that names the file, and its position, counting `self`.
    parameter: str
    position: int = 1
    #: The values of `mode`, the next parameter, with which it empties the file. None if it always does.
    modes: tuple[str, ...] | None = None


_WRITERS = (
    _Writer("h5py", "File.__init__", "name", modes=("w", "w-", "x")),
    _Writer("pandas", "DataFrame.to_parquet", "path"),
    _Writer("pyarrow", "OSFile", "path", 0, ("w", "wb")),
    _Writer("pyarrow", "output_stream", "source", 0),
    _Writer("pyarrow.csv", "write_csv", "output_file"),
    _Writer("pyarrow.dataset", "write_dataset", "base_dir"),
    _Writer("pyarrow.feather", "write_feather", "dest"),
    _Writer("pyarrow.ipc", "RecordBatchFileWriter.__init__", "sink"),
    _Writer("pyarrow.ipc", "RecordBatchStreamWriter.__init__", "sink"),
    _Writer("pyarrow.parquet", "ParquetWriter.__init__", "where"),
    _Writer("torch", "save", "f"),
)


def redirect_compiled_writers(patches: Patches, is_spared: Callable[[Any], bool]) -> None:
    def write(writer: _Writer, original: Any, /, *arguments: Any, **options: Any) -> Any:
        at = writer.position
        path: Any = arguments[at] if len(arguments) > at else options.get(writer.parameter)
        mode = arguments[at + 1] if len(arguments) > at + 1 else options.get("mode")
        empties = isinstance(path, (str, os.PathLike)) and (writer.modes is None or mode in writer.modes)
        if not (empties and is_spared(path)):
            return original(*arguments, **options)
        folder = tempfile.TemporaryDirectory()
        patches.on_undo(folder.cleanup)
        scratch = os.path.join(folder.name, os.path.basename(path))
        if len(arguments) > at:
            result = original(*arguments[:at], scratch, *arguments[at + 1 :], **options)
        else:
            result = original(*arguments, **{**options, writer.parameter: scratch})
        opened = arguments[0] if writer.function.endswith("__init__") else result
        if opened is not None:
            # A task that uses it then fails, where it would have read or filled the scratch file unawares.
            patches.on_undo(opened.close)
        return result

    def patch(writer: _Writer, module: ModuleType) -> None:
        cls, _, name = writer.function.rpartition(".")
        owner = getattr(module, cls, None) if cls else module
        # Another version of the library may lack it.
        if owner is not None and hasattr(owner, name):
            patches.wrap(owner, name, functools.partial(write, writer))

    for writer in _WRITERS:
        patches.when_imported(writer.module, functools.partial(patch, writer))
