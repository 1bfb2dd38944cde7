"""Java objects go out to workers and come back. Each script must also end, with all its workers."""

import sys
import textwrap

import pytest
from support import WITH_JVM

HEAD = """
import jpype, cloudpickle_jx as jx
from support import J, same, start_jvm
from jobs import *
jx.install()
"""
LAYOUTS = ["top level", "main guard", "no guard", "notebook"]


def run(script, body, layout="main guard", definitions="", **options):
    body = textwrap.dedent(body)
    if layout == "top level":
        main = f"start_jvm()\nif __name__ == '__main__':\n{textwrap.indent(body, '    ')}"
    elif layout == "main guard":
        main = f"if __name__ == '__main__':\n    start_jvm()\n{textwrap.indent(body, '    ')}"
    else:
        main = f"start_jvm()\n{body}"
    return script(HEAD, definitions, main, as_notebook=layout == "notebook", **options)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_pools_and_executors(script, layout):
    run(
        script,
        """
        import multiprocessing, concurrent.futures
        game, picker = pair()
        with multiprocessing.Pool(1, remember, pair()) as pool:
            assert is_pair(*pool.apply(echo, (game, picker)))
            assert is_pair(*pool.apply(lambda: echo(game, picker)))
            assert is_trouble(caught(lambda: pool.map(throw, [game])))
            assert pool.apply(recall)
            for _ in range(2):
                holds, result = pool.apply(with_result, (game, picker))
                assert holds and type(result) is Result and is_pair(result.game, result.picker)
        with concurrent.futures.ProcessPoolExecutor(1) as executor:
            assert executor.submit(linger).result() == "lingering"
            assert is_pair(*executor.submit(echo, game, picker).result())
            assert is_trouble(executor.submit(throw, game).exception())
        """,
        layout,
        """
        import collections
        Result = collections.namedtuple("Result", "game picker")
        REMEMBERED = None
        def remember(*both):
            global REMEMBERED
            REMEMBERED = both
        def with_result(*both):
            exercise()
            return is_pair(*both), Result(*pair())
        def recall():
            return is_pair(*echo(*REMEMBERED))
        """,
    )


@pytest.mark.parametrize("method", [None, "spawn", "forkserver"])
def test_pipes_and_queues(script, method):
    run(
        script,
        f"""
        import multiprocessing
        context = multiprocessing.get_context({method!r})
        (mine, theirs), inbox, outbox = context.Pipe(), context.Queue(), context.SimpleQueue()
        worker = context.Process(target=relay, args=(theirs, inbox, outbox))
        worker.start()
        assert isinstance(caught(lambda: inbox.put(J("java.lang.Thread")())), jx.RefusedError)
        mine.send(pair()), inbox.put(pair())
        assert is_pair(*mine.recv()) and is_pair(*outbox.get())
        worker.join(30)
        assert worker.exitcode == 0
        """,
        "top level",
        """
        def relay(pipe, inbox, outbox):
            pipe.send(echo(*pipe.recv()))
            outbox.put(echo(*inbox.get()))
            linger()
        """,
    )


def test_a_load_error_reaches_the_parent(script):
    run(
        script,
        """
        import multiprocessing, concurrent.futures
        with multiprocessing.Pool(1) as pool:
            assert is_load_error(caught(lambda: pool.map(str, [unloadable()])))
            assert is_load_error(caught(lambda: pool.apply(unloadable)))
            assert is_pair(*pool.apply(pair))
        with multiprocessing.Pool(1, print, (unloadable(),)) as pool:
            assert is_load_error(caught(lambda: pool.map(str, [1, 2])))
        with concurrent.futures.ProcessPoolExecutor(1) as executor:
            assert is_load_error(executor.submit(str, unloadable()).exception())
            assert is_pair(*executor.submit(pair).result())
        mine, theirs = multiprocessing.Pipe()
        multiprocessing.Process(target=print, args=(theirs, unloadable(), bytes(1_000_000))).start()
        mine.send("hello")
        assert is_load_error(caught(mine.recv))
        """,
    )


