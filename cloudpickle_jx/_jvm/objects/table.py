"""The loading side: the table that a stream's Java objects are taken from."""

from __future__ import annotations

import contextlib
import importlib
import itertools
import pickle
import sys
import weakref
import zlib
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx.errors import damaged

from cloudpickle_jx._jvm.process import launch  # noqa: F401  # isort: skip (explains a missing JPype)

import jpype

from cloudpickle_jx._jvm import left_out
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects import callbacks, handles, load_statics
from cloudpickle_jx._jvm.objects.buffers import pinned
from cloudpickle_jx._jvm.objects.load_end import after_load
from cloudpickle_jx._jvm.process import class_path, on_demand, status

# A stream calls the table with a root's number, or with one of these and its arguments. They are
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
# These are for other picklers, which write the records in several batches.
REQUIRE = -13
READ = -14
CLOSE_WHEN_DROPPED = -15

IMPLEMENTATION = -16
ROOTS_FROM = -17
LEAVE_OUT = -18
PACKET_READER = -19

_MOST_REMEMBERED = 256
#: By checksum: requirements that are met for good. A JVM loses no class, and uninitializes none.
_met: dict[int, tuple[str, str, str]] = {}


def text_checksum(*texts: str) -> int:
    return zlib.crc32("\n".join(texts).encode("utf-8", "surrogatepass"))


def open_table(
    version: int, description: str, classes: str, modules: str, checksum: int, data: Any, data_checksum: int
) -> Table:
    records = version, data, data_checksum
    return Table(records, require(description, classes, modules, checksum, records))


def require(description: str, classes: str, modules: str, checksum: int, records: Any = None) -> str:
    """Makes sure that a JVM runs, and that it has these classes. Returns those not initialized so far."""
    if _met.get(checksum) == (description, classes, modules) and not status.is_forked():
        return ""
    if text_checksum(description, classes, modules) != checksum:
        raise damaged("the checksum of its JVM description is wrong")
    was_running = status.is_running()
    on_demand.start_after_imports(description, modules.split())
    try:
        # The import that starts a JVM may initialize classes too.
        new_classes = load_statics.new_classes(classes) if was_running else classes
        _require_classes(classes, modules, description, records)
    except jpype.JException as error:
        raise _explained(error) from error
    if not new_classes:
        if len(_met) == _MOST_REMEMBERED:
            _met.clear()
        _met[checksum] = description, classes, modules
    return new_classes


def _require_classes(classes: str, modules: str, description: str, records: Any) -> None:
    """Fails here, with the cause, and not later inside the import of some module of the user's."""
    finder = helper().classes
    if not len(finder.missing(classes)):
        return
    # One of the modules may put its own jar on the class path.
    for module in modules.split():
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    if missing := str(finder.missing(classes)):
        this_jdk = int(helper().Jdk.VERSION)
        message = class_path.missing_classes_message(missing.split(", "), description, this_jdk)
        raise pickle.UnpicklingError(f"{message}\n{_changes_in(*records) if records else ''}".rstrip())


def _changes_in(version: int, data: Any, checksum: int) -> str:
    """A class that has been renamed is seldom the only one that has changed."""
    java = helper()
    with pinned(data) as (address, size):
        return str(java.GraphReader(java.classes, version).listChanges(address, size, checksum))


def _explained(error: Any) -> pickle.UnpicklingError:
    ours = isinstance(error, helper().LoadFailure)
    return pickle.UnpicklingError(f"cannot load Java objects: {error.getMessage() if ours else error}")


