"""What every pickler/unpickler pair must do."""

from __future__ import annotations

import copyreg
import io
import pickle
import warnings
from typing import Any, Callable

from cloudpickle_jx._core.pickler import Pickler, dump, dumps
from cloudpickle_jx._core.registry import Backend, find_backend
from cloudpickle_jx._core.unpickler import load, loads
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx._testing.comparison import diff
from cloudpickle_jx._testing.graphs import graphs, strategies
from cloudpickle_jx._testing.specimens import Holder

#: More than pickle holds back, so that a dump which fails after it has already written to its file.
_PADDING = "x" * 100_000


def check_backend(name: str) -> None:
    """Runs the contract of a registered backend, and raises an AssertionError that lists what it breaks.

    What the pair claims to carry must come back with its values and its sharing, and anything else must do
    so or be refused. The contract also covers each protocol, buffers, the memo over several dumps, failed
    dumps, a user's persistent ids and `copyreg`. Start a JVM first, or Java objects are not tried.
    """
    __tracebackhide__ = True
    backend = find_backend(name)
    strategies()
    if not status.is_running() and any(claim.startswith("java") for claim in backend.carries):
        warnings.warn(f"no JVM runs, so backend {name!r} is not tried on Java objects", stacklevel=2)
    faults = []
    for clause in _CLAUSES:
        try:
            clause(backend)
        except Exception as error:
            notes = "".join(f"\n{note}" for note in getattr(error, "__notes__", ()))
            faults.append(f"- {clause.__doc__}\n  {type(error).__name__}: {error}{notes}")
    if faults:
        raise AssertionError("\n".join([f"backend {name!r} breaks the contract:", *faults]))


def _expect_same(original: Any, copy: Any) -> None:
    if differences := diff(original, copy):
        raise AssertionError(str(differences))


def _for_graphs(carries: frozenset[str] | None, check: Callable[[Any], None]) -> None:
    import hypothesis

    settings = hypothesis.settings(
        max_examples=30,
        derandomize=True,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    settings(hypothesis.given(graphs(carries=carries, max_nodes=10))(lambda graph: check(graph)))()


def _protocols(backend: Backend) -> None:
    """Plain values load at every protocol, by `loads` and by `pickle.loads`."""
    shared = [1, 2.5, 2**70]
    obj = {"text": "é", "bytes": b"\xff", "set": {1}, "one": shared, "same": shared}
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        data = dumps(obj, protocol, backend=backend.name)
        _expect_same(obj, pickle.loads(data))
        _expect_same(obj, loads(data))


def _claims(backend: Backend) -> None:
    """What it claims to carry keeps its values and its sharing, in a small stream and in a large one."""

    def check(graph: Any) -> None:
        for obj in (graph, [_PADDING, graph]):
            _expect_same(obj, pickle.loads(dumps(obj, backend=backend.name)))

    _for_graphs(backend.carries, check)


def _right_or_refused(backend: Backend) -> None:
    """A dump that does not raise loads as its original, whatever it met on the way."""
    shared = Holder()
    late: list[Any] = [lambda: 1, (number for number in [1])]
    if status.is_running():
        import jpype

        late += [jpype.JClass("java.util.ArrayList")([1]), jpype.JClass("java.util.SplittableRandom")(1)]
    for each in late:
        for protocol in (2, pickle.HIGHEST_PROTOCOL):
            for obj in ([shared, each, shared], [shared, _PADDING, [], each, *2 * [Holder()], shared]):
                try:
                    data = dumps(obj, protocol, backend=backend.name)
                except Exception:
                    continue
                _expect_same(obj, pickle.loads(data))


def _memo(backend: Backend) -> None:
    """What one pickler dumps in turn, one unpickler loads in turn. After `clear_memo`, a new one does."""

    def check(graph: Any) -> None:
        file = io.BytesIO()
        pickler = backend.pickler(file, protocol=pickle.HIGHEST_PROTOCOL)
        pickler.dump(graph)
        pickler.dump([graph])
        unpickler = backend.unpickler(io.BytesIO(file.getvalue()))
        _expect_same(graph, unpickler.load())
        _expect_same([graph], unpickler.load())
        if hasattr(pickler, "clear_memo"):
            pickler.clear_memo()
            start = file.tell()
            pickler.dump(graph)
            _expect_same(graph, backend.unpickler(io.BytesIO(file.getvalue()[start:])).load())

    # A pair may keep Java objects in a stream of its own, of which pickle's memo knows nothing.
    _for_graphs(backend.carries - {"java-serializable"} if "java" not in backend.carries else None, check)


class _Unpicklable:
    def __reduce__(self) -> Any:
        raise TypeError("this object refuses every pickler")


def _failed_dump(backend: Backend) -> None:
    """A dump that fails raises, and leaves the dumps before and after it readable."""
    file = io.BytesIO()
    dump([1], file, backend=backend.name)
    try:
        dump([_PADDING, _Unpicklable()], file, backend=backend.name)
    except Exception:
        dump([2], file, backend=backend.name)
    else:
        raise AssertionError("an object whose __reduce__ raises was dumped")
    file.seek(0)
    _expect_same(([1], [2], b""), (pickle.load(file), load(file), file.read()))


def _persistent_ids(backend: Backend) -> None:
    """A user's persistent ids work beside the backend's own, and the user's loader sees no others."""
    kept_out = Holder("kept out")

    class UsersPickler(Pickler):
        def persistent_id(self, obj: Any) -> Any:
            return ("user", 1) if obj is kept_out else None

    class UsersUnpickler(pickle.Unpickler):
        def persistent_load(self, pid: Any) -> Any:
            _expect_same(("user", 1), pid)
            return kept_out

    def check(graph: Any) -> None:
        file = io.BytesIO()
        UsersPickler(file, backend=backend.name).dump([kept_out, graph])
        first, copy = UsersUnpickler(io.BytesIO(file.getvalue())).load()
        if first is not kept_out:
            raise AssertionError("the object behind a persistent id was copied")
        _expect_same(graph, copy)

    _for_graphs(backend.carries, check)


class _Buffered:
    def __init__(self, data: Any) -> None:
        self.data = bytearray(data)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return _Buffered, (pickle.PickleBuffer(self.data),)


def _buffers(backend: Backend) -> None:
    """A buffer loads, in band and out of band."""
    obj = _Buffered(range(256))
    buffers: list[Any] = []
    _expect_same(obj, pickle.loads(dumps(obj, 5, backend=backend.name)))
    _expect_same(obj, pickle.loads(dumps(obj, 5, buffers.append, backend=backend.name), buffers=buffers))


def _copyreg(backend: Backend) -> None:
    """A reducer that is registered with `copyreg` applies, even after earlier dumps."""

    def reducer(obj: Any) -> Any:
        return str, ("reduced",)

    copyreg.pickle(_Unpicklable, reducer)
    try:
        _expect_same(["reduced"], pickle.loads(dumps([_Unpicklable()], backend=backend.name)))
    finally:
        del copyreg.dispatch_table[_Unpicklable]  # type: ignore[attr-defined]


_CLAUSES = (_protocols, _claims, _right_or_refused, _memo, _failed_dump, _persistent_ids, _buffers, _copyreg)
