"""Random graphs over both heaps. Each is built by running the code that it prints as."""

from __future__ import annotations

import functools
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from cloudpickle_jx._jvm.process import status
from cloudpickle_jx._testing.kinds import KINDS, Kind
from cloudpickle_jx._testing.specimens import Graph, Holder, Named

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_SLOTS = 3
_LABELS = 1 << 16
_LEAF = Kind("")


def strategies() -> Any:
    try:
        from hypothesis import strategies
    except ImportError as error:
        raise ImportError(
            "this needs Hypothesis, which the `testing` extra of cloudpickle_jx brings"
        ) from error
    return strategies


def graphs(
    leaves: SearchStrategy[Any] | None = None,
    *,
    carries: Collection[str] | None = None,
    max_nodes: int = 20,
) -> SearchStrategy[list[Any]]:
    """A Hypothesis strategy for lists whose items share objects and form cycles, in Python and in Java.

    The graphs have callbacks, lambdas, views, and tables whose keys hash by value, by identity or by
    calling Python. They need only the JDK's classes, and are of Python objects alone while no JVM runs.
    A graph prints as the code that built it, in which `Holder` and `Named` are plain classes.

    `leaves` is a strategy for objects of your own to mix in; join several with `|`. `carries` limits the
    graphs to a backend's claims. Views and keys may add objects beyond `max_nodes`.
    """
    if max_nodes < 1:
        raise ValueError("max_nodes must be at least 1")
    return graphs_of(KINDS, leaves, carries, max_nodes)


def graphs_of(
    kinds: Mapping[str, Kind],
    leaves: Any = None,
    carries: Collection[str] | None = None,
    max_nodes: int = 20,
    names: Mapping[str, Any] | None = None,
) -> Any:
    """`names` are further globals for the kinds' code."""
    st = strategies()

    def graph(draw: Any) -> Graph:
        # Asked at each draw, since a test's decorators run before its fixtures start a JVM.
        has_java = status.is_running()
        usable = [
            name
            for name, kind in kinds.items()
            if (has_java or not kind.is_java) and (carries is None or {*kind.claim.split()} <= {*carries})
        ]
        # Left to chance, few graphs would have a key in a cycle through its own table.
        if draw(st.integers(0, 3)) == 3:
            usable = [name for name in usable if kinds[name].is_key or "{key}" in kinds[name].add]
        script = _Script(kinds, "java" in {kinds[name].claim for name in usable}, names or {})
        kind_or_leaf = st.sampled_from(usable) if leaves is None else st.sampled_from(usable) | st.none()
        label = st.integers(0, _LABELS - 1)
        child = label | st.sampled_from([None, "", "a€"])
        node = st.tuples(label, kind_or_leaf, st.lists(child, max_size=_SLOTS))
        nodes = draw(st.lists(node, min_size=1, max_size=max_nodes, unique_by=lambda each: each[0]))
        made = {at: script.make(name) if name else script.add_leaf(draw(leaves)) for at, name, _ in nodes}
        for holder, _, children in nodes:
            for slot, each in enumerate(children):
                script.link(made[holder], slot, _nearest(made, each) if isinstance(each, int) else repr(each))
        return script.graph([*made.values()][: len(made) - draw(st.integers(0, len(made) - 1))])

    return st.composite(graph)()


def _nearest(variables: dict[int, str], label: int) -> str:
    """A child is named by a label, not a position, so it stays the same as shrinking drops other nodes."""
    return variables[min(variables, key=lambda each: (each - label) % _LABELS)]


class _Script:
    """Writes the code of one graph, a line at a time, and runs it. Objects are known by their variables."""

    def __init__(self, kinds: Mapping[str, Kind], has_callbacks: bool, names: Mapping[str, Any]) -> None:
        self._kinds = kinds
        self._has_callbacks = has_callbacks
        self._lines: list[str] = []
        self._kind_names: dict[str, str] = {}
        self._bases: dict[str, str] = {}
        self._globals = {
            "__name__": "__main__",
            "Holder": Holder,
            "Named": Named,
            "partial": functools.partial,
        }
        if status.is_running():
            import jpype

            self._globals.update(
                {name: getattr(jpype, name) for name in ["JClass", "JObject", "JInt", "JLong", "JProxy"]}
            )
        self._globals.update(names)

    def _run(self, line: str) -> None:
        self._lines.append(line)
        exec(line, self._globals)

    def _new_variable(self, kind_name: str) -> str:
        variable = f"n{len(self._kind_names)}"
        self._kind_names[variable] = kind_name
        return variable

    def _kind_of(self, variable: str) -> Kind:
        return self._kinds.get(self._kind_names.get(variable, ""), _LEAF)

    def add_leaf(self, leaf: Any) -> str:
        variable = self._new_variable("")
        self._globals[variable] = leaf
        self._lines.append(f"{variable} = {leaf!r}")
        return variable

    def make(self, kind_name: str) -> str:
        kind = self._kinds[kind_name]
        earlier = (variable for variable, name in self._kind_names.items() if name == kind.base)
        base = kind.base and (next(earlier, None) or self.make(kind.base))
        variable = self._new_variable(kind_name)
        self._bases[variable] = base or variable
        self._run(f"{variable} = {kind.make.format(name=repr(variable), base=base)}")
        return variable

    def link(self, holder: str, slot: int, child: str) -> None:
        """`child` is a variable or a literal."""
        holder = self._bases.get(holder, holder)
        kind = self._kind_of(holder)
        if not kind.add:
            return
        if kind.is_java and "JProxy" not in kind.add and not self._fits_java(child):
            if not self._has_callbacks:
                return
            child = self._behind("callback", child)
        key = self._key_for(kind, child) if "{key}" in kind.add else ""
        self._run(kind.add.format(node=holder, slot=slot, child=child, key=key, name=repr(holder)))

    def _fits_java(self, child: str) -> bool:
        import jpype

        return child not in self._kind_names or isinstance(
            self._globals[child], (jpype.JObject, jpype.JProxy)
        )

    def _key_for(self, table: Kind, child: str) -> str:
        if table.keys:
            return child if self._kind_names.get(child) in table.keys else self._behind(table.keys[0], child)
        return child if self._kind_of(child).is_key else self._behind("AtomicReference", child)

    def _behind(self, kind_name: str, child: str) -> str:
        holder = self.make(kind_name)
        self.link(holder, 0, child)
        return holder

    def graph(self, roots: list[str]) -> Graph:
        graph = Graph(self._globals[root] for root in roots)
        graph.source = "\n".join([*self._lines, f"[{', '.join(roots)}]"])
        return graph
