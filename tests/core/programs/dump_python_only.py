"""Dumps Python objects by value while a JVM runs and install() is on."""

import abc
import dataclasses
import enum
import functools
import typing
from pathlib import Path

from support import start_jvm

import cloudpickle_jx as jx

start_jvm()
jx.install()
T = typing.TypeVar("T")


class Gear(enum.Enum):
    LOW = 1


class Failed(Exception):
    def __init__(self, code):
        super().__init__(f"code {code}")


@dataclasses.dataclass
class Order(typing.Generic[T], abc.ABC):  # noqa: B024
    gear: Gear
    __slots__ = ("gear",)

    @property
    def name(self):
        return self.gear.name


Path("a.pkl").write_bytes(jx.dumps([Order(Gear.LOW), Failed(3), functools.cache(lambda: 5)]))
