"""Streams that are loaded with other versions of their classes, or on another JDK."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from support import run_command

PROGRAM = Path(__file__).with_name("changed_classes.py")
SERIAL = "implements java.io.Serializable { static final long serialVersionUID = 1;"
CHANGES = {
    "Reordered": ("{ int a = 1, b = 2;", "{ int b, a;", "1 2"),
    "Renamed": ("{ int a = 1, b = 2;", "{ int a, c;", "its field b is gone"),
    "Grown": ("{ int a = 1, b = 2;", "{ int a, b, c;", "its field c is new"),
    "Widened": ("{ int a = 1, b = 2;", "{ long a; float b;", "1 2.0"),
    "Narrowed": ("{ int a = 1, b = 2;", "{ int a; short b;", "its field b was int and is now short"),
    "NowSerial": ("{ int a = 1, b = 2;", f"{SERIAL} int a, b;", "Serializable on one side only"),
    "Compatible": (f"{SERIAL} int a = 1;", f"{SERIAL} int a, b;", "1 0"),
    "Shrunk": (f"{SERIAL} int a = 1, b = 2;", f"{SERIAL} int a;", "its field b is gone"),
    "Versioned": (
        f"{SERIAL} int a = 1, b = 2;",
        f"{SERIAL.replace('= 1', '= 2')} int a, b;",
        "serialVersionUID was 1",
    ),
    "Shifted": ("{ enum E { X, Y } int a = 1; E b = E.Y;", "{ enum E { Y, W, X } int a; E b;", "1 Y"),
    "Pruned": (
        "{ enum E { X, Y } int a = 1; E b = E.Y;",
        "{ enum E { X } int a; E b;",
        "enum constant Y is gone",
    ),
}


#: The superclass's source and the class's, before and after. The JDK's own streams give the expected value.
BASE = f"class @Base {SERIAL} int base = 5; Object held = new int[1];"
NO_DATA = "private void readObjectNoData() { base = -1; }"
HOOKS = """
    private void writeObject(java.io.ObjectOutputStream out) throws Exception {
      out.defaultWriteObject(); out.writeInt(3); out.writeObject("extra");
    }"""
ALONE = f'public class @ {SERIAL} int a = 1; public String toString() {{ return "" + a; }} }}'
HEIR = f'public class @ extends @Base {SERIAL} int a = 1; public String toString() {{ return a + " " + base; }} }}'
RECORD = "public record @(%s) implements java.io.Serializable { public @() { this(%s); } %s }"
DESCRIBES = """
    transient String seen = "";
    private void readObject(java.io.ObjectInputStream in) throws Exception {
      seen = java.util.Arrays.toString(in.readFields().getObjectStreamClass().getFields());
    }
    public String toString() { return seen; } }"""
COMPATIBLE = {
    "GainsSuperclass": (ALONE, f"{BASE} }} {HEIR}"),
    "GainsSuperclassWithHook": (ALONE, f"{BASE} {NO_DATA} }} {HEIR}"),
    "GainsPlainSuperclass": (ALONE, f"class @Base {{ int base = 5; }} {HEIR}"),
    "LosesSuperclass": (f"{BASE} }} {HEIR}", ALONE),
    "LosesSuperclassWithHook": (f"{BASE} {HOOKS} }} {HEIR}", ALONE),
    "LosesPlainSuperclass": (f"class @Base {{ int base = 5; }} {HEIR}", ALONE),
    "SuperclassBecomesSerial": (f"class @Base {{ int base = 5; }} {HEIR}", f"{BASE} {NO_DATA} }} {HEIR}"),
    "SuperclassBecomesPlain": (f"{BASE} }} {HEIR}", f"class @Base {{ int base = 5; }} {HEIR}"),
    "PlainSuperclassGrows": (
        f"class @Base {{ int other; }} {HEIR.replace('+ base', '')}",
        f"class @Base {{ int other, base = 6; }} {HEIR}",
    ),
    "LosesHook": (f"{BASE} {HOOKS} }} {HEIR}", f"{BASE} }} {HEIR}"),
    "RecordGrows": (
        RECORD % ("int a", "1", ""),
        RECORD % ("String b, int a", "null, 1", 'public @ { b = b == null ? "default" : b; }'),
    ),
    "RecordShrinks": (RECORD % ("int a, String b", '1, "b"', ""), RECORD % ("int a", "1", "")),
    "AsksWhatWasWritten": (
        f"public class @ {SERIAL} int a; long gone; String[] old; }}",
        f"public class @ {SERIAL} int a, fresh; {DESCRIBES}",
    ),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory, classes):
    """By class: what we load, or our error, and what the JDK's streams load."""
    folder = tmp_path_factory.mktemp("changed")
    for version in (0, 1):
        sources = {name: pair[version].replace("@", name) for name, pair in COMPATIBLE.items()}
        for name, bodies in CHANGES.items():
            shown = 'a + " " + b' if " b" in bodies[version] else '"" + a'
            sources[name] = (
                f"public class {name} {bodies[version]} public String toString() {{ return {shown}; }} }}"
            )
        for name, source in sources.items():
            (folder / f"{name}.java").write_text(source)
        run_command(["javac", "-d", folder / f"v{version}", *folder.glob("*.java")])
    for step, version in (("dump", "v0"), ("load", "v1")):
        result = run_command([sys.executable, PROGRAM, step, version, *CHANGES, *COMPATIBLE], cwd=folder)
    return json.loads(result.stdout)


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_loads_or_is_named(outcomes, name):
    got, expected = outcomes[name][0], CHANGES[name][2]
    assert got == expected if expected[0].isdigit() else expected in got and name in got


@pytest.mark.parametrize("name", COMPATIBLE)
def test_the_specifications_compatible_changes(outcomes, name):
    ours, jdks = outcomes[name]
    assert ours == jdks


@pytest.mark.skipif("OTHER_JAVA_HOME" not in os.environ, reason="OTHER_JAVA_HOME names no second JDK")
def test_between_two_jdks(tmp_path):
    homes = (
        os.environ.get("JAVA_HOME") or str(Path(shutil.which("java")).resolve().parents[1]),
        os.environ["OTHER_JAVA_HOME"],
    )
    for writer, loader in (homes, homes[::-1]):
        wrote = run_command([sys.executable, PROGRAM, "dump-jdk"], cwd=tmp_path, env={"JAVA_HOME": writer})
        loaded = run_command([sys.executable, PROGRAM, "load-jdk"], cwd=tmp_path, env={"JAVA_HOME": loader})
        writers_jdk, (this_jdk, lock, newer) = int(wrote.stdout), json.loads(loaded.stdout)
        assert lock == "locks"
        if writers_jdk >= 17 > this_jdk:
            assert f"JDK {writers_jdk}" in newer and f"JDK {this_jdk}" in newer and "class path" not in newer
