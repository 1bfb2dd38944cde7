"""Dask's cluster and its process scheduler."""

import dask
import dask.bag
import dask.multiprocessing
from distributed import Client, LocalCluster
from jobs import (
    HomeBound,
    caught,
    echo,
    is_load_error,
    is_pair,
    is_trouble,
    linger,
    pair,
    throw,
    unloadable,
)
from support import J


def main():
    game, picker = pair()
    settings = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(host="127.0.0.1", processes=True, n_workers=1, **settings) as cluster,
        Client(cluster) as client,
    ):
        assert is_pair(*client.submit(pair).result())
        assert is_pair(*client.submit(echo, game, picker).result())
        assert is_pair(*client.submit(lambda: echo(game, picker)).result())
        assert client.submit(
            lambda both: is_pair(**both), client.scatter([{"game": game, "picker": picker}])[0]
        ).result()
        for _ in range(2):
            assert is_trouble(caught(client.submit(throw, game, pure=False).result))
        assert is_load_error(caught(client.submit(str, unloadable()).result))
        assert "only in the parent" in str(caught(client.submit(str, HomeBound()).result))
        Integer, Long = J("java.lang.Integer"), J("java.lang.Long")
        assert [type(each) for each in client.gather(client.scatter([Integer(3), Long(4)]))] == [
            Integer,
            Long,
        ]
        table = J("java.util.HashMap")()
        table.put(Integer(3), "int"), table.put(Long(3), "long")
        assert client.gather([client.submit(table.get, key) for key in (Integer(3), Long(3))]) == [
            "int",
            "long",
        ]
        for shuffle in ("disk", "tasks"):
            for items in (
                [Long(n) for n in range(4)],
                [J("java.math.BigInteger").valueOf(n) for n in range(4)],
            ):
                groups = (
                    dask.bag.from_sequence(items, npartitions=2)
                    .groupby(lambda it: Integer(it.intValue() % 2), shuffle=shuffle)
                    .compute()
                )
                assert sorted((key, sorted(members)) for key, members in groups) == [
                    (0, items[::2]),
                    (1, items[1::2]),
                ]
                assert {type(each) for _, members in groups for each in members} == {type(items[0])}
        assert client.submit(linger).result() == "lingering"
    assert is_pair(*dask.delayed(lambda: echo(game, picker))().compute(scheduler="processes", num_workers=1))
