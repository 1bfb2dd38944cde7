"""Follows a pickle's opcodes on a stack of descriptions, in place of objects."""

from __future__ import annotations

import codecs
import contextlib
import dataclasses
import io
import json
import pickle
import pickletools
import re
import zipfile
import zlib
from typing import Any, NamedTuple

from cloudpickle_jx import format
from cloudpickle_jx._cli.inspection.report import Report
from cloudpickle_jx._core.stream.opcodes import BufferSource, memo_index, scan
from cloudpickle_jx._jvm.embedded.jar import class_names
from cloudpickle_jx.errors import damaged

_MAX_NESTING = 8
_LOADS = (("pickle", "loads"), ("_pickle", "loads"))
#: The Java table's operation by which another pickler's stream names the classes of a later batch.
#: The number is part of the format. Its own module cannot be imported without JPype.
_REQUIRE = -13
#: Longer than any name; the texts of a Java table are kept whatever their length.
_MAX_NAME = 1024
# In Java's own serialization: a class descriptor's tag, and the length of its name.
_JAVA_CLASS = re.compile(rb"r\x00([\x01-\xff])(?=\[*[A-Za-z_$])")
_JAVA_NAME = re.compile(rb"(?:\[+L)?([\w$]+(?:\.[\w$]+)+);?")
_TEXT = {"BINUNICODE", "BINUNICODE8", "SHORT_BINSTRING", "BINSTRING"}
_BYTES = {"SHORT_BINBYTES", "BINBYTES", "BINBYTES8", "BYTEARRAY8"}
_BINARY = {ord(opcode.code) for opcode in pickletools.opcodes if opcode.proto}
#: By code: the opcodes that make a value which cannot matter, as (bytes of argument, operands).
_INERT = {
    ord(opcode.code): (opcode.arg.n if opcode.arg else 0, len(opcode.stack_before))
    for opcode in pickletools.opcodes
    if opcode.name
    in ("BINFLOAT", "NONE", "NEWTRUE", "NEWFALSE", "EMPTY_DICT", "EMPTY_LIST", "APPEND", "SETITEM")
}
_MEMOIZE, _BINGET, _SHORT_TEXT, _MARK = pickle.MEMOIZE + pickle.BINGET + pickle.SHORT_BINUNICODE + pickle.MARK
_EMPTY_TUPLE, _BUILD, _BINPUT, _LONG_BINPUT = (
    pickle.EMPTY_TUPLE + pickle.BUILD + pickle.BINPUT + pickle.LONG_BINPUT
)
_INTEGER_SIZES = {pickle.BININT1[0]: 1, pickle.BININT2[0]: 2, pickle.BININT[0]: 4}
_FILLS, _CALLS = pickle.APPENDS + pickle.SETITEMS, pickle.REDUCE + pickle.NEWOBJ


class _Name(NamedTuple):
    module: str
    name: str


@dataclasses.dataclass
class _Text:
    """A string, decoded only if it turns out to matter. One of SHORT_BINUNICODE is just its `bytes`."""

    raw: Any
    encoding: str = "utf-8"
    used: bool = False

    def decoded(self) -> str:
        return codecs.decode(bytes(self.raw), self.encoding, "backslashreplace")


#: On the stack: what `open_java` returns, and JPickler's object that loads Java bytes.
_JAVA_TABLE, _JPICKLER = object(), object()


