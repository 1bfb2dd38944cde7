from ray import tune

import cloudpickle_jx


class Counting(tune.Callback):
    def __init__(self, seen):
        self.seen = seen

    def on_trial_start(self, **info):
        self.seen.append("start")


seen = []
space = {
    "lr": tune.loguniform(1e-4, 1e-1),
    "layers": tune.grid_search([(64, 64), (32,)]),
    "stop": float("inf"),
    "batch": tune.sample_from(lambda config: 2 * len(seen)),
    "callbacks": [Counting(seen), Counting(seen)],
}
with open("state.json", "w") as file:
    cloudpickle_jx.json.dump(space, file, indent=2)
