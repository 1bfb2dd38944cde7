"""What the names and calls in a pickle say about its needs."""

from __future__ import annotations

import contextlib
import io
import json
import pickle
import re
import zipfile
import zlib
from typing import Any, NamedTuple

from cloudpickle_jx import format
from cloudpickle_jx._cli.inspection.machine import Machine
from cloudpickle_jx._jvm.embedded.jar import class_names
from cloudpickle_jx.errors import damaged

_MAX_NESTING = 8
#: The Java table's operations that name the classes of a later batch, and that give a function for later
#: batches. The numbers are part of the format. The table's own module cannot be imported without JPype.
_REQUIRE, _LOADER = -13, -19
_MAX_NAME = 1024
# In Java's own serialization: a class descriptor's tag, and the length of its name.
_JAVA_CLASS = re.compile(rb"r\x00([\x01-\xff])(?=\[*[A-Za-z_$])")
_JAVA_NAME = re.compile(rb"(?:\[+L)?([\w$]+(?:\.[\w$]+)+);?")
#: On the stack: what `open_java` returns, and JPickler's object that loads Java bytes.
_JAVA_TABLE, _JPICKLER = object(), object()


class _Name(NamedTuple):
    module: str
    name: str


class Needs:
    """Listens to machines, and fills in the report that `inspect --json` prints."""

    def __init__(self) -> None:
        #: A dict stands for a list with no repeats, and a set for a sorted one.
        self.report: dict[str, Any] = {
            "backend": "cloudpickle",
            "protocol": 0,
            "format_version": None,
            "pickles": 0,
            "members": [],
            **{key: set() for key in ("python_modules", "python_names", "java_classes")},
            **{key: set() for key in ("embedded_java", "embedded_java_classes")},
            "classpath": {},
            "jvm_options": {},
            "out_of_band_buffers": 0,
            "persistent_ids": 0,
        }
        self.java_bytes = 0
        self._nesting = 0
        self._examined: dict[int, Any] = {}

    def finished(self) -> dict[str, Any]:
        listed: Any = {set: sorted, dict: list}
        return {key: listed.get(type(each), lambda same: same)(each) for key, each in self.report.items()}

    def supplied(self, key: str) -> bytes:
        """Counts a value that the loader has to supply."""
        self.report[key] += not self._nesting
        return b""

    def name(self, module: Any, name: Any) -> _Name:
        found = _Name(_as_name(module), _as_name(name))
        self.report["python_names"].add(".".join(found))
        self.report["python_modules"].add(found.module)
        if found.module == "jpype.pickle" and not self._nesting:
            self.report["backend"] = "jpickler"
        return found

    def call(self, function: Any, arguments: Any) -> Any:
        if type(arguments) is not tuple or not arguments:
            return _JPICKLER if type(function) is _Name and function.module == "jpype.pickle" else None
        if function is _JAVA_TABLE:
            self.java_bytes += sum(len(self._once(each)) for each in arguments[:8])
            if arguments[0] == _REQUIRE:
                self._note_jvm(*arguments[1:3])
            return _JAVA_TABLE if arguments[0] == _LOADER else None
        if type(function) is _Name:
            return self._call_named(function, arguments[0], arguments[1:8])
        if function is _JPICKLER:
            self._note_serialized_java(self._once(arguments[0]))
        else:
            self._look_into_pickles(arguments[:8])
        return None

    def _call_named(self, function: _Name, first: Any, rest: tuple[Any, ...]) -> Any:
        if function.module == format.__name__ and type(first) is int:
            format.check_version(first)
            self.report["format_version"] = first
            return self._call_ours(function.name, rest)
        if function in (("pickle", "loads"), ("_pickle", "loads")):
            self._look_into_pickles([first])
        elif function.name == "subimport":
            self.report["python_modules"].add(_as_name(first))
        elif function == ("_codecs", "encode"):
            # This is how protocols before 3 spell bytes.
            return memoryview(self._text(first).encode("latin-1", "replace"))
        elif function.name == "getitem" and type(first) is tuple and first:
            return first[-1]
        elif function.name == "_reconstructor" and type(first) is _Name and first.module == "jpype.pickle":
            return _JPICKLER
        return None

    def _call_ours(self, name: str, arguments: tuple[Any, ...]) -> Any:
        if name == "open_java":
            self._note_jvm(*arguments[:2])
            self.java_bytes += len(self._once(arguments[4]))
            self.report.update({} if self._nesting else {"backend": "jvm"})
            return _JAVA_TABLE
        if name in ("start_java", "expect_java"):
            self._note_jvm(arguments[0])
        elif name == "embed_java":
            for jar in self._once(arguments[3], tuple):
                self._note_embedded(jar)
        elif name == "open_backend" and (payload := self._once(arguments[1])):
            if type(arguments[2]) is int and zlib.crc32(payload) != arguments[2]:
                raise damaged("the checksum of its payload is wrong")
            self.report["backend"] = _as_name(arguments[0])
            self._look_into(bytes(payload))
        return None

    def _look_into_pickles(self, arguments: Any) -> None:
        """Some parts travel as pickles of their own, for `loads` or for a function in the stream to load."""
        for each in arguments:
            if type(each) is memoryview and each[:1] == pickle.PROTO and self._once(each):
                # Other data may begin as a pickle does.
                with contextlib.suppress(pickle.UnpicklingError):
                    self._look_into(bytes(each))

    def _look_into(self, payload: bytes) -> None:
        if self._nesting == _MAX_NESTING:
            raise damaged("its backends are nested too deeply")
        self._nesting += 1
        try:
            Machine(payload, self).run(0)
        except pickle.UnpicklingError:
            # Another package's backend may compress its payload, or write no pickle at all.
            if payload.startswith(pickle.PROTO):
                raise
        finally:
            self._nesting -= 1

    def _note_jvm(self, description: Any = None, classes: Any = None) -> None:
        self.report["java_classes"].update(self._text(classes).split())
        try:
            described = json.loads(self._text(description) or "{}")
            for ours, theirs in (("classpath", "classpath"), ("jvm_options", "options")):
                self.report[ours].update(
                    (each, None) for each in described.get(theirs, ()) if type(each) is str
                )
        except (ValueError, AttributeError, TypeError, RecursionError):
            raise damaged("its JVM description is not what it should be") from None

    def _note_embedded(self, jar: Any) -> None:
        if type(jar) is tuple and (data := self._once(jar[1])):
            try:
                with zipfile.ZipFile(io.BytesIO(data)) as archive:
                    self.report["embedded_java_classes"].update(class_names(archive.namelist()))
            except (zipfile.BadZipFile, NotImplementedError):
                raise damaged("its embedded classes are not a jar") from None
            self.report["embedded_java"].add(_as_name(jar[0]))
            self.java_bytes += len(data)

    def _note_serialized_java(self, data: Any) -> None:
        self.java_bytes += len(data)
        for match in _JAVA_CLASS.finditer(data):
            if name := _JAVA_NAME.fullmatch(bytes(data[match.end() : match.end() + match[1][0]])):
                self.report["java_classes"].add(name[1].decode())

    def _once(self, value: Any, kind: type = memoryview) -> Any:
        """Empty if it is of another kind, or has been seen: the memo can repeat a large value without end."""
        if type(value) is not kind or id(value) in self._examined:
            return b""
        self._examined[id(value)] = value
        return value

    def _text(self, value: Any) -> str:
        return self._once(value, str) or ""


def _as_name(value: Any) -> str:
    """A name that is computed while loading cannot be known without running the stream."""
    return value if type(value) is str and 0 < len(value) <= _MAX_NAME else "<computed>"
