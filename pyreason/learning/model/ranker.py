"""Weighs the clues of a shortlist against each other."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pyreason.learning.model.clues import CLUE_COUNT, TOWERS_CLUE
from pyreason.learning.model.examples import Batch, Example
from pyreason.learning.model.tensors import on_device

_WIDTH = 96
_BATCH = 32
_FEWEST_STEPS = 40
_SAMPLED_EXAMPLES = 2000


class Ranker(nn.Module):
    """A logit is the log-odds of a node against the answer being off the shortlist."""

    centre: Tensor
    spread: Tensor

    def __init__(self, link_count: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(CLUE_COUNT))
        self.register_buffer("spread", torch.ones(CLUE_COUNT))
        self.shifts = nn.Parameter(torch.zeros(link_count, _WIDTH))
        self.first = nn.Linear(CLUE_COUNT, _WIDTH)
        self.rest = nn.Sequential(nn.SiLU(), nn.Linear(_WIDTH, 48), nn.SiLU(), nn.Linear(48, 1))
        self.direct = nn.Linear(CLUE_COUNT, 1)
        self.slopes = nn.Parameter(torch.zeros(link_count, CLUE_COUNT))
        self.attending = nn.Linear(CLUE_COUNT, 2)
        self.comparing = nn.Parameter(torch.zeros(2 * CLUE_COUNT, _WIDTH))
        self.doubting = nn.Parameter(torch.zeros(_WIDTH + CLUE_COUNT + 1))

    def standardise(self, examples: Sequence[Example]) -> None:
        sample = examples[:: len(examples) // _SAMPLED_EXAMPLES + 1]
        if len(clues := np.concatenate([example.clues for example in sample], dtype=np.float32)):
            self.centre.copy_(on_device(clues.mean(axis=0)))
            self.spread.copy_(on_device(clues.std(axis=0).clip(0.1)))

    def forward(self, batch: Batch) -> Tensor:
        """A row for each query: 0 for none of its shortlist, then the shortlist, then padding."""
        scaled, is_padding = (batch.clues - self.centre) / self.spread, batch.is_padding[:, :, None]
        attention = (self.attending(scaled) + 2 * scaled[:, :, TOWERS_CLUE, None]).masked_fill(is_padding, -1e4)
        leaders = (attention.softmax(1).mT @ scaled).flatten(1)
        shifts, slopes, offsets = (batch.doubts[:, None] * self.doubting).split([_WIDTH, CLUE_COUNT, 1], 1)
        shifts = 3 * (shifts + self.shifts.index_select(0, batch.links)) + leaders @ self.comparing
        slopes = slopes + 0.3 * self.slopes.index_select(0, batch.links) + self.direct.weight
        logits = self.rest(self.first(scaled) + shifts[:, None]).float() + scaled @ slopes[:, :, None]
        logits = logits.masked_fill(is_padding, -1e4)[:, :, 0] + offsets + self.direct.bias - 3
        return functional.pad(logits, (1, 0))

    def losses(self, examples: Sequence[Example], random: np.random.Generator) -> list[Callable[[], Tensor]]:
        order = np.resize(random.permutation(len(examples)), max(len(examples), _FEWEST_STEPS * _BATCH))
        batches = np.array_split(order, len(order) // _BATCH)
        return [partial(self._loss, [examples[row] for row in rows.tolist()]) for rows in batches]

    def mean_reciprocal_rank(self, examples: Sequence[Example]) -> float:
        total = 0.0
        for start in range(0, len(examples), 256):
            batch = Batch.of(examples[start : start + 256])
            logits = self(batch._replace(doubts=torch.zeros_like(batch.doubts)))
            ranks = (logits[:, 1:] >= logits.gather(1, batch.answers[:, None])).sum(1)
            total += float(((batch.answers > 0) / ranks.clamp(1)).sum())
        return total / len(examples)

    def _loss(self, examples: Sequence[Example]) -> Tensor:
        batch = Batch.of(examples)
        losses = functional.cross_entropy(self(batch) + batch.head_starts, batch.answers, reduction="none")
        return (losses / (1 + batch.doubts)).mean()