class Machine:
    """Adds what pickles need to a report. A value that cannot matter to it is None on the stack."""

    def __init__(self, report: Report, nesting: int) -> None:
        self._report = report
        self._nesting = nesting
        self.protocol = 0
        self._stack: list[Any] = []
        #: The height of the stack at each open mark.
        self._marks: list[int] = []
        self._memo: dict[int, Any] = {}
        self._examined: dict[int, Any] = {}

    def run(self, source: BufferSource) -> None:
        self._stack, self._marks = [], []
        try:
            if self._memo and not _uses_earlier_memo(BufferSource(source.data, source.position)):
                self._memo = {}
            self._run_common_opcodes(source)
            for opcode, _, argument in scan(source):
                self._step(opcode, argument)
                if opcode.name != "STOP":
                    self._run_common_opcodes(source)
        except (IndexError, KeyError, ValueError) as error:
            raise damaged(f"its opcodes do not fit together near byte {source.position}") from error

    def _run_common_opcodes(self, source: BufferSource) -> None:
        """Stops at one that is left to `_step`. Most of a large pickle passes here, so calls are few."""
        data, position, end = source.data, source.position, source.end
        stack, memo, marks, push = self._stack, self._memo, self._marks, self._stack.append
        # What is cut short stops here too, and `scan` says so.
        while position < end:
            code = data[position]
            position += 1
            if not self.protocol and code in _BINARY:
                self.protocol = 1
            if code == _MEMOIZE:
                memo[len(memo)] = stack[-1]
            elif code in _INERT:
                size, operands = _INERT[code]
                position += size
                if operands:
                    del stack[-operands:]
                push(None)
            elif code == _MARK:
                marks.append(len(stack))
            elif code in _FILLS:
                del stack[marks.pop() :]
            elif code == _BINGET and position < end:
                push(memo[data[position]])
                position += 1
            elif code == _SHORT_TEXT and position < end:
                start, position = position + 1, position + 1 + data[position]
                push(data[start:position])
            elif code in _INTEGER_SIZES:
                start, position = position, position + _INTEGER_SIZES[code]
                push(int.from_bytes(data[start:position], "little", signed=position - start == 4))
            elif code in (_BINPUT, _LONG_BINPUT):
                start, position = position, position + (1 if code == _BINPUT else 4)
                memo[int.from_bytes(data[start:position], "little")] = stack[-1]
            elif code == _EMPTY_TUPLE:
                push(())
            elif code == _BUILD:
                stack.pop()
            elif code in _CALLS:
                arguments = stack.pop()
                stack[-1] = self._call(stack[-1], arguments)
            else:
                position -= 1
                break
        source.position = min(position, end)

    def _step(self, opcode: Any, argument: Any) -> None:
        name, stack = opcode.name, self._stack
        if name == "PROTO" and argument[0] > pickle.HIGHEST_PROTOCOL:
            raise damaged(f"protocol {argument[0]} is unknown")
        if name == "PROTO":
            self.protocol = max(self.protocol, argument[0])
        elif name in _TEXT:
            stack.append(_Text(argument))
        elif name in _BYTES:
            stack.append(argument)
        elif name == "UNICODE":
            stack.append(_Text(argument[:-1], "raw-unicode-escape"))
        elif name in ("INT", "LONG") and len(argument) < 24:
            stack.append(int(bytes(argument).rstrip(b"L\r\n")))
        elif name == "PUT":
            self._memo[_memo_index(opcode, argument)] = stack[-1]
        elif name.endswith("GET"):
            stack.append(self._memo[_memo_index(opcode, argument)])
        elif name == "DUP":
            stack.append(stack[-1])
        elif name == "POP":
            (self._marks if self._marks[-1:] == [len(stack)] else stack).pop()
        else:
            self._compute(opcode, argument, self._operands(opcode))

    def _operands(self, opcode: Any) -> list[Any]:
        stack, before = self._stack, [each.name for each in opcode.stack_before]
        first = self._marks.pop() - before.index("mark") if "mark" in before else len(stack) - len(before)
        if not max(self._marks[-1:], default=0) <= first <= len(stack):
            raise IndexError
        operands = stack[first:]
        del stack[first:]
        return operands

    def _compute(self, opcode: Any, argument: Any, operands: list[Any]) -> None:
        name = opcode.name
        result: Any = None
        if name in ("GLOBAL", "INST"):
            found = self._name(*[_Text(line) for line in bytes(argument).split(b"\n")[:2]])
            result = found if name == "GLOBAL" else None
        elif name == "STACK_GLOBAL":
            result = self._name(*operands)
        elif name.startswith("EXT"):
            self._report.python.setdefault("<copyreg extension>", set()).add(
                str(int.from_bytes(argument, "little"))
            )
        elif "TUPLE" in name:
            result = tuple(operands)
        elif name == "NEXT_BUFFER":
            self._report.out_of_band_buffers += not self._nesting
        elif name.endswith("PERSID"):
            self._report.persistent_ids += not self._nesting
        elif name == "READONLY_BUFFER":
            result = operands[0]
        self._stack += [result] * len(opcode.stack_after)

    def _name(self, module: Any, name: Any) -> _Name:
        # Names that are computed while loading cannot be known without running the stream.
        found = _Name(*(_as_name(each) or "<computed>" for each in (module, name)))
        self._report.python.setdefault(found.module, set()).add(found.name)
        if found.module == "jpype.pickle" and not self._nesting:
            self._report.backend = "jpickler"
        return found

    def _call(self, function: Any, arguments: Any) -> Any:
        if type(arguments) is not tuple or not arguments:
            return _JPICKLER if type(function) is _Name and function.module == "jpype.pickle" else None
        if function is _JAVA_TABLE:
            self._report.java_bytes += sum(len(each) for each in arguments[:8] if self._is_new_data(each))
            if arguments[0] == _REQUIRE:
                self._note_jvm(_once(arguments[1]))
                self._report.java_classes.update((_once(arguments[2]) or "").split())
        elif function is _JPICKLER and self._is_new_data(arguments[0]):
            self._note_serialized_java(arguments[0])
        elif type(function) is _Name:
            return self._call_named(function, arguments)
        elif function is None:
            self._look_into_pickles(arguments[:8])
        return None

    def _call_named(self, function: _Name, arguments: tuple[Any, ...]) -> Any:
        first = arguments[0]
        if function.module == format.__name__ and type(first) is int:
            format.check_version(first)
            self._report.format_version = first
            return self._call_ours(function.name, arguments[1:8])
        if function in _LOADS:
            self._look_into_pickles([first])
        elif function.name == "subimport" and (module := _as_name(first)):
            self._report.python.setdefault(module, set())
        elif function == ("_codecs", "encode") and (text := _once(first)) is not None:
            # This is how protocols before 3 spell bytes.
            return memoryview(text.encode("latin-1", "replace"))
        elif function.name == "getitem" and type(first) is tuple and first:
            return first[-1]
        elif function.name == "_reconstructor" and type(first) is _Name and first.module == "jpype.pickle":
            return _JPICKLER
        return None

    def _call_ours(self, name: str, arguments: tuple[Any, ...]) -> Any:
        report = self._report
        if name in ("open_java", "start_java", "expect_java"):
            self._note_jvm(_once(arguments[0]))
        if name == "embed_java" and type(arguments[3]) is tuple:
            self._note_embedded(arguments[3])
        if name == "open_java":
            report.backend = report.backend if self._nesting else "jvm"
            report.java_classes.update((_once(arguments[1]) or "").split())
            report.java_bytes += len(arguments[4]) if self._is_new_data(arguments[4]) else 0
            return _JAVA_TABLE
        if name == "open_backend" and self._is_new_data(arguments[1]):
            if type(arguments[2]) is int and zlib.crc32(arguments[1]) != arguments[2]:
                raise damaged("the checksum of its payload is wrong")
            report.backend = _as_name(arguments[0]) or "<computed>"
            self._look_into(bytes(arguments[1]))
        return None

    def _look_into_pickles(self, arguments: Any) -> None:
        """Some parts travel as pickles of their own, for `loads` or for a function in the stream to load."""
        for each in arguments:
            if type(each) is memoryview and each[:1] == pickle.PROTO and self._is_new_data(each):
                # Other data may begin as a pickle does.
                with contextlib.suppress(pickle.UnpicklingError):
                    self._look_into(bytes(each))

    def _look_into(self, payload: bytes) -> None:
        if self._nesting == _MAX_NESTING:
            raise damaged("its backends are nested too deeply")
        try:
            Machine(self._report, self._nesting + 1).run(BufferSource(payload))
        except pickle.UnpicklingError:
            # Another package's backend may compress its payload, or write no pickle at all.
            if payload.startswith(pickle.PROTO):
                raise

    def _note_jvm(self, description: str | None) -> None:
        try:
            described = json.loads(description or "{}")
            for field, key in ((self._report.classpath, "classpath"), (self._report.jvm_options, "options")):
                field.update((entry, None) for entry in described.get(key, ()) if isinstance(entry, str))
        except (ValueError, AttributeError, TypeError, RecursionError):
            raise damaged("its JVM description is not what it should be") from None

    def _note_embedded(self, jars: tuple[Any, ...]) -> None:
        if id(jars) in self._examined:
            return
        self._examined[id(jars)] = jars
        for jar in jars:
            if type(jar) is tuple and self._is_new_data(jar[1]):
                try:
                    with zipfile.ZipFile(io.BytesIO(jar[1])) as archive:
                        names = class_names(archive.namelist())
                except (zipfile.BadZipFile, NotImplementedError):
                    raise damaged("its embedded classes are not a jar") from None
                self._report.embedded.setdefault(_as_name(jar[0]) or "<computed>", set()).update(names)
                self._report.java_bytes += len(jar[1])

    def _note_serialized_java(self, data: memoryview) -> None:
        self._report.java_bytes += len(data)
        for match in _JAVA_CLASS.finditer(data):  # type: ignore[call-overload]
            if name := _JAVA_NAME.fullmatch(bytes(data[match.end() : match.end() + match[1][0]])):
                self._report.java_classes.add(name[1].decode())

    def _is_new_data(self, value: Any) -> bool:
        """The memo can hand one large value out any number of times. It is looked into once."""
        is_new = type(value) is memoryview and id(value) not in self._examined
        self._examined[id(value)] = value
        return is_new


def _uses_earlier_memo(source: BufferSource) -> bool:
    """Whether a pickle continues its predecessor's Pickler. Only its own opcodes can tell."""
    own: set[int] = set()
    for opcode, _, argument in scan(source):
        if opcode.name == "MEMOIZE":
            own.add(len(own))
        elif opcode.name.endswith("PUT"):
            own.add(_memo_index(opcode, argument))
        elif opcode.name.endswith("GET") and _memo_index(opcode, argument) not in own:
            return True
    return False


def _memo_index(opcode: Any, argument: Any) -> int:
    """A long run of digits would take quadratic time to convert."""
    if len(argument) > 24:
        raise ValueError
    return memo_index(opcode, argument)


def _as_name(value: Any) -> str | None:
    if type(value) is bytes:
        value = _Text(value)
    return value.decoded() if type(value) is _Text and len(value.raw) <= _MAX_NAME else None


def _once(value: Any) -> str | None:
    """Decodes a text of any length, but only at its first use: the memo can repeat it without end."""
    if type(value) is not _Text or value.used:
        return _as_name(value) if type(value) is bytes else None
    value.used = True
    return value.decoded()
