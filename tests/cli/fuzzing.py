"""Feeds `inspect` bad input. It must answer or refuse, in memory that is in proportion."""

import contextlib
import gzip
import pickle
import tracemalloc

from hypothesis import given, settings
from hypothesis import strategies as st
from support import TESTS

from cloudpickle_jx._cli.inspection import inspect

many = settings(max_examples=settings().max_examples * 15)

# Without their seals, so that the damage reaches the parser.
SEEDS = [
    gzip.decompress(path.read_bytes()).replace(b"Vcloudpickle_jx ", b"Vcloudpickle_xx ")
    for path in sorted(TESTS.glob("golden/*/*.pkl.gz"))
] + [path.read_bytes() for path in sorted(TESTS.glob("python2/*.pkl"))]
PIECES = [
    *(bytes([code]) for code in b"()t\x85\x86\x8720R\x94\x93"),
    *(b"h\x00", b"K\x01", b"C\x02N.", b"\x8c\x02{}", b"(K\x01"),
    *(b"ccloudpickle_jx.format\n%s\n" % name for name in (b"open_java", b"open_backend", b"start_java")),
]


def read_within_bounds(data):
    tracemalloc.start()
    try:
        with contextlib.suppress(pickle.UnpicklingError):
            inspect(data)
        assert tracemalloc.get_traced_memory()[1] < 200_000 + 400 * len(data)
    finally:
        tracemalloc.stop()


@many
@given(
    st.integers(0, len(SEEDS) - 1),
    # The opcodes are near the two ends; a large array lies between them.
    st.lists(
        st.tuples(st.integers(-2000, 5000), st.integers(0, 9), st.binary(max_size=9)), min_size=1, max_size=4
    ),
)
def edited_streams(seed, edits):
    data = bytearray(SEEDS[seed])
    for position, length, replacement in edits:
        start = position % max(len(data), 1)
        data[start : start + length] = replacement
    read_within_bounds(bytes(data))


@many
@given(st.lists(st.sampled_from(PIECES), max_size=20))
def random_opcodes(pieces):
    read_within_bounds(b"".join(pieces) + b".")


def greedy_inputs():
    long_name = b"X\x00\x04\x00\x00" + b"a" * 1024 + b"\x94"
    for body in (
        b"Nr\xff\xff\xff\x7f",
        b"\x95" + b"\x7f" * 8 + b"N",
        b"\x8e" + b"\x7f" * 8,
        b"N" + b"\x85" * 50_000,
        long_name + b"".join(b"h\x00\x8c\x04%04d\x93" % n for n in range(5000)),
    ):
        read_within_bounds(b"\x80\x04" + body + b".")
