"""What the user has said about the JVM that a load may start."""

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


_settings = Settings()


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
    restore(
        Settings(
            None if classpath is None else tuple(map(os.path.abspath, _several(classpath))),
            None if options is None else _several(options),
            None if jvm_path is None else os.fspath(jvm_path),
            convert_strings,
            start,
            _several(record_properties),
        )
    )


def _several(values: Any) -> tuple[str, ...]:
    is_one = isinstance(values, (str, os.PathLike))
    return tuple(os.fspath(each) for each in ([values] if is_one else values))


def restore(settings: Settings) -> None:
    global _settings
    _settings = settings


def configured() -> Settings:
    return _settings


def effective() -> Settings:
    """The settings, with the environment filling in for workers that run no code of the user's."""
    settings = _settings
    classpath = os.environ.get("CLOUDPICKLE_JX_CLASSPATH")
    if settings.classpath is None and classpath:
        settings = settings._replace(classpath=tuple(classpath.split(os.pathsep)))
    if settings.start is None:
        forbidden = os.environ.get("CLOUDPICKLE_JX_START_JVM", "").lower() in ("0", "false", "no", "off")
        settings = settings._replace(start=not forbidden)
    return settings
