"""The reductions of what JPype hands out besides Java objects, and the call that opens a table.

Our own pickler and all the others share these. `anchor` is a stand-in that loads as the table.
"""

from __future__ import annotations

import functools
import sys
from typing import Any

from cloudpickle_jx import format
from cloudpickle_jx._jvm.embedded import packing
from cloudpickle_jx._jvm.embedded.jar import Jar
from cloudpickle_jx._jvm.objects import callbacks, handles, table
from cloudpickle_jx._jvm.objects.batches import Batch
from cloudpickle_jx._jvm.process import description
from cloudpickle_jx.extend import Reduced, Reduction, StandIn, call, is_installed, last_of, own_state


def reduce_member(anchor: Any, member: Any) -> Reduction:
    return anchor, (table.MEMBER, *handles.locate_member(member), getattr(member, "__self__", None))


def reduce_package(anchor: Any, package: Any) -> Reduction:
    reduction = anchor, (table.PACKAGE, package.__name__, sys.modules.get(package.__name__) is package)
    jars = packing.jars_for([package.__name__])
    return last_of(anchor, _embedding(jars), Reduced(reduction)) if jars else reduction


def reduce_proxy(anchor: Any, proxy: Any, dump: Any = None) -> Reduction:
    if callbacks.is_made_by_jproxy(type(proxy)):
        return anchor, (table.PROXY, *callbacks.parts_of(proxy)), own_state(proxy, dump)
    return anchor, (table.IMPLEMENTATION, type(proxy)), own_state(proxy, dump)


def requirements(batch: Batch, modules: str = "") -> tuple[Any, ...]:
    """What the loader needs before it can read a batch: the arguments of `table.require`."""
    return _with_checksum(description.current(batch.class_path_version), batch.classes, modules)


@functools.lru_cache(maxsize=64)
def _with_checksum(*texts: str) -> tuple[Any, ...]:
    return *texts, table.text_checksum(*texts)


def open_table(batch: Batch, modules: str = "", *, has_java_code: bool = False) -> StandIn:
    """With `has_java_code`, the stream's Python code uses JPype, and so may ask for any class by name."""
    arguments = format.VERSION, *requirements(batch, modules), batch.records, batch.checksum, is_installed()
    opener = Reduced((format.open_java, arguments))
    if not packing.has_jars():
        return opener
    return passing_on_install(after_embedding(batch, opener, modules, has_java_code=has_java_code))


def after_embedding(
    batch: Batch, step: StandIn, modules: str = "", *, has_java_code: bool = False
) -> StandIn:
    """Puts the classes that travel by value ahead of the step that needs them."""
    jars = packing.available_jars() if has_java_code else packing.jars_for(batch.classes.split())
    return Reduced(last_of(_embedding(jars, modules), step)) if jars else step


def _embedding(jars: list[Jar], modules: str = "") -> StandIn:
    described = description.current()
    checksum = table.text_checksum(described, "", modules)
    stored = tuple((jar.name, jar.data, jar.digest) for jar in jars)
    return call(format.embed_java, format.VERSION, described, modules, checksum, stored)


def passing_on_install(opener: StandIn) -> StandIn:
    """If install() is in force here, has the loader do what it takes to send Java objects back."""
    if is_installed():
        return Reduced(last_of(call(format.follow_sender, format.VERSION), opener))
    return opener
