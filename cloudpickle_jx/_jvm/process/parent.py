"""The JVM of this process's parent, which any JVM that starts here is to be like."""

from __future__ import annotations

from typing import NamedTuple


class ParentJvm(NamedTuple):
    description: str
    #: The JVM's shared library.
    library: str | None
    options: tuple[str, ...]
    #: As they are now, since the program may have set some after the start.
    properties: dict[str, str]
    #: Whether its options win over those of a `startJVM` call here. Under fork there would be no such call.
    prevails: bool = False


_jvm: ParentJvm | None = None


def follow(jvm: ParentJvm) -> None:
    global _jvm
    _jvm = jvm


def jvm() -> ParentJvm | None:
    return _jvm
