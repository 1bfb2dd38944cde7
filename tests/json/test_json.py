import collections
import decimal
import io
import json
import math
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TESTS, J, define, same

import cloudpickle_jx as jx
from cloudpickle_jx import json as jxjson

MARKER = "__cloudpickle_jx__"


def strict(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def again(obj, **options):
    text = jxjson.dumps(obj, **options)
    strict(text)
    return jxjson.loads(text)


scalars = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.binary(max_size=3) | st.complex_numbers()
)
texts = st.text(st.characters() | st.sampled_from("\ud83d\ude00"), max_size=3) | st.sampled_from(
    [MARKER, "tuple", "items"]
)
keys = texts | st.integers() | st.none() | st.tuples(st.integers(), texts)
values = st.recursive(
    scalars | texts,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(keys, inner, max_size=3)
    ),
)


@given(values, st.booleans())
def test_loading_returns_what_was_saved(value, ensure_ascii):
    assert repr(again([value, value], ensure_ascii=ensure_ascii)) == repr([value, value])


def test_plain_values_stay_readable_and_the_rest_shows_its_type():
    config = {"lr": 0.1, "layers": [64, 64], "name": "é", "on_step": lambda: 1, "weights": np.eye(2)}
    document = strict(jxjson.dumps(config, indent=2, sort_keys=True))
    assert [document[key] for key in ("lr", "layers", "name")] == [0.1, [64, 64], "é"]
    assert (document["on_step"]["type"], document["weights"]["type"]) == ("function", "numpy.ndarray")
    plain = {"a": [1, None, True, {"b": 2.5}]}
    for options in ({}, {"indent": "\t"}, {"separators": (",", ":")}):
        assert jxjson.dumps(plain, **options) == json.dumps(plain, **options)


def test_types_that_json_would_flatten(jvm):
    originals = [
        np.float32(0.1),
        np.float64(2),
        np.int64(3),
        np.bool_(True),
        collections.OrderedDict(a=1),
        10**5000,
    ]
    originals += [J("java.lang.Long")(4), -0.0, -math.inf, {1: "a", "1": "b"}, {frozenset([1])}]
    for original, got in zip(originals, again(originals)):
        assert type(got) is type(original) and got == original


@pytest.mark.parametrize("sort_keys", [False, True])
def test_sharing_between_callbacks_the_tree_and_java(jvm, sort_keys):
    scope = define(
        """
        history, shape = [], ([1], 2)
        config = {"z": history, "record": lambda n: history.append(n), "read": lambda: (history, shape, config)}
        config.update(a=history, shape=shape, itself=config, game=game, picker={0: game.pickers[0]})
        """,
        game=J("orchard.Orchard")(1),
    )
    got = again(scope["config"], sort_keys=sort_keys)
    got["record"](5)
    history, shape, config = got["read"]()
    assert history == [5] and history is got["z"] is got["a"] and config is got is got["itself"]
    assert shape is got["shape"] and same(got["picker"][0], got["game"].pickers[0])


def test_a_cycle_through_a_tuple():
    loop = ([],)
    loop[0].append(loop)
    got = again(loop)
    assert got[0][0] is got


def test_an_edit_of_a_plain_value_reaches_the_callbacks_that_share_it():
    config = define("config = {'lr': 0.1}\nconfig['rate'] = lambda: config['lr']")["config"]
    assert jxjson.loads(jxjson.dumps(config).replace('"lr": 0.1', '"lr": 0.5'))["rate"]() == 0.5


def test_a_saved_document_as_user_data():
    document = json.loads(jxjson.dumps({"f": lambda: 1, "t": (1,)}))
    assert again(document) == document


@pytest.mark.parametrize(
    "text", ['{"a": [1, 2.5, NaN, -Infinity], "a": {"b": 1e999}}', "[]", '"\\ud83d"', " 5 "]
)
@pytest.mark.parametrize(
    "options", [{}, {"object_pairs_hook": list}, {"parse_float": decimal.Decimal}, {"object_hook": len}]
)
def test_ordinary_json_loads_as_json_loads_it(text, options):
    assert repr(jxjson.loads(text, **options)) == repr(json.loads(text, **options))


def test_files_as_editors_save_them(tmp_path):
    text = jxjson.dumps({"city": "Zürich", "f": abs}, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    for encoding, mode in (("utf-8-sig", "r"), ("utf-8-sig", "rb"), ("utf-16", "rb")):
        (tmp_path / "a").write_bytes(text.encode(encoding))
        with open(tmp_path / "a", mode, encoding="utf-8" if mode == "r" else None) as file:
            assert jxjson.load(file) == {"city": "Zürich", "f": abs}


def test_default_gets_the_first_say():
    def default(obj):
        if isinstance(obj, set):
            return sorted(obj)
        raise TypeError

    assert again([{2, 1}, abs], default=default) == [[1, 2], abs]


def test_a_failed_dump_writes_nothing_and_shows_the_path():
    file = io.StringIO()
    with pytest.raises(jx.RefusedError, match=r"obj\['b'\]\[1\]: _thread.lock"):
        jxjson.dump({"a": abs, "b": [1, threading.Lock()]}, file)
    assert file.getvalue() == ""


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda document: document.pop("f"), "holds the pickle"),
        (lambda document: document.pop("a"), "nothing stands at"),
        (lambda document: document["f"].update(pickle="not base64!"), "base64"),
        (lambda document: document["f"].update(version=99), "upgrade"),
        (lambda document: document["b"].update({MARKER: "hologram"}), "upgrade"),
    ],
)
def test_an_edit_that_breaks_the_document_is_named(edit, message):
    shared = [1]
    document = json.loads(jxjson.dumps({"f": abs, "g": min, "a": shared, "b": shared}))
    edit(document)
    with pytest.raises(Exception, match=message):
        jxjson.loads(json.dumps(document))


@pytest.mark.engine("ray", "pandas")
def test_a_ray_tune_search_space(script):
    for program in ("save_search_space.py", "use_search_space.py"):
        script.python(TESTS / "json" / "programs" / program)
