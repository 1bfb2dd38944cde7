"""What a worker has beside a JVM, on any system. test_programs.py compares whole programs with fork."""

import os
import sys
from pathlib import Path

import pytest
from support import WITH_JVM

PROGRAMS = Path(__file__).with_name("fork_state")

#: By name: what a module's import does after it has registered itself.
EFFECTS = {
    "writes": "import bz2; bz2.open('kept.bz2', 'wt').close()",
    "saves": "import numpy; numpy.savetxt('kept.txt', [0])",
    "replaces": "import os, pathlib; pathlib.Path('new').write_text(''); os.replace('new', 'kept.txt')",
    "clears": "import os, shutil; shutil.rmtree('kept', ignore_errors=True); os.makedirs('kept', exist_ok=True)",
    "drops": "import sqlite3; sqlite3.connect('kept.db').executescript('drop table if exists t; create table t (n)')",
    "commands": "import subprocess, sys; subprocess.run([sys.executable, '-c', 'open(\"kept.txt\", \"w\")'])",
    "threads": "import threading; saver = threading.Thread(target=open, args=('kept.txt', 'w')); saver.start(); saver.join()",
    "swallows": "try: open('kept.txt', 'w').close()\nexcept BaseException: pass",
    "dates": "import os, time; os.mkdir(f'run-{time.time_ns()}')",
    "compiled": "import os; plugins.save(os.path.join('kept', 'file'))",
    "in_java": "import jpype; jpype.JClass('java.io.FileWriter')('kept.txt').close()",
    "exits": "import multiprocessing, sys; multiprocessing.current_process().name == 'MainProcess' or sys.exit()",
}
DEFINITIONS = """
import contextlib, dataclasses, enum, functools
UNSET, LIMIT = object(), 3
class Kind(enum.Enum):
    ONE = 1
@dataclasses.dataclass
class Late(Early):
    kind: Kind = Kind.ONE
    tag: object = UNSET
    table = {Kind.ONE: list(range(100_000))}
    def size(self): return len(self.table[self.kind]), self.tag is UNSET, super().size()
@contextlib.contextmanager
def opened(): yield LIMIT
@functools.cache
def double(number, factors=[Kind.ONE]): return number * len(factors)
"""


def test_an_import_with_effects_is_given_up(script):
    for name, effect in EFFECTS.items():
        head = f"import plugins\nplugins.known.append({name!r})\nclass Early:\n    def size(self): return LIMIT\n"
        script.write(f"{name}.py", f"{head}plugins.known.append(Early)\n{effect}\n{DEFINITIONS}")
    script.write(
        "names.py", "import pathlib, plugins\nLOG = pathlib.Path('kept.txt')\nplugins.known.append('names')"
    )
    script.write("plugin.py", "open('kept.txt', 'w').close()\ndef name(): return 'plugin'")
    script.write(
        "harmless.py",
        """
        import ctypes, plugins, sqlite3, tempfile
        from writes import Late, LIMIT
        print("imported")
        with tempfile.TemporaryDirectory() as folder:
            open(folder + "/scratch", "w").close(), open(folder + "/scratch", "w").close()
        database, replaced, numbers = sqlite3.connect(":memory:"), sqlite3.connect(":memory:"), (n for n in [1])
        python = ctypes.PyDLL("python", handle=ctypes.pythonapi._handle)
        class Later(Late): pass
        plugins.known.append("harmless")
        """,
    )
    result = script(
        WITH_JVM,
        f"names = {list(EFFECTS)}",
        """
        import bz2, multiprocessing, sqlite3
        jx.install()
        modules = list(map(__import__, names))
        import harmless, names as _, plugin, plugins, writes
        from harmless import database

        def look():
            seen = [each for each in plugins.known if type(each) is str], plugin.name()
            seen += database is harmless.database, database.execute("select 1").fetchone()
            seen += (harmless.python.Py_IsInitialized(),)
            seen += isinstance(harmless.Later(), writes.Early), harmless.Later().size()
            for each in modules:
                with each.opened() as limit:
                    seen += limit, each.double(2), each.Late().size(), each.Early in plugins.known
            return seen

        def refused():
            for use in (lambda: harmless.replaced.cursor(), lambda: next(harmless.numbers)):
                try:
                    use()
                except jx.RefusedError as error:
                    print(error.path, flush=True)

        harmless.replaced, writes.LIMIT = sqlite3.connect("other.db"), 4
        files = Path("kept.bz2"), Path("kept.txt"), Path("kept/file")
        for file in files:
            file.write_text("results")
        with sqlite3.connect("kept.db") as kept:
            kept.execute("insert into t values (1)")
        with multiprocessing.Pool(1, maxtasksperchild=2) as pool:
            seen, late = pool.apply(look), pool.apply(writes.Late, (writes.Kind.ONE, "tag"))
            pool.apply(refused)
        assert sorted(seen[0]) == sorted(look()[0]) and seen[1:] == look()[1:], seen
        assert len(list(Path().glob("run-*"))) == 1
        assert late == writes.Late(tag="tag")
        assert [file.read_text() for file in files] == ["results"] * 3
        assert kept.execute("select * from t").fetchall() == [(1,)]
        """,
        env={"PYTHONPATH": f"{PROGRAMS / 'site-packages'}{os.pathsep}{PROGRAMS.parent.parent}"},
    )
    assert result.stdout.split() == ["imported", "harmless.replaced", "harmless.numbers"]
    assert result.stderr.count("cannot pickle harmless.database, harmless.python, so") == 1, result.stderr


