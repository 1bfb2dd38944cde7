"""A dump to a file writes all or nothing, and does not hold a long stream in memory."""

import errno
import gzip
import hashlib
import io
import pickle
import random
import socket
import tempfile
import threading
import tracemalloc

import numpy
import pytest
from support import PROTOCOLS, J

import cloudpickle_jx as jx

FLOATS = [float(n) for n in range(600_000)]
WRITERS = {"dump": jx.dump, "Pickler": lambda obj, file, protocol=None: jx.Pickler(file, protocol).dump(obj)}


class Drain:
    """A file that cannot seek, and keeps nothing."""

    def __init__(self):
        self.digest = hashlib.sha256()
        self.write = self.digest.update


def peak_of(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize("kind", ["floats", "texts", "arrays", "java"])
def test_memory_stays_far_below_the_streams_size(jvm, write, kind):
    obj = {
        "floats": lambda: FLOATS,
        "texts": lambda: [f"{n}." * 100_000 for n in range(30)],
        "arrays": lambda: [numpy.zeros(400_000), bytes(3_000_000)],
        "java": lambda: [J("zoo.Plain").Box(1), FLOATS],
    }[kind]()
    whole, drain = jx.dumps(obj), Drain()
    assert len(whole) > 5_000_000 and peak_of(lambda: write(obj, drain)) < 1_500_000
    if (write, kind) != (WRITERS["Pickler"], "java"):  # That one also keeps its table for a next dump.
        assert drain.digest.digest() == hashlib.sha256(whole).digest()


def test_dumps_and_bytes_io_hold_the_stream_about_once(jvm):
    size = len(jx.dumps(FLOATS))
    assert peak_of(lambda: jx.dumps(FLOATS)) < 1.3 * size
    assert peak_of(lambda: jx.dump(FLOATS, io.BytesIO())) < 1.3 * size


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(("opener", "mode"), [(open, "wb"), (open, "ab"), (open, "r+b"), (gzip.open, "ab")])
def test_a_long_dump_that_fails_writes_nothing(tmp_path, write, opener, mode):
    path, long = tmp_path / "file", FLOATS[:60_000]
    with opener(path, "wb") as file:
        jx.dump("earlier", file)
    with opener(path, mode) as file, pytest.raises(jx.RefusedError):
        write([long, threading.Lock()], file)
    with opener(path, "rb") as file:
        assert file.read() == (b"" if mode == "wb" else jx.dumps("earlier"))
    with opener(path, mode) as file:
        write(long, file)
    with opener(path, "rb") as file:
        assert mode != "ab" or pickle.load(file) == "earlier"
        assert pickle.load(file) == long


def test_a_socket_that_takes_a_part_at_a_time():
    sender, receiver = socket.socketpair()
    obj, got = [FLOATS[:60_000], bytes(range(256)) * 20_000], []
    with sender, receiver, sender.makefile("wb", buffering=0) as out, receiver.makefile("rb") as source:
        sender.settimeout(30)
        receiver.settimeout(30)
        reader = threading.Thread(target=lambda: got.append(pickle.load(source)))
        reader.start()
        with pytest.raises(jx.RefusedError):
            jx.dump([obj, threading.Lock()], out)
        jx.dump(obj, out)
        reader.join(40)
    assert got == [obj]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_any_mix_of_frames_and_large_values(jvm, tmp_path, protocol):
    rng = random.Random(protocol)
    makers = [
        lambda size: FLOATS[: size // 9],
        lambda size: "x" * size,
        lambda size: b"y" * size,
        lambda size: bytearray(size),
    ]
    graphs = [[rng.choice(makers)(rng.randrange(250_000)) for _ in range(rng.randrange(8))] for _ in range(6)]
    box = J("zoo.Plain").Box(7)
    with open(tmp_path / "file", "w+b") as file:
        pickler = jx.Pickler(file, protocol)
        for graph in graphs:
            assert (
                jx.loads(jx.dumps(graph, protocol)) == jx.loads(jx.dumps([graph, box], protocol))[0] == graph
            )
            with pytest.raises(jx.RefusedError):
                pickler.dump([graph, box, threading.RLock()])
            pickler.dump([graph, box])
        file.seek(0)
        unpickler = jx.Unpickler(file)
        loaded = [unpickler.load() for _ in graphs]
    assert [(graph, box.value) for graph, box in loaded] == [(graph, 7) for graph in graphs]


def test_sharing_between_long_texts_while_a_memo_index_is_reserved(jvm):
    first, shared = [1], [2]
    obj = [first, shared, "a" * 300_000, shared, "b" * 300_000]
    assert pickle.loads(jx.dumps(obj)) == obj


@pytest.mark.parametrize("room", [None, 0, 200_000])
def test_no_room_for_a_temporary_file(monkeypatch, room):
    class Small(io.BytesIO):
        def write(self, data):
            if self.tell() >= room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data[: room - self.tell()])

    if room is None:
        monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    else:
        monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: Small())
    drain = Drain()
    jx.dump(FLOATS, drain)
    assert drain.digest.digest() == hashlib.sha256(jx.dumps(FLOATS)).digest()
