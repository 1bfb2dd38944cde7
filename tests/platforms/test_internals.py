"""What is private to JPype is used in one module, and in one class of the helper."""

import re

import jpype
import pytest
from support import ROOT, J

from cloudpickle_jx._jvm import internals

#: The bare name of the native module is let through: it tells whether JPype has been imported.
PRIVATE = re.compile(
    r"\b_jpype\b(?!\")|_jpype\"[])]\.|\bjpype\._(?!_)|from jpype\S* import .*\b_|org[./]jpype|\b_J[A-Z][a-z]|_JDOMAINS|__java(?:inst|value)__|\._hints\b"
    r"|py_object\.from_address"
)


def test_no_other_file_uses_private_names():
    package = ROOT / "cloudpickle_jx"
    users = {
        path.name: found
        for path in [*package.rglob("*.py"), *package.rglob("*.java")]
        if (found := set(PRIVATE.findall(path.read_text(encoding="utf-8"))))
    }
    assert set(users) == {"internals.py", "JPype.java"}, users


def test_this_jpype_has_them_all(jvm):
    assert internals.missing_names() == []
    handed_out = {
        internals.OBJECT: J("java.lang.Object")(),
        internals.CLASS: J("java.lang.Object"),
        internals.PROXY: jpype.JProxy("java.lang.Runnable", dict={}),
        internals.PACKAGE: jpype.JPackage("java"),
    }
    for base, sample in handed_out.items():
        assert base.__module__ == "_jpype" and issubclass(type(sample), base)
    assert internals.class_loader() == J("org.jpype.JPypeContext").getInstance().getClassLoader()


def test_a_record_of_another_layout_is_refused(jvm, monkeypatch):
    record = bytes(64)
    with pytest.raises(internals.UnsupportedError, match="hides the Python object behind a proxy"):
        internals.proxy_offset(object(), id(record))
    monkeypatch.setattr(internals, "_BOUNDS_OFFSETS", [0])
    internals._bounds_offset.cache_clear()
    with pytest.raises(internals.UnsupportedError, match="hides whether an array is a slice"):
        internals.slice_of(jpype.JInt[:](3))