def test_what_the_script_has_done_to_its_modules_and_to_the_jdk(script):
    script.write(
        "game.py",
        """
        import enum, functools, pathlib, signal
        class Unit(enum.Enum):
            ORC = 1
            def __init__(self, value): self.health = 10
        @functools.singledispatch
        def show(value): return "anything"
        class Results:
            def __del__(self, file=pathlib.Path("results.txt")): file.write_text("lost")
        RESULTS = Results()
        class Holder: results = Results()
        signal.signal(signal.SIGTERM, lambda *_: None)
        """,
    )
    script.write(
        "half.py",
        """
        import game
        class Saver(game.Results):
            def __init__(self): open("results.txt", "w").close()
        SAVER = Saver()
        """,
    )
    script(
        WITH_JVM,
        """
        import gc, multiprocessing, signal
        jx.install()
        import game, half
        game.Unit.ORC.health = 99
        game.show.register(int, lambda value: "a number")
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        Locale, TimeZone = J("java.util.Locale"), J("java.util.TimeZone")
        Locale.setDefault(Locale.GERMANY), TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"))
        Path("results.txt").write_text("kept")

        def look():
            gc.collect()
            defaults = str(Locale.getDefault()), str(TimeZone.getDefault().getID())
            is_games = getattr(signal.getsignal(signal.SIGTERM), "__module__", "") == "game"
            return game.Unit.ORC.health, game.show(1), game.show(""), is_games, *defaults

        with multiprocessing.Pool(1) as pool:
            assert pool.apply(look) == (99, "a number", "anything", False, "de_DE", "Asia/Tokyo")
        assert Path("results.txt").read_text() == "kept"
        """,
    )


def test_recycled_and_nested_pools_and_pools_from_threads(script):
    script.python(PROGRAMS / "pools.py")


@pytest.mark.parametrize(
    "engine", ["multiprocessing", pytest.param("loky", marks=pytest.mark.engine("loky"))]
)
def test_java_state_and_reducers(script, engine):
    assert "Warning" not in script.python(PROGRAMS / "java_state.py", engine).stderr


def test_a_notebook_shares_memory_and_files(script):
    script.python("-c", (PROGRAMS / "sharing.py").read_text())


@pytest.mark.skipif(sys.platform != "linux", reason="makes Linux look like macOS")
def test_with_spawn_by_default_and_no_proc(script):
    path = f"{PROGRAMS / 'macos'}:{PROGRAMS.parent.parent}"
    script.python(PROGRAMS / "sharing.py", env={"PYTHONPATH": path})