class Table:
    """The Java objects of one stream, as they are loaded."""

    _has_no_closing_call = False
    _on_drop: Any = None
    _reader: Any = None
    #: The first root, while every root is known to be finished.
    _first: Any = None
    #: Then also, from the second root that is asked for: a Java array of them all.
    _roots: Any = None

    def __init__(self, records: Any, new_classes: str = "") -> None:
        self._records = records
        self._new_classes = new_classes
        #: By node: what Python supplied, as Python knows it.
        self._supplied: dict[int, Any] = {}

    def __call__(self, code: int, *arguments: Any) -> Any:
        if code >= 0 and self._roots is not None:
            return self._roots[code]
        try:
            result = self._root(code) if code >= 0 else _OPERATIONS[code](self, *arguments)
        except jpype.JException as error:
            self._end_load(succeeded=False)
            raise _explained(error) from error
        if self._has_no_closing_call and code != CLOSE and self._reader.hasWorkAtEnd():
            after_load(sys._getframe(), self._end_load)
        return result

    def reader(self) -> Any:
        """Reads the records at the first need, by which time the user's modules have had their say."""
        if self._reader is None:
            java = helper()
            (version, data, checksum), self._records = self._records, None
            self._reader = java.GraphReader(java.classes, version)
            if self._new_classes:
                self._reader.statics.expect(self._new_classes)
            with pinned(data) as (address, size):
                self._first = self._reader.read(address, size, checksum)
            if self._first is None:
                self._warn()
        return self._reader

    def _warn(self) -> None:
        if not self._has_no_closing_call:
            load_statics.pass_on_warnings(self._reader)

    def _require(self, *arguments: Any) -> None:
        if new_classes := require(*arguments):
            self.reader().statics.expect(new_classes)

    def _class(self, name: str) -> Any:
        # The records hold the class's counters, even where they hold no object.
        self.reader()
        return handles.find_class(name)

    def _read(self, position: int, data: Any, checksum: int) -> None:
        reader = self.reader()
        reader.checkPosition(position)
        self._first = self._roots = None
        with pinned(data) as (address, size):
            if next(_detached(reader.read, address, size, checksum)) is None:
                self._warn()

    def _packet_reader(self) -> Callable[[bytes], Any]:
        """A function that reads a batch with one root and no externals, and returns that root."""
        reader = self.reader()
        self._first = self._roots = None
        read = reader.readPacket

        def read_packet(packet: bytes) -> Any:
            try:
                root = read(packet)
            except jpype.JException as error:
                raise _explained(error) from error
            if root is None:
                self._warn()
                return self(reader.rootCount() - 1)
            return _as_java(root) if type(root) is str else root

        return read_packet

    def _close_when_dropped(self) -> None:
        """For another pickler's stream. If `after_load` cannot act, it ends as its memo goes."""
        self._has_no_closing_call = True
        self._on_drop = self._on_drop or weakref.finalize(self, _settle, self.reader())
        self._on_drop.atexit = False

    def _end_load(self, succeeded: bool) -> None:
        if self._has_no_closing_call and succeeded:
            self(CLOSE)
        elif self._on_drop is not None:
            # No singleton is to take the state of a load that has failed.
            self._on_drop.detach()

    def _root(self, number: int) -> Any:
        reader = self.reader()
        if number == 0 and self._first is not None:
            return _as_java(self._first)
        roots = self._all_roots()
        return _as_java(reader.root(number)) if roots is None else roots[number]

    def _all_roots(self) -> Any:
        reader = self.reader()
        if self._roots is None and self._first is not None and not helper().converts_strings:
            self._roots = reader.roots()
        return self._roots

    def _roots_from(self, first: int) -> Callable[[], Any]:
        """A function that returns this root, and at each later call the next."""
        roots = self._all_roots()
        return map(self if roots is None else roots.__getitem__, itertools.count(first)).__next__

    def _finish(self, number: int, *loaded_first: Any) -> Any:
        return _as_java(next(_detached(self.reader().finishRoot, number)))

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

    def _release(self, end: int, *incomplete: int) -> None:
        """`incomplete` are the nodes that `copy_without` applies to."""
        next(_detached(self.reader().release, end))
        left_out.complete(self._reader.object(node) for node in incomplete)

    def close(self) -> Table:
        """Every Python object is complete now, so hash tables with keys that call Python can be checked."""
        if self._reader is not None:
            _settle(self._reader)
        return self


def _detached(method: Any, *arguments: int) -> Iterator[Any]:
    """Makes a call from a frame that does not lead back to the unpickler's, as a generator's does not.

    Java may keep the error of a callback that was not complete yet, and with it the callers' frames.
    """
    yield method(*arguments)


def _settle(reader: Any) -> None:
    if status.is_usable() and reader.settle():
        load_statics.pass_on_warnings(reader)


def _as_java(root: Any) -> Any:
    """Under convertStrings, a Java String comes out of any call as a Python one."""
    return jpype.JObject(root, jpype.JString) if type(root) is str else root


_OPERATIONS: dict[int, Any] = {
    ROOTS_FROM: Table._roots_from,
    FINISH: Table._finish,
    SUPPLY: Table._supply,
    SUPPLY_ARRAY: Table._supply_array,
    SUPPLY_EARLIER: Table._supply_earlier,
    RELEASE: Table._release,
    CLOSE: Table.close,
    REQUIRE: Table._require,
    READ: Table._read,
    PACKET_READER: Table._packet_reader,
    CLOSE_WHEN_DROPPED: Table._close_when_dropped,
    CAST: lambda table, obj, cls: obj if type(obj) is cls else jpype.JObject(obj, cls),
    CLASS: Table._class,
    LEAVE_OUT: lambda table, *arguments: left_out.receive(*arguments),
    MEMBER: lambda table, *arguments: handles.find_member(*arguments),
    PACKAGE: lambda table, *arguments: handles.find_package(*arguments),
    PROXY: lambda table, *arguments: callbacks.make_proxy(*arguments),
    IMPLEMENTATION: lambda table, cls: callbacks.make_implementation(cls),
    FUNCTIONAL: lambda table, *arguments: callbacks.make_functional(*arguments),
}