def test_a_worker_that_is_sent_nothing_from_java_gets_a_jvm_when_it_asks(script):
    run(
        script,
        """
        import multiprocessing
        with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
            assert pool.apply(jpype.isJVMStarted) is False
            assert is_pair(*pool.apply(pair))
            assert pool.apply(lambda: jpype.JPackage("zoo").Tools.exercise()) == pool.apply(importing) == 3
        """,
        definitions="""
        def importing():
            import jpype.imports
            from zoo import Tools
            return Tools.exercise()
        """,
    )


def test_forking_anyway_fails_at_once(script):
    run(
        script,
        """
        import multiprocessing
        multiprocessing.set_start_method("fork")
        with multiprocessing.Pool(1) as pool:
            assert "does not survive fork" in str(caught(lambda: pool.apply(echo, pair())))
            assert pool.apply(eval, ("len([[] for _ in range(3_000_000)])",)) == 3_000_000
            pool.close()
            pool.join()
        """,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_fork_is_noticed_even_if_the_child_is_the_first_to_import_us(script):
    script(WITH_JVM, "Path('a.pkl').write_bytes(jx.dumps(jpype.JString('a')))")
    result = script(
        """
        import gc, os, jpype
        jpype.startJVM()
        gc.disable()  # Until we are imported, JPype may follow a collection with one of Java's.
        if not os.fork():
            try: pickle.loads(Path("a.pkl").read_bytes())
            except pickle.UnpicklingError as error: print(error, flush=True)
            os._exit(0)
        os.wait()
        """
    )
    assert "does not survive fork" in result.stdout


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("jx.install(); import jpype", None),
        ("jx.install(); start_jvm()", "spawn"),
        ("start_jvm(); jx.install()", "spawn"),
        ("mp.Lock(); jx.install(); start_jvm()", "spawn"),
        ("jx.install(); mp.Lock(); start_jvm()", "spawn"),
        ("jx.install(); start_jvm(); jx.uninstall()", None),
        ("jx.install(); mp.set_start_method('fork'); start_jvm()", "fork"),
        ("jx.install(); start_jvm(); mp.set_start_method('fork')", "fork"),
    ],
)
def test_the_start_method(script, steps, expected):
    default = script("import multiprocessing; print(multiprocessing.get_start_method())").stdout.strip()
    head = "import multiprocessing as mp, cloudpickle_jx as jx\nfrom support import start_jvm"
    method = script(head, steps, "print(mp.get_start_method())").stdout.strip()
    assert method == (expected if expected == "fork" or (expected and default == "fork") else default)


def test_a_queue_that_is_made_before_the_jvm_starts(script):
    script(
        HEAD,
        """
        import multiprocessing
        def answer(queue): queue.put(("answered", *echo(*queue.get())))
        if __name__ == "__main__":
            queue = multiprocessing.Queue()
            start_jvm()
            queue.put(pair())
            worker = multiprocessing.Process(target=answer, args=(queue,))
            worker.start()
            worker.join(30)
            word, *both = queue.get(timeout=30)
            assert word == "answered" and is_pair(*both) and worker.exitcode == 0
        """,
    )


def test_a_terminated_worker_just_ends(script):
    run(
        script,
        """
        import multiprocessing
        mine, theirs = multiprocessing.Pipe()
        worker = multiprocessing.Process(target=busy, args=(theirs,))
        worker.start()
        mine.recv()
        worker.terminate()
        worker.join(30)
        assert worker.exitcode == -15
        """,
        "top level",
        "def busy(pipe):\n    pipe.send(pair())\n    while True: pair()",
    )


def test_faulthandler_leaves_the_jvm_its_signals(script):
    run(script, "import faulthandler; faulthandler.enable(); exercise(); faulthandler.disable(); exercise()")


def test_a_program_without_java_works_as_before(script):
    script(
        """
        import cloudpickle_jx; cloudpickle_jx.install()
        import multiprocessing
        def keep(lock):
            global LOCK
            LOCK = lock
        def count(n):
            with LOCK: return n + 1, "jpype" in sys.modules
        if __name__ == "__main__":
            for method in (None, "spawn"):
                context = multiprocessing.get_context(method)
                LOCK = context.Lock()
                with context.Pool(1, keep, (LOCK,)) as pool:
                    assert pool.map(count, [1]) == [(2, False)]
            with multiprocessing.Manager() as manager:
                assert manager.dict(a=1)["a"] == 1
        """
    )


