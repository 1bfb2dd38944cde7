import cloudpickle_jx.json

with open("state.json") as file:
    space = cloudpickle_jx.json.load(file)
space["callbacks"][0].on_trial_start()
assert space["callbacks"][1].seen == ["start"] and space["batch"].sample(config={}) == 2
assert 1e-4 <= space["lr"].sample() <= 1e-1 and space["layers"] == {"grid_search": [(64, 64), (32,)]}
