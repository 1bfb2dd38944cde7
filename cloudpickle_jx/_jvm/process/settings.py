"""What the user and the parent process have said about the JVM that may start here."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, NamedTuple, Union

PathLike = Union[str, "os.PathLike[str]"]


class Settings(NamedTuple):
    classpath: tuple[str, ...] | None = None
    options: tuple[str, ...] | None = None
    jvm_path: str | None = None
    convert_strings: bool | None = None
    start: bool | None = None
    record_properties: tuple[str, ...] = ()


class ParentJvm(NamedTuple):
    description: str
    #: The JVM's shared library.
    library: str | None
    options: tuple[str, ...]
    #: As they are now, since the program may have set some after the start.
    properties: dict[str, str]
    jpype_setup: Any
    #: Whether its options win over those of a `startJVM` call here. Under fork there would be no such call.
    prevails: bool = False


configured = Settings()
parent: ParentJvm | None = None


def configure_jvm(
    *,
    classpath: PathLike | Iterable[PathLike] | None = None,
    options: Iterable[str] | None = None,
    jvm_path: PathLike | None = None,
    convert_strings: bool | None = None,
    start: bool | None = None,
    record_properties: Iterable[str] = (),
) -> None:
    """Overrides a stream's description of its JVM. Each call replaces the previous one whole.

    `start=False` forbids a load to start a JVM. `record_properties` names the system properties
    that dumps are to record; they record no others.
    """
    global configured
    configured = Settings(
        None if classpath is None else tuple(map(os.path.abspath, several(classpath))),
        None if options is None else several(options),
        None if jvm_path is None else os.fspath(jvm_path),
        convert_strings,
        start,
        several(record_properties),
    )


def several(values: Any) -> tuple[str, ...]:
    is_one = isinstance(values, (str, os.PathLike))
    return tuple(os.fspath(each) for each in ([values] if is_one else values))


def effective() -> Settings:
    """The settings, with the environment filling in for workers that run no code of the user's."""
    settings = configured
    classpath = os.environ.get("CLOUDPICKLE_JX_CLASSPATH")
    if settings.classpath is None and classpath:
        settings = settings._replace(classpath=tuple(classpath.split(os.pathsep)))
    if settings.start is None:
        forbidden = os.environ.get("CLOUDPICKLE_JX_START_JVM", "").lower() in ("0", "false", "no", "off")
        settings = settings._replace(start=not forbidden)
    return settings