GYM = """
import gymnasium, numpy as np
class Walk(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Box(-9, 9, (2,)), gymnasium.spaces.Discrete(4)
    def __init__(self, game, picker): self.game, self.picker = game, picker
    def reset(self, *, seed=None, options=None): return np.array(self.game.look(self.picker)), {}
    def step(self, action):
        if action == 3: throw(self.game)
        echo(self.game, self.picker)
        return self.reset()[0], 0.0, False, False, {"game": self.game, "picker": self.picker}
"""


@pytest.mark.engine("gymnasium")
@pytest.mark.parametrize("layout", ["top level", "notebook"])
def test_gymnasium(script, layout):
    run(
        script,
        """
        both = pair()
        envs = gymnasium.vector.AsyncVectorEnv([lambda: Walk(*both), lambda: Walk(*pair())])
        envs.reset()
        infos = envs.step([0, 1])[-1]
        assert all(map(is_pair, infos["game"], infos["picker"]))
        assert is_trouble(caught(lambda: envs.step([3, 0])))
        envs.close(terminate=True)
        """,
        layout,
        GYM,
    )


@pytest.mark.engine("supersuit")
@pytest.mark.parametrize("layout", ["main guard", "no guard"])
def test_supersuit(script, layout):
    run(
        script,
        """
        import numpy as np, supersuit as ss
        from orchard_env import OrchardEnv
        class Collecting(OrchardEnv):
            def reset(self, seed=None, options=None):
                exercise()
                return super().reset(seed)
        def rewards(cpus):
            env = ss.concat_vec_envs_v1(ss.pettingzoo_env_to_vec_env_v1(Collecting()), 2, num_cpus=cpus)
            env.reset(seed=1)
            steps = [env.step(np.full(4, turn // 3 % 4)) for turn in range(60)]
            env.close()
            assert steps[-1][-1][3]["picker"].name == "picker_1"
            return [(step[0].tolist(), step[1].tolist()) for step in steps]
        apart = rewards(2)
        assert apart == rewards(1) and any(any(step[1]) for step in apart)
        """,
        layout,
    )


@pytest.mark.engine("torch", "stable_baselines3")
def test_stable_baselines3(script):
    script.write("lib/base.py", "class Marker: pass")
    run(
        script,
        """
        from stable_baselines3.common.vec_env import SubprocVecEnv
        sys.path.insert(0, "lib"); import base; sys.path.remove("lib")
        both = pair()
        envs = SubprocVecEnv([lambda: base.Marker() and Walk(*both)])
        envs.reset()
        (info,) = envs.step([0])[-1]
        assert is_pair(info["game"], info["picker"]) and envs.get_attr("game")[0].pickers.size() == 2
        envs.close()
        """,
        "top level",
        GYM,
    )


@pytest.mark.engine("joblib", "loky")
@pytest.mark.parametrize("imported_first", [False, True])
def test_joblib_and_loky(script, imported_first):
    script(
        "import joblib, loky" if imported_first else "",
        HEAD,
        """
        if __name__ == "__main__":
            import joblib, loky
            start_jvm()
            game, picker = pair()
            for backend in ("loky", "multiprocessing"):
                parallel = joblib.Parallel(2, backend=backend)
                results = parallel([joblib.delayed(echo)(game, picker), joblib.delayed(lambda: echo(game, picker))()])
                assert all(is_pair(*each) for each in results)
                assert is_trouble(caught(lambda: parallel([joblib.delayed(throw)(game)] * 2)))
                assert is_load_error(caught(lambda: parallel([joblib.delayed(str)(unloadable())] * 2)))
            executor = loky.get_reusable_executor(1)
            assert executor.submit(linger).result() == "lingering"
            assert is_pair(*executor.submit(echo, game, picker).result())
        """,
    )


@pytest.mark.engine("torch")
def test_data_loader(script):
    run(
        script,
        """
        import torch
        class Games(torch.utils.data.Dataset):
            both = pair()
            def __len__(self): return 2
            def __getitem__(self, index): return (*echo(*self.both), torch.ones(2) * index)
        batches = list(torch.utils.data.DataLoader(Games(), num_workers=1, collate_fn=lambda batch: batch[0]))
        assert all(is_pair(game, picker) for game, picker, _ in batches) and batches[1][2].sum() == 2
        """,
    )


