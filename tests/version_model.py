"""A Stable-Baselines3 model whose schedule is saved by one Python and run by another.

save MODEL, with SB3; swap MODEL COPY, without it; train COPY..., with it again.
"""

import base64
import json
import pickle
import sys
import zipfile

import cloudpickle_jx


def linear(start):
    def schedule(progress_remaining):
        return start * max(progress_remaining, 0.5)

    return schedule


def save(path):
    from stable_baselines3 import PPO

    PPO("MlpPolicy", "CartPole-v1", learning_rate=linear(0.25), n_steps=8, batch_size=8, n_epochs=1).save(
        path
    )


def swap(path, copy_path):
    """Checks the model's schedule, and writes a copy of the model with one of this Python's."""
    with zipfile.ZipFile(path) as model, zipfile.ZipFile(copy_path, "w") as copy:
        data = json.loads(model.read("data"))
        entry = data["learning_rate"]
        assert pickle.loads(base64.b64decode(entry[":serialized:"]))(0.75) == 0.1875
        entry[":serialized:"] = base64.b64encode(cloudpickle_jx.dumps(linear(0.125))).decode()
        for name in model.namelist():
            copy.writestr(name, json.dumps(data) if name == "data" else model.read(name))


def train(*paths):
    import gymnasium
    from stable_baselines3 import PPO

    for path in paths:
        model = PPO.load(path, gymnasium.make("CartPole-v1")).learn(8)
        assert model.policy.optimizer.param_groups[0]["lr"] == 0.0625
    print(f"{len(paths)} models have trained with another Python's schedule")


if __name__ == "__main__":
    cloudpickle_jx.install()
    {"save": save, "swap": swap, "train": train}[sys.argv[1]](*sys.argv[2:])
