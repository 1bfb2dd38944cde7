"""Ray's tasks, actors and object store. The test has called `ray.init`."""

import dataclasses

import jpype
import ray
from jobs import (
    caught,
    echo,
    exercise,
    is_load_error,
    is_pair,
    is_trouble,
    pair,
    throw,
    unloadable,
)


def main():
    from orchard_env import OrchardEnv

    exercise()

    @dataclasses.dataclass
    class Plain:
        number: int

    assert ray.get(ray.remote(lambda it: it).remote(Plain(1))) == Plain(1)
    env = ray.remote(num_cpus=0)(OrchardEnv).remote()
    ray.get(env.reset.remote())
    assert ray.get(env.step.remote({"picker_1": 0}))[-1]["picker_1"]["picker"].name == "picker_1"
    game, picker = pair()
    assert is_pair(*ray.get(ray.remote(lambda both: echo(*both)).remote((game, picker))))
    assert is_pair(*ray.get(ray.remote(lambda: echo(game, picker)).remote()))
    assert is_pair(*ray.get(ray.remote(lambda both: echo(*both)).remote(ray.put((game, picker)))))
    assert is_pair(
        *ray.get(ray.remote(lambda both, cls: echo(*both)).bind((game, picker), type(game)).execute())
    )
    assert is_trouble(caught(lambda: ray.get(ray.remote(throw).remote(game))).cause)
    assert is_load_error(caught(lambda: ray.get(ray.remote(lambda it: 0).remote(unloadable()))))
    large = jpype.JDouble[:](100_000)
    large[-1] = 2
    assert ray.get(ray.get(ray.put([ray.put(large)]))[0])[-1] == 2
    ray.shutdown()
    exercise()
