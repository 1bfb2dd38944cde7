"""Equal for the same values and code, and different otherwise."""

import dataclasses
import datetime
import json
import threading
from pathlib import Path

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import define

import cloudpickle_jx as jx
from cloudpickle_jx import fingerprint


def test_every_process_agrees(script):
    digests = Path(__file__).with_name("digests.py")
    first, second = (
        json.loads(script.python(digests, seed, env={"PYTHONHASHSEED": seed}).stdout) for seed in "17"
    )
    assert first == second and len(set(first.values())) == len(first) > 40


@dataclasses.dataclass(frozen=True)
class Key:
    name: str


class Bag:
    def __init__(self, **attributes):
        vars(self).update(attributes)


def test_which_equal_values_are_one_object_does_not_count():
    def values():
        return "".join("text"), bytes(9), (1, (2.5, "x")), 10**30, Key("k"), datetime.date(2020, 1, 2)

    assert fingerprint([values()] * 2) == fingerprint([values(), values()])
    assert fingerprint(Bag(a=1, b=2)) == fingerprint(Bag(b=2, a=1))


def test_values_that_differ():
    shared, cycle = [], []
    cycle.append(cycle)
    values = [1, 1.0, True, "1", b"1", bytearray(b"1"), [1], (1,), {1}, frozenset([1]), {1: None}, 0.0, -0.0]
    values += [["a", "b"], ["ab"], [["a"], "b"], {"a": 1, "b": 2}, {"b": 2, "a": 1}, "\ud800", "\ud801"]
    values += [[shared, shared], [[], []], cycle, [[]], Bag(a=1), Bag(b=1), Bag(a=[1]), Key("a"), Key, Bag]
    values += [{(1, 2), (3, 4)}, {(1, 4), (3, 2)}, len, abs, json.dumps, json.loads, json]
    assert len({fingerprint(each) for each in values}) == len(values)


CODE = """
import functools
RATE = 2
def helper(x): return x + 1
def make(n):
    class Model:
        size = 3
        @functools.cache
        def run(self, x, k=4):
            "Doc."
            try: return [helper(x) * RATE - n for _ in range(k)]
            except KeyError: return 1.0
    return Model
obj = make(5)
"""


def test_code_that_differs():
    edits = [("= 2", "= 3"), ("x + 1", "x - 1"), ("size = 3", "size = 4"), ("k=4", "k=5"), ("(5)", "(6)")]
    edits += [("KeyError", "OSError"), ("1.0", "1"), ("def run", "def walk"), ("Doc.", "Other."), ("", "")]
    assert len({fingerprint(define(CODE.replace(*edit))["obj"]) for edit in edits}) == len(edits)


def test_neither_layout_nor_use_nor_a_round_trip_counts():
    cls = define(CODE)["obj"]
    before = fingerprint(cls)
    cls().run(1)
    jx.dumps(cls())
    laid_out = define(CODE.replace("try: ", "try:  # Why.\n\n                "))["obj"]
    assert before == fingerprint(cls) == fingerprint(laid_out)
    function = define(CODE)["make"]
    assert fingerprint(jx.loads(jx.dumps(function))) == fingerprint(function)


DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | st.text("ab", max_size=2),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=1), inner) | st.tuples(inner)
    ),
    max_leaves=5,
)


@given(DATA, DATA)
def test_it_agrees_with_repr(first, second):
    assert (fingerprint(eval(repr(first))) == fingerprint(eval(repr(second)))) == (
        repr(first) == repr(second)
    )


def test_long_chains_and_shared_tuples_need_neither_stack_nor_time():
    def chain(end):
        links, halves = end, ()
        for _ in range(5000):
            links, halves = Bag(next=(links,)), (halves, halves)
        return links, halves

    assert fingerprint(chain(1)) == fingerprint(chain(1)) != fingerprint(chain(2))


def test_arrays_count_by_contents():
    grid = numpy.arange(12).reshape(3, 4)
    assert (
        fingerprint(grid[:, ::2]) == fingerprint(grid[:, ::2].copy()) == fingerprint(grid[:, ::2].copy("F"))
    )
    arrays = [grid, grid.T, grid.reshape(4, 3), grid.view("float64"), grid + 1, grid[:0], grid.astype(object)]
    arrays += [numpy.array(1), numpy.int64(1), grid.astype("M8[s]"), numpy.zeros(2, "i4,U2")]
    assert len({fingerprint(each) for each in arrays}) == len(arrays)


