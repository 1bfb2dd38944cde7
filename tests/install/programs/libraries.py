"""torch's seed and tensors, and Gymnasium's registry and vector environments."""

import multiprocessing

import gymnasium
import mode
import pandas
import torch


class Counting(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(100)

    def reset(self, *, seed=None, options=None):
        resets.value += 1
        print(torch.backends.cudnn.benchmark, pandas.get_option("display.max_rows"))
        private[0], shared[0], view[0] = 1, 1, 2
        return first, {"draw": torch.rand(1).item(), "bias": float(layer(torch.zeros(1)).detach())}


torch.save("untrained", "checkpoint.pt")

if __name__ == "__main__":
    mode.start()
    torch.save("trained", "checkpoint.pt")
    torch.manual_seed(4)
    torch.backends.cudnn.benchmark = True
    pandas.set_option("display.max_rows", 7)
    first, resets, layer = 7, multiprocessing.Value("i"), torch.nn.Linear(1, 1)
    private, shared = torch.zeros(1), torch.zeros(2).share_memory_()
    view = shared[1:].numpy()
    gymnasium.register("Counting-v0", Counting)
    envs = gymnasium.vector.AsyncVectorEnv([lambda: gymnasium.make("Counting-v0", disable_env_checker=True)])
    print(envs.reset(), resets.value, private, shared)
    envs.close()
    print(torch.load("checkpoint.pt"))
