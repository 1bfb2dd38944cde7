import base64
import datetime
import gzip
import io
import json
import pickle

import pytest
from core.test_drop_in import Pipe
from support import TESTS

import cloudpickle_jx as jx

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:.*align should be")
RAW = "Zürich".encode()


@pytest.fixture(params=[0, 1, 2])
def data(request):
    return (TESTS / "python2" / f"protocol{request.param}.pkl").read_bytes()


def check(got):
    assert got["low"].tolist() == [[-500, 1.5]] and got["zeros"].tolist() == [0, 0] and got["gamma"] == 0.99
    assert got["table"].tolist() == [(200, -1.0)] and got["table"].dtype.names == ("a", "b")
    assert got["saved"] == datetime.datetime(2019, 10, 3, 12, 0, 0, 999999)
    assert (got["day"], got["time"]) == (datetime.date(2019, 1, 2), datetime.time(1, 2, 3))
    assert (got["name"], got["text"], got["raw"]) == ("sac", "Zürich", [RAW, RAW])


def test_loads(data):
    check(jx.loads(data))


class Unseekable(io.RawIOBase):
    def __init__(self, data):
        self.readinto = io.BytesIO(data).readinto

    def readable(self):
        return True


@pytest.mark.parametrize(
    "opened",
    [
        io.BytesIO,
        Pipe,
        lambda data: io.BufferedReader(Unseekable(data)),
        lambda data: gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(data))),
    ],
)
def test_files_with_several_pickles(data, opened):
    file = opened(data + pickle.dumps("between") + data + data + pickle.dumps("end", 2))
    check(jx.load(file))
    assert jx.load(file) == "between"
    unpickler = jx.Unpickler(file)
    check(unpickler.load())
    check(unpickler.load())
    assert unpickler.load() == "end"


def test_an_explicit_encoding_is_honoured(data):
    assert jx.loads(data, encoding="latin-1")["raw"][0] == RAW.decode("latin-1")
    assert jx.loads(data, encoding="bytes")[b"name"] == b"sac"
    with pytest.raises(UnicodeDecodeError):
        jx.loads(data, encoding="ASCII")


def test_a_subclasss_hooks_apply():
    class Hooked(jx.Unpickler):
        def find_class(self, module, name):
            return list if name == "Old" else super().find_class(module, name)

        def persistent_load(self, pid):
            return f"id {pid}"

    assert Hooked(io.BytesIO(b"(S'\\xff'\ncgone\nOld\nPa\nt.")).load() == (b"\xff", list, "id a")


def test_other_decoding_errors_are_not_ours_to_hide():
    with pytest.raises(UnicodeDecodeError):
        jx.loads(b"\x80\x02c_codecs\ndecode\nC\x01\xffX\x05\x00\x00\x00ascii\x86R.")


@pytest.mark.engine("torch", "stable_baselines3")
def test_through_sb3s_load(data, installed):
    from stable_baselines3.common.save_util import json_to_data

    check(json_to_data(json.dumps({"it": {":serialized:": base64.b64encode(data).decode()}}))["it"])