def test_gaps_between_fields_and_the_layout_of_objects_do_not_count():
    def records(filler, value):
        array = numpy.full(32, filler, "u1").view(numpy.dtype("u1,i8", align=True))
        array["f0"], array["f1"] = 1, value
        return array

    assert fingerprint(records(0, 2)) == fingerprint(records(7, 2)) != fingerprint(records(0, 3))
    grid = numpy.array([["a", "b"], ["c", "d"]], object)
    assert fingerprint(grid) == fingerprint(grid.copy("F")) != fingerprint(grid.T)


@pytest.mark.engine("pandas")
def test_data_frames_count_by_columns():
    import pandas

    whole = pandas.DataFrame({"a": [1, 2], "b": [3, 4]})
    assert fingerprint(whole) == fingerprint(whole[["a"]].assign(b=[3, 4]))
    times = whole.apply(pandas.to_datetime)
    frames = [whole, whole + 1, whole.T, whole[["b", "a"]], whole.astype("Int64"), whole.astype("category")]
    frames += [whole.set_axis([5, 6]), times, times.apply(lambda column: column.dt.tz_localize("UTC"))]
    assert len({fingerprint(each) for each in frames}) == len(frames)


@pytest.mark.engine("pandas", "pyarrow")
@pytest.mark.parametrize("zone", [None, "Europe/Oslo"])
def test_pandas_objects_count_by_their_values_however_they_were_used(zone):
    import pandas

    def frame(rows, start="2020", frequency="D", name=None):
        days = pandas.date_range(start, periods=len(rows), freq=frequency, tz=zone, name=name)
        return pandas.DataFrame({"text": pandas.array(list(rows), "string[pyarrow]"), "day": days}, days)

    used = frame("xyz").iloc[:2]
    repr(used), used.loc["2020-01-01"], used.index.is_unique
    for part in (lambda it: it, lambda it: it["text"], lambda it: it["day"], lambda it: it.index):
        assert fingerprint(part(used)) == fingerprint(part(frame("xy")))
    frames = [used, frame("xz"), frame("xy", "2021"), frame("xy", frequency="h"), frame("xy", name="at")]
    others = [*frames, *(each["text"] for each in frames), used["text"].rename("other")]
    assert len({fingerprint(each) for each in others}) == len(others)


@pytest.mark.engine("pandas", "pyarrow")
@pytest.mark.parametrize("dtype", ["Int64", "Float64", "boolean", "int64[pyarrow]"])
def test_pandas_columns_with_missing_values(dtype):
    import pandas

    def column(*values):
        return pandas.Series(values, pandas.Index([0, 1], dtype), dtype)

    digits, used = fingerprint(column(1, None)), column(1, 1)
    used.iloc[1] = pandas.NA
    repr(used), used.index.is_unique
    assert fingerprint(used) == digits != fingerprint(column(1, 0))


MODEL = """
import pydantic
class obj(pydantic.BaseModel, extra="allow"):
    rate: int = pydantic.Field(1, gt=0)
    @pydantic.field_validator("rate", mode="after")
    @classmethod
    def check(cls, value): return value + 2
"""


@pytest.mark.engine("pydantic")
def test_pydantic_models_count_by_their_definition():
    first, second = define(MODEL)["obj"], define(MODEL)["obj"]
    second().rate = 3
    assert fingerprint(first()) == fingerprint(second()) != fingerprint(first(rate=2))
    edits = [("allow", "forbid"), (": int", ": float"), ("(1,", "(3,"), ("gt", "ge"), ("after", "before")]
    edits += [("+ 2", "+ 3"), ("", "")]
    assert len({fingerprint(define(MODEL.replace(*edit))["obj"]) for edit in edits}) == len(edits)


@pytest.mark.engine("attrs")
def test_a_hashable_attrs_class_under_two_hash_seeds(script):
    source = """
        import attrs, cloudpickle_jx
        @attrs.frozen
        class Key: name: str
        print(cloudpickle_jx.fingerprint(Key("k")))
        """
    assert len({script(source, env={"PYTHONHASHSEED": seed}).stdout for seed in "17"}) == 1


@pytest.mark.engine("torch")
def test_torch_models():
    import torch

    def model(seed):
        torch.manual_seed(seed)
        return torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Linear(2, 1).bfloat16())

    first, second = model(1), model(1)
    assert fingerprint(first) == fingerprint(second) != fingerprint(model(2))


def test_what_cannot_be_pickled_is_refused_with_its_path():
    with pytest.raises(jx.RefusedError, match=r"obj\['a'\].lock"):
        fingerprint({"a": Bag(lock=threading.Lock())})
