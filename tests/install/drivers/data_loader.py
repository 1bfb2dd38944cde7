"""torch's DataLoader."""

import torch
from jobs import (
    echo,
    is_pair,
    pair,
)


def main():
    class Games(torch.utils.data.Dataset):
        both = pair()

        def __len__(self):
            return 2

        def __getitem__(self, index):
            return (*echo(*self.both), torch.ones(2) * index)

    batches = list(torch.utils.data.DataLoader(Games(), num_workers=1, collate_fn=lambda batch: batch[0]))
    assert all(is_pair(game, picker) for game, picker, _ in batches) and batches[1][2].sum() == 2
