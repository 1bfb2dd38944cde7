"""A DataLoader's workers start again with each epoch, from the parent's state at that time."""

import mode
import numpy as np
import torch


class Numbers(torch.utils.data.Dataset):
    def __len__(self):
        return 2

    def __getitem__(self, index):
        calls[0] += 1
        return torch.tensor([index * scale, torch.randint(99, ()), np.random.randint(99)])


if __name__ == "__main__":
    mode.start()
    torch.manual_seed(1)
    calls = torch.zeros(1).share_memory_()
    loader = torch.utils.data.DataLoader(Numbers(), num_workers=1)
    for scale in (1, 10):
        print(scale, list(loader), calls)
