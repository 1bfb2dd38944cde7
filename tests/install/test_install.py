"""install(), and the main job."""

import copyreg
import importlib
import multiprocessing

import cloudpickle
import jpype
import pytest
from support import ROOT, WITH_JVM

import cloudpickle_jx as jx

STEPS = {
    "install": "import cloudpickle_jx; cloudpickle_jx.install()",
    "import": "import supersuit as ss; from cloudpickle import dumps",
    "start": "from support import start_jvm; start_jvm()",
}


def test_install_is_idempotent_and_can_be_undone(jvm):
    def state():
        return (
            dict(vars(cloudpickle)),
            dict(vars(cloudpickle.cloudpickle)),
            dict(vars(jpype.JObject.__base__)),
        )

    before = state(), dict(copyreg.dispatch_table)
    with jx.install():
        with jx.install():
            assert cloudpickle.dumps is jx.dumps and cloudpickle.Pickler is jx.Pickler
        assert cloudpickle.loads is jx.loads
    assert (state(), copyreg.dispatch_table) == before
    jx.uninstall()
    assert (state(), copyreg.dispatch_table) == before


def test_uninstall_puts_multiprocessing_back():
    names = "context forkserver pool process queues reduction spawn synchronize"
    modules = [importlib.import_module(f"multiprocessing.{name}") for name in names.split()]
    modules.append(importlib.import_module("concurrent.futures.process"))
    classes = [each for module in modules for each in vars(module).values() if isinstance(each, type)]

    def state():
        owners = *modules, *classes, multiprocessing.context._default_context
        return [dict(vars(each)) for each in owners], dict(multiprocessing.current_process()._config)

    multiprocessing.get_context()
    before = state()
    with jx.install():
        multiprocessing.Lock()
        assert state() != before
    assert state() == before


@pytest.mark.engine("supersuit")
@pytest.mark.parametrize("order", ["install import start", "import start install", "start install import"])
def test_copies_are_independent_and_replay_the_original(script, order):
    script(
        *(STEPS[step] for step in order.split()),
        """
        import numpy as np
        from orchard_env import OrchardEnv
        def trajectory(env, rows):
            seen = [env.reset(seed=5)[0][rows]]
            for turn in range(60):
                observations, rewards, *_ = env.step(np.full(env.num_envs, turn // 3 % 4))
                seen += [observations[rows], rewards[rows]]
            return np.concatenate([each.ravel() for each in seen])
        original = ss.pettingzoo_env_to_vec_env_v1(OrchardEnv())
        copies = ss.concat_vec_envs_v1(original, 3, num_cpus=1, base_class="gymnasium")
        expected = trajectory(original, slice(0, 2))
        assert (trajectory(copies, slice(0, 2)) == expected).all()
        assert (trajectory(copies, slice(2, 4)) != expected).any()
        assert (trajectory(pickle.loads(dumps(original)), slice(0, 2)) == expected).all()
        """,
    )


@pytest.mark.engine("supersuit", "torch", "stable_baselines3")
def test_the_main_job_trains_and_the_model_keeps_java_attributes(script):
    script(
        WITH_JVM,
        """
        import supersuit as ss
        from stable_baselines3 import PPO
        from orchard_env import OrchardEnv
        jx.install()
        env = ss.pettingzoo_env_to_vec_env_v1(OrchardEnv())
        env = ss.concat_vec_envs_v1(env, 4, num_cpus=1, base_class="stable_baselines3")
        model = PPO("MlpPolicy", env).learn(10_000)
        assert model.num_timesteps >= 10_000
        game = J("orchard.Orchard")(2)
        model.extra, model.limits = {"game": game, "picker": game.pickers[1]}, [J("java.lang.Long")(5)]
        model.save("model")
        """,
    )
    script(
        """
        import cloudpickle_jx; cloudpickle_jx.install()
        from stable_baselines3 import PPO
        from support import J, same
        model = PPO.load("model")
        assert same(model.extra["picker"], model.extra["game"].pickers[1])
        assert type(model.limits[0]) is J("java.lang.Long")
        """
    )


@pytest.mark.engine("supersuit")
def test_the_example_with_workers(script):
    output = script.python(ROOT / "examples" / "copies.py", "--workers", "2").stdout
    alone = script.python(ROOT / "examples" / "copies.py").stdout
    assert "in 2 process(es)" in output and output.splitlines()[-1] == alone.splitlines()[-1]
