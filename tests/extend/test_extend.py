"""Another package adds a runtime and an engine through entry points, with public names only."""

import ast
import io
import os
import pickle
from pathlib import Path

import pytest
from support import PROTOCOLS, TESTS

import cloudpickle_jx as jx
from cloudpickle_jx import extend
from cloudpickle_jx._core import registry

HERE = Path(__file__).parent
#: A folder like site-packages, with the packages and their metadata.
SITE = HERE / "site"


def test_a_strangers_runtime_and_engine_beside_java(script):
    environment = {"PYTHONPATH": os.pathsep.join([str(TESTS), str(SITE)])}
    script.python(HERE / "abacus_program.py", env=environment)
    script(
        "graph = pickle.loads(Path('graph.pkl').read_bytes())",
        "assert (graph['rods'][1].beads(), graph['box'].value) == (7, 1)",
        env=environment,
    )


@pytest.mark.parametrize("name", ["abacus_jx.py", "errand_jx.py"])
def test_they_use_public_names_only(name):
    source = (SITE / name).read_text()
    used = {node.attr for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute)}
    assert "cloudpickle_jx._" not in source
    assert {each for each in used if each.startswith("_")} <= {"__init__"}


def test_every_name_is_documented():
    """The reference page is made from the docstrings."""
    kinds = extend.Host, extend.Runtime, extend.Patches
    members = [each for cls in kinds for name, each in vars(cls).items() if not name.startswith("_")]
    named = [getattr(extend, name) for name in extend.__all__ if name not in ("Reducer", "Reduction")]
    assert [each for each in (*named, *members) if not each.__doc__] == []


class Token:
    def __init__(self, uses_anchor):
        self.uses_anchor = uses_anchor


class Forgetful(extend.Carrier):
    module = __name__

    def reducer_for(self, cls):
        anchor = self.anchor
        return (lambda token: (anchor if token.uses_anchor else str, (1,))) if cls is Token else None


@pytest.fixture
def forgetful(monkeypatch):
    monkeypatch.setattr(registry, "_backends", dict(registry._backends))
    monkeypatch.setattr(registry, "OFFERS", dict(registry.OFFERS))
    monkeypatch.setattr(registry, "_carriers", registry._carriers)
    extend.register_backend(extend.Backend("forgetful", jx.Pickler, jx.Unpickler, carrier=Forgetful))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_anchor_with_no_opener_is_refused(forgetful, protocol):
    file = io.BytesIO()
    pickler = jx.Pickler(file, protocol)
    with pytest.raises(jx.BackendError, match="'forgetful' used its anchor.*opener"):
        pickler.dump([Token(True)])
    # These bytes look like a GET of the anchor, and are none.
    lookalike = b"h\x00h\x01g0\ng1\n"
    pickler.dump([Token(False), lookalike])
    assert pickle.loads(file.getvalue()) == ["1", lookalike]


class Collecting(extend.Carrier):
    """Carries a complex number as its real part."""

    module = __name__
    items = ()

    def reducer_for(self, cls):
        return self.reduce if cls is complex else None

    def reduce(self, number):
        self.items += (number.real,)
        return self.anchor, (len(self.items) - 1,)

    def opener(self):
        return extend.call(getattr, self.items, "__getitem__") if self.items else None


def test_a_closer_may_hold_an_earlier_carriers_objects(forgetful):
    graph = [Token(False)]

    class Closing(extend.Carrier):
        module = __name__

        def closer(self):
            return extend.call(list.append, graph, 2 + 1j)

    for carrier in (Collecting, Closing):
        extend.register_backend(extend.Backend(carrier.__name__, jx.Pickler, jx.Unpickler, carrier=carrier))
    assert pickle.loads(jx.dumps(graph)) == ["1", 2.0]


def test_an_opener_that_plain_pickle_cannot_write(forgetful):
    class Local(Collecting):
        def opener(self):
            return (lambda index: index) if self.items else None

    extend.register_backend(extend.Backend("local", jx.Pickler, jx.Unpickler, carrier=Local))
    with pytest.raises(jx.BackendError, match="opener cannot be pickled.*lambda"):
        jx.dumps(1j)


def test_mistaken_registrations():
    with pytest.raises(TypeError, match="tuple of module names"):
        extend.register_backend(extend.Backend("idle", jx.Pickler, jx.Unpickler, requires="numpy"))
    for arguments in ((os, extend.Host), ("os", 5)):
        with pytest.raises(TypeError, match="a module's name"):
            extend.register_host(*arguments)


def test_a_carrier_that_could_never_take_part():
    for carrier in (extend.Carrier, Token):
        with pytest.raises(TypeError, match="subclass of Carrier with a `module`"):
            extend.register_backend(extend.Backend("idle", jx.Pickler, jx.Unpickler, carrier=carrier))


def test_a_host_that_cannot_be_imported_is_named(script):
    script.write("plug-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: plug\nVersion: 1.0\n")
    script.write(
        "plug-1.0.dist-info/entry_points.txt", "[cloudpickle_jx.hosts]\nwave = gone : host [extra]\n"
    )
    error = script("import cloudpickle_jx; cloudpickle_jx.install(); import wave").stderr
    assert "cannot adapt wave" in error and "'gone:host' raised ModuleNotFoundError" in error


def test_the_bootstrap_makes_a_worker(script):
    script.write("first.pkl", "").write_bytes(extend.worker_bootstrap())
    script(
        "from cloudpickle_jx.extend import is_worker; assert not is_worker()",
        "pickle.loads(Path('first.pkl').read_bytes()); assert is_worker()",
    )


def test_wrapped_methods_keep_their_kind():
    class Base:
        static = staticmethod(lambda value: value)
        of_class = classmethod(lambda cls, value: (cls, value))

    class Derived(Base):
        pass

    before, patches = dict(vars(Base)), extend.Patches()
    for name in ("static", "of_class"):
        patches.wrap(Base, name, lambda original, *arguments: [original(*arguments)])
    for owner in (Derived, Derived()):
        assert (owner.static(1), owner.of_class(1)) == ([1], [(Derived, 1)])
    patches.undo()
    assert dict(vars(Base)) == before


def test_findings_of_a_strangers_own_kind():
    findings = [extend.Finding(kind, "obj", "rod", "why") for kind in ("Beads left behind", "refused")]
    text = repr(jx.Explanation(findings))
    assert text.index("Refused (1)") < text.index("Beads left behind (1)")
