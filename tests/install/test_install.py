"""install(), the copy module, and the main job."""

import copy
import copyreg
import io
import pickle

import cloudpickle
import jpype
import pytest
from support import ROOT, WITH_JVM, J, same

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


@pytest.mark.usefixtures("jvm", "installed")
class TestCopy:
    def test_deepcopy_keeps_sharing_between_separate_java_objects(self):
        game = J("orchard.Orchard")(2)
        got = copy.deepcopy({"picker": game.pickers[1], "game": game, "add": game.pickers.add})
        assert same(got["picker"], got["game"].pickers[1]) and not same(got["game"], game)
        got["add"](None)
        assert (got["game"].pickers.size(), game.pickers.size()) == (3, 2)

    @pytest.mark.parametrize(
        "name", ["ArrayList", "HashSet", "ArrayDeque", "concurrent.ConcurrentLinkedQueue"]
    )
    def test_copy_makes_a_new_container_of_the_same_elements(self, name):
        box = J("zoo.Plain").Box(1)
        original = J(f"java.util.{name}")([box])
        twin = copy.copy(original)
        original.clear()
        assert type(twin) is type(original) and same(next(iter(twin)), box)

    def test_copy_of_plain_objects_arrays_and_casts(self):
        box = J("zoo.Plain").Box(J("java.util.ArrayList")())
        twin = copy.copy(box)
        assert not same(twin, box) and same(twin.value, box.value)
        numbers = jpype.JInt[:]([1, 2, 3])
        part = copy.copy(numbers[1:])
        numbers[1] = 9
        assert list(part) == [2, 3]
        assert type(copy.copy(J("java.util.List") @ box.value)) is J("java.util.List")

    @pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy])
    def test_values_and_handles(self, clone):
        for value in (
            jpype.JInt(3),
            jpype.JString("a"),
            J("java.lang.Double")(0.5),
            J("java.time.LocalDate").EPOCH,
        ):
            assert type(clone(value)) is type(value) and clone(value) == value
        for handle in (
            J("zoo.Plain"),
            J("zoo.Plain").chain,
            jpype.JPackage("zoo"),
            vars(J("zoo.Plain").Box)["value"],
        ):
            assert clone(handle) is handle
        assert same(clone(J("zoo.Plain").Suit.SPADES), J("zoo.Plain").Suit.SPADES)
        assert clone(J("java.io.IOException")("disk")).getMessage() == "disk"

    def test_large_arrays(self):
        array = jpype.JDouble[:](100_000)
        array[-1] = 2
        box, twin = copy.deepcopy([J("zoo.Plain").Box(array), array])
        assert same(box.value, twin) and not same(twin, array) and twin[-1] == 2

    @pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy])
    def test_what_cannot_be_copied(self, clone):
        with pytest.raises(jx.RefusedError, match="java.lang.Thread"):
            clone(J("java.lang.Thread")())

    def test_plain_pickle_refuses(self):
        for obj in (
            J("java.util.ArrayList")([1]),
            J("java.util.ArrayList"),
            J("java.io.IOException")(),
            jpype.JInt[:](1),
        ):
            with pytest.raises(jx.RefusedError, match="cloudpickle_jx.dumps"):
                pickle.dumps(obj)
        assert type(pickle.loads(pickle.dumps(jpype.JInt(3)))) is jpype.JInt

    def test_jpickler_goes_on_working(self):
        from jpype.pickle import JPickler, JUnpickler

        file = io.BytesIO()
        JPickler(file).dump(J("java.util.ArrayList")([1]))
        assert list(JUnpickler(io.BytesIO(file.getvalue())).load()) == [1]
