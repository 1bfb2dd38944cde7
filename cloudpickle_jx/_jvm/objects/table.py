"""The loading side: the table that a stream's Java objects are taken from."""

from __future__ import annotations

import contextlib
import functools
import importlib
import pickle
import zlib
from typing import Any

from cloudpickle_jx.errors import damaged

from cloudpickle_jx._jvm.process import launch  # isort: skip (explains a missing JPype, so it goes first)

import jpype

from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects import callbacks, handles
from cloudpickle_jx._jvm.objects.buffers import pinned

# A stream calls the table with a slot number, or with one of these and its arguments. They are
# numbers because pickle would memoize strings, and the numbers are part of the format.
FINISH = -1
SUPPLY = -2
SUPPLY_ARRAY = -3
SUPPLY_EARLIER = -4
RELEASE = -5
CLOSE = -6
CAST = -7
CLASS = -8
MEMBER = -9
PACKAGE = -10
PROXY = -11
FUNCTIONAL = -12


def text_checksum(*texts: str) -> int:
    return zlib.crc32("\n".join(texts).encode("utf-8", "surrogatepass"))


def open_table(description: str, classes: str, modules: str, checksum: int, *records: Any) -> Table:
    if text_checksum(description, classes, modules) != checksum:
        raise damaged("the checksum of its JVM description is wrong")
    launch.ensure_started(description)
    try:
        _require(classes, modules, description)
    except jpype.JException as error:
        raise _explained(error) from error
    return Table(records)


@functools.lru_cache(maxsize=64)
def _require(classes: str, modules: str, description: str) -> None:
    """Fails here, with the cause, and not later inside the import of some module of the user's."""
    finder = helper().classes
    if not len(finder.missing(classes)):
        return
    # One of the modules may put its own jar on the class path.
    for module in modules.split():
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    if missing := str(finder.missing(classes)):
        raise pickle.UnpicklingError(
            f"Java class not found: {missing}. {launch.class_path_advice(description)}"
        )


def _explained(error: Any) -> pickle.UnpicklingError:
    ours = isinstance(error, helper().LoadFailure)
    return pickle.UnpicklingError(f"cannot load Java objects: {error.getMessage() if ours else error}")


class Table:
    def __init__(self, records: Any) -> None:
        self._records = records
        self._reader: Any = None
        #: A Java array of every root, once they are known to be finished.
        self._roots: Any = None
        #: By node: what Python supplied, as Python knows it.
        self._supplied: dict[int, Any] = {}

    def __call__(self, code: int, *arguments: Any) -> Any:
        if code >= 0 and self._roots is not None:
            return self._roots[code]
        try:
            return self._root(code) if code >= 0 else _OPERATIONS[code](self, *arguments)
        except jpype.JException as error:
            raise _explained(error) from error

    def reader(self) -> Any:
        """Reads the records at the first need, by which time the user's modules have had their say."""
        if self._reader is None:
            java = helper()
            self._reader = java.GraphReader(java.classes)
            (data, checksum), self._records = self._records, None
            with pinned(data) as (address, size):
                roots = self._reader.read(address, size, checksum)
            self._roots = None if java.converts_strings else roots
        return self._reader

    def _root(self, slot: int) -> Any:
        reader = self.reader()
        return _as_java(reader.root(slot)) if self._roots is None else self._roots[slot]

    def _finish(self, slot: int, *loaded_first: Any) -> Any:
        return _as_java(self.reader().finishRoot(slot))

    def _supply(self, node: int, value: Any) -> Any:
        if node not in self._supplied:
            try:
                self.reader().supply(node, value)
            except TypeError as error:
                raise pickle.UnpicklingError(
                    f"a reducer rebuilt a Java object as a {type(value).__name__}, which Java cannot hold"
                ) from error
        return self._supplied.setdefault(node, value)

    def _supply_array(self, node: int, type_name: str, data: Any, checksum: int) -> Any:
        with pinned(data) as (address, size):
            self.reader().supplyArray(node, type_name, address, size, checksum)
        return self.reader().object(node)

    def _supply_earlier(self, node: int, earlier: Table, earlier_node: int) -> Any:
        supplied = earlier._supplied
        value = supplied[earlier_node] if earlier_node in supplied else earlier.reader().object(earlier_node)
        return self._supply(node, value)

    def _release(self, end: int) -> None:
        self.reader().release(end)

    def close(self) -> Table:
        if self._reader is not None:
            self._reader.settle()
        return self


def _as_java(root: Any) -> Any:
    """Under convertStrings, a Java String comes out of any call as a Python one."""
    return jpype.JObject(root, jpype.JString) if type(root) is str else root


_OPERATIONS: dict[int, Any] = {
    FINISH: Table._finish,
    SUPPLY: Table._supply,
    SUPPLY_ARRAY: Table._supply_array,
    SUPPLY_EARLIER: Table._supply_earlier,
    RELEASE: Table._release,
    CLOSE: Table.close,
    CAST: lambda table, obj, cls: obj if type(obj) is cls else jpype.JObject(obj, cls),
    CLASS: lambda table, name: handles.find_class(name),
    MEMBER: lambda table, *arguments: handles.find_member(*arguments),
    PACKAGE: lambda table, *arguments: handles.find_package(*arguments),
    PROXY: lambda table, *arguments: callbacks.make_proxy(*arguments),
    FUNCTIONAL: lambda table, *arguments: callbacks.make_functional(*arguments),
}
