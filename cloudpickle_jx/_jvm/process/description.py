"""What it takes to start a JVM like the running one, and nothing more: flags can hold secrets."""

from __future__ import annotations

import functools
import json
import re

import jpype

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.helper import helper, is_available
from cloudpickle_jx._jvm.process import class_path, java_imports, settings

_RECORDED_FLAG = re.compile(
    r"-X(mx|ms|mn|ss)\d+[kKmMgGtT]?"
    r"|-XX:(Max|Min|Initial)(RAM|RAMPercentage|HeapSize|DirectMemorySize|MetaspaceSize)=[\w.]+"
    r"|--(add-(opens|exports|modules|reads)|module-path|enable-native-access)=.+"
    r"|--enable-preview"
)


def current(class_path_version: int | None = None) -> str:
    """The description, as JSON."""
    properties: tuple[str, ...] = ()
    if names := settings.configured.record_properties:
        values = ((name, jpype.JClass("java.lang.System").getProperty(name)) for name in names)
        properties = tuple(f"-D{name}={value}" for name, value in values if value is not None)
    if class_path_version is None:
        class_path_version = int(helper().classes.classPathVersion())
    return _describe(class_path_version, properties, java_imports.imported_packages())


def for_workers() -> str | None:
    """The same, or None if no Java object can be carried."""
    return current() if is_available() else None


@functools.lru_cache(maxsize=1)
def _describe(class_path_version: int, properties: tuple[str, ...], imported: tuple[str, ...] | None) -> str:
    java = helper()
    # The loading JPype brings its own jar.
    entries = dict.fromkeys(map(str, java.classes.classPath()))
    kept = [entry for entry in entries if not internals.is_own_jar(entry)]
    flags = [flag for flag in map(str, java.Classes.jvmArguments()) if _RECORDED_FLAG.fullmatch(flag)]
    packaged = class_path.packaged(kept)
    return json.dumps(
        {
            "classpath": kept,
            "packaged": packaged,
            "libraries": class_path.imported_owners(packaged),
            "options": [*dict.fromkeys(flags), *properties],
            "convert_strings": java.converts_strings,
            "imports": imported is not None,
            "imported": imported,
            "jdk": int(java.Jdk.VERSION),
        }
    )
