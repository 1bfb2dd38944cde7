"""The only user of JPype's private names and C++ structures. JPype.java is its Java side.

Importing this module does not import JPype: each name is looked up at its first use. A type that JPype
no longer has becomes a class with no instances, so that Python objects still dump. `check` then refuses
the first Java object. The C++ structures are read only where a sample has confirmed their layout.
"""

from __future__ import annotations

import functools
import gc
import importlib
import inspect
import operator
import pickle
import re
import struct
import sys
from typing import Any

from cloudpickle_jx.errors import RefusedError

NATIVE_MODULE = "_jpype"
OLDEST_VERSION = (1, 4, 1)

#: Our name: JPype's module, and the path in it. Where a public class leads to a type, that way is taken.
NAMES = {
    "OBJECT": ("jpype", "JObject.__base__"),
    "CLASS": ("jpype", "JObject.__class__"),
    "PROXY": ("jpype", "JProxy.__base__"),
    "PACKAGE": ("jpype", "JPackage.__base__"),
    "ARRAY": ("_jpype", "_JArray"),
    "METHOD": ("_jpype", "_JMethod"),
    "FIELD": ("_jpype", "_JField"),
    "INTEGER": ("_jpype", "_JNumberLong"),
    "FLOAT": ("_jpype", "_JNumberFloat"),
    "BOOLEAN": ("_jpype", "_JBoolean"),
    "CHAR": ("_jpype", "_JChar"),
    "is_package": ("_jpype", "isPackage"),
    # The customizers and conversions of a Java class are its hints.
    "HINTS": ("jpype._jcustomizer", "JClassHints"),
    "hints_of": ("jpype._jcustomizer", "getClassHints"),
    "hints_by_class": ("_jpype", "_hints"),
}
#: The methods of hints that add a customizer, and those that add a conversion.
ADD_BASE, ADD_IMPLEMENTATION = "registerClassBase", "registerClassImplementation"
CONVERSION_METHODS = ("_addTypeConversion", "_addAttributeConversion", "_excludeConversion")

_CLASS_FINDERS = (("jpype._jarray", "_toJavaClass"), ("jpype._jobject", "_JObjectFactory"))
_OTHER_NAMES = (
    *_CLASS_FINDERS,
    ("jpype._core", "startJVM"),
    *(("jpype._jcustomizer", f"JClassHints.{each}") for each in (ADD_BASE, ADD_IMPLEMENTATION)),
    *(("jpype._jcustomizer", f"JClassHints.{each}") for each in CONVERSION_METHODS),
)
#: Looked for only once the program has imported jpype.imports, since that import changes how imports work.
_IMPORT_NAMES = ("_JDOMAINS", "_CUSTOMIZERS", "_JImportLoader")


class UnsupportedError(RefusedError, pickle.UnpicklingError):
    """This JPype, JVM or installation can carry no Java object, in a dump or in a load."""


def __getattr__(name: str) -> Any:
    if name not in NAMES:
        raise AttributeError(name)
    found = _look_up(*NAMES[name])
    globals()[name] = type(name, (), {}) if found is None else found
    return globals()[name]


def _look_up(module: str, path: str) -> Any:
    jpype = importlib.import_module("jpype")
    try:
        return operator.attrgetter(path)(jpype if module == "jpype" else sys.modules[module])
    except (KeyError, AttributeError):
        return None


def version() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", sys.modules["jpype"].__version__)[:3]))


def missing_names() -> list[str]:
    wanted = [*NAMES.values(), *_OTHER_NAMES]
    if "jpype.imports" in sys.modules:
        wanted += (("jpype.imports", name) for name in _IMPORT_NAMES)
    return [f"{module}.{path}" for module, path in wanted if _look_up(module, path) is None]


def check() -> None:
    """Raises unless this JPype has the names that are used here. It needs no JVM."""
    missing = missing_names()
    if version() < OLDEST_VERSION:
        raise _unsupported("is too old")
    if missing:
        raise _unsupported(f"has no {', '.join(missing)}")


def _unsupported(fault: str) -> UnsupportedError:
    return UnsupportedError(
        f"cloudpickle_jx cannot carry Java objects with JPype {sys.modules['jpype'].__version__}, which "
        f'{fault}. It needs JPype 1.4.1 to 1.8: pip install "JPype1>=1.4.1,<1.9", or upgrade cloudpickle_jx'
    )


def is_jpype_module(name: str) -> bool:
    return name.partition(".")[0] in ("jpype", NATIVE_MODULE)


@functools.cache
def handed_out_types() -> tuple[type, ...]:
    """The bases of everything that JPype hands out."""
    # In JPype 1.4.1 a boolean is not among its objects.
    return tuple(map(__getattr__, ("OBJECT", "BOOLEAN", "CLASS", "PROXY", "METHOD", "FIELD", "PACKAGE")))


# Starting and leaving the JVM


def owners_of_start() -> tuple[Any, ...]:
    """The modules in which callers find startJVM."""
    return sys.modules["jpype"], sys.modules["jpype._core"]


def class_finders() -> list[tuple[Any, str]]:
    """The module and name of each function through which JArray and JObject find a Java class."""
    return [(sys.modules[module], name) for module, name in _CLASS_FINDERS]