@pytest.mark.engine("distributed")
def test_dask(script):
    run(
        script,
        """
        import dask, dask.bag, dask.multiprocessing
        from distributed import Client, LocalCluster
        game, picker = pair()
        settings = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
        with LocalCluster(host="127.0.0.1", processes=True, n_workers=1, **settings) as cluster, Client(cluster) as client:
            assert is_pair(*client.submit(pair).result())
            assert is_pair(*client.submit(echo, game, picker).result())
            assert is_pair(*client.submit(lambda: echo(game, picker)).result())
            assert client.submit(lambda both: is_pair(**both), client.scatter([{"game": game, "picker": picker}])[0]).result()
            for _ in range(2):
                assert is_trouble(caught(client.submit(throw, game, pure=False).result))
            assert is_load_error(caught(client.submit(str, unloadable()).result))
            assert "only in the parent" in str(caught(client.submit(str, HomeBound()).result))
            Integer, Long = J("java.lang.Integer"), J("java.lang.Long")
            assert [type(each) for each in client.gather(client.scatter([Integer(3), Long(4)]))] == [Integer, Long]
            table = J("java.util.HashMap")()
            table.put(Integer(3), "int"), table.put(Long(3), "long")
            assert client.gather([client.submit(table.get, key) for key in (Integer(3), Long(3))]) == ["int", "long"]
            for shuffle in ("disk", "tasks"):
                for items in ([Long(n) for n in range(4)], [J("java.math.BigInteger").valueOf(n) for n in range(4)]):
                    groups = dask.bag.from_sequence(items, npartitions=2).groupby(lambda it: Integer(it.intValue() % 2), shuffle=shuffle).compute()
                    assert sorted((key, sorted(members)) for key, members in groups) == [(0, items[::2]), (1, items[1::2])]
                    assert {type(each) for _, members in groups for each in members} == {type(items[0])}
            assert client.submit(linger).result() == "lingering"
        assert is_pair(*dask.delayed(lambda: echo(game, picker))().compute(scheduler="processes", num_workers=1))
        """,
    )


RAY_INIT = 'ray.init(address="local", include_dashboard=False, _node_ip_address="127.0.0.1", num_cpus=2)'


@pytest.mark.engine("ray", "supersuit")
@pytest.mark.parametrize("jvm_first", [True, False])
def test_ray(script, ray_environment, jvm_first):
    script(
        "" if jvm_first else "import ray",
        HEAD,
        f"start_jvm(); import ray; {RAY_INIT}" if jvm_first else f"{RAY_INIT}; start_jvm()",
        """
        import dataclasses
        from orchard_env import OrchardEnv
        exercise()
        @dataclasses.dataclass
        class Plain: number: int
        assert ray.get(ray.remote(lambda it: it).remote(Plain(1))) == Plain(1)
        env = ray.remote(num_cpus=0)(OrchardEnv).remote()
        ray.get(env.reset.remote())
        assert ray.get(env.step.remote({"picker_1": 0}))[-1]["picker_1"]["picker"].name == "picker_1"
        game, picker = pair()
        assert is_pair(*ray.get(ray.remote(lambda both: echo(*both)).remote((game, picker))))
        assert is_pair(*ray.get(ray.remote(lambda: echo(game, picker)).remote()))
        assert is_pair(*ray.get(ray.remote(lambda both: echo(*both)).remote(ray.put((game, picker)))))
        assert is_pair(*ray.get(ray.remote(lambda both, cls: echo(*both)).bind((game, picker), type(game)).execute()))
        assert is_trouble(caught(lambda: ray.get(ray.remote(throw).remote(game))).cause)
        assert is_load_error(caught(lambda: ray.get(ray.remote(lambda it: 0).remote(unloadable()))))
        large = jpype.JDouble[:](100_000)
        large[-1] = 2
        assert ray.get(ray.get(ray.put([ray.put(large)]))[0])[-1] == 2
        ray.shutdown()
        exercise()
        """,
        env=ray_environment,
        timeout=200,
    )