def import_domains() -> dict[str, str]:
    return importlib.import_module("jpype.imports")._JDOMAINS


def import_customizers() -> list[Any]:
    return importlib.import_module("jpype.imports")._CUSTOMIZERS


def import_finder() -> type:
    return importlib.import_module("jpype.imports")._JImportLoader


def is_own_jar(path_or_option: str) -> bool:
    """JPype adds its jar to each JVM that it starts: to the class path or, in 1.5.1, as an agent."""
    return path_or_option.endswith("org.jpype.jar")


def class_loader() -> Any:
    """JPype's own, which also sees what addClassPath added after the start."""
    find = sys.modules["jpype"].JClass
    if version() < (1, 5, 2):
        return find("org.jpype.JPypeContext").getInstance().getClassLoader()
    # JPype calls from a class of that loader, so that Class.forName sees the added jars too.
    loader = find("java.lang.invoke.MethodHandles").lookup().lookupClass().getClassLoader()
    if loader is None or not str(loader.getClass().getName()).startswith("org.jpype."):
        raise _unsupported("hides its class loader")
    return loader


def stop_releasing_python_objects() -> None:
    """Ends the Java thread that calls into Python after a garbage collection."""
    sys.modules["jpype"].JClass("org.jpype.ref.JPypeReferenceQueue").getInstance().stop()


# Proxies


def dispatch_of(proxy: Any) -> Any:
    """The object in which the proxy finds its methods."""
    return sys.modules["jpype"].JProxy.unwrap(proxy)


def dict_of(proxy: Any) -> Any:
    """The `dict` that the proxy was made with, or None."""
    dispatch = dispatch_of(proxy)
    return object.__getattribute__(dispatch, "dict") if type(dispatch) is _dict_dispatch_type() else None


@functools.cache
def _dict_dispatch_type() -> type:
    methods: dict[str, Any] = {}
    dispatch = dispatch_of(sys.modules["jpype"].JProxy("java.lang.Runnable", dict=methods))
    if inspect.getattr_static(dispatch, "dict", None) is not methods:
        raise _unsupported("hides the dict of a JProxy")
    return type(dispatch)


def inst_beside_dict(proxy: Any) -> Any:
    """The `inst` of a proxy that also has a `dict`. Only the garbage collector is told of it."""
    return next((each for each in gc.get_referents(proxy) if each is not dispatch_of(proxy)), None)


def is_unnamed_implementation(cls: type) -> bool:
    """Before 1.8, @JImplements puts a subclass that pickle cannot find in place of the user's class."""
    return cls.__module__ == "jpype._jproxy" and "." in cls.__name__


def new_implementation(cls: Any) -> Any:
    """An @JImplements object with no state yet."""
    base = __getattr__("PROXY")
    new = next(vars(each)["__new__"] for each in cls.__mro__ if base in each.__bases__).__func__
    if "__init__" not in new.__code__.co_names:
        return cls.__new__(cls)
    # Before JPype 1.8 that __new__ also calls __init__, which may need arguments.
    interfaces = inspect.getclosurevars(new).nonlocals["actualIntf"]
    targets = (None,) if version() < (1, 6) else (None, None)
    return base.__new__(cls, *targets, interfaces)


def proxy_offset(sample: Any, record: int) -> int:
    """Where the C++ record of a proxy points at its Python object, given a proxy and its record."""
    for offset in range(0, 4 * _POINTER.size, _POINTER.size) if record else ():
        if _read(_POINTER, record + offset) == (id(sample),):
            return offset
    raise _unsupported("hides the Python object behind a proxy")


def proxy_in(record: int, offset: int) -> Any:
    import ctypes

    return ctypes.py_object.from_address(record + offset).value


# Slices. JPype hands Java the whole array for a slice, and offers no way to ask for the bounds.

_POINTER = struct.Struct("P")
#: start, step, length, is a slice
_BOUNDS = struct.Struct("iii?")
#: In the C++ record of an array, the bounds follow a handful of pointers.
_BOUNDS_OFFSETS = range(8, 49, 4)


def slice_of(array: Any) -> slice | None:
    """The slice that gives this view of the whole array, or None if it is the whole array."""
    offset, record = _bounds_offset(), _array_record(array)
    if not record:
        return None  # A typed null.
    start, step, length, is_slice = _read(_BOUNDS, record + offset)
    if not is_slice:
        return None
    stop = start + step * length
    return slice(start, stop if stop >= 0 else None, step) if length else slice(0, 0)


@functools.cache
def _bounds_offset() -> int:
    sample = sys.modules["jpype"].JByte[:](100)[13:90:7]
    # An array starts with the pointers to its record and to a view. A smaller one has no such pointer.
    if __getattr__("ARRAY").__basicsize__ >= object.__basicsize__ + 2 * _POINTER.size:
        record = _array_record(sample)
        for offset in _BOUNDS_OFFSETS if record else ():
            if _read(_BOUNDS, record + offset) == (13, 7, len(sample), True):
                return offset
    raise _unsupported("hides whether an array is a slice")


def _array_record(array: Any) -> int:
    return _read(_POINTER, id(array) + object.__basicsize__)[0]


def _read(layout: struct.Struct, address: int) -> tuple[Any, ...]:
    import ctypes

    return layout.unpack(ctypes.string_at(address, layout.size))
