"""Training the towers by contrast, on a knowledge base's facts."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pyreason.abduction.towers import Towers
from pyreason.arrays import Ints
from pyreason.learning.contrast import Descent
from pyreason.learning.graph import Triples
from pyreason.matching.vectors import Matrix

_BATCH = 1024
_EPOCHS = 7
_FEWEST_STEPS, _MOST_STEPS = 20, 1600
_SHARPNESS = 10
_NOISE = 0.7


@torch.enable_grad()
def trained_towers(facts: Triples, relation_count: int, directions: Matrix) -> Towers:
    """Each tail must be picked out among those of its batch, which has another fact of the same event."""
    random, size, dimension = np.random.default_rng(0), min(_BATCH, 2 * len(facts.heads)), directions.shape[1]
    facts = facts.take(facts.heads.argsort(kind="stable"))
    noise = torch.from_numpy(random.standard_normal((8 * size, dimension), np.float32) * (_NOISE / dimension**0.5))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        towers = Towers(dimension, relation_count)

    def noisy(nodes: Ints, share: float) -> Tensor:
        start = random.integers(len(noise) - size)
        return torch.from_numpy(directions[nodes]).add_(noise[start : start + size], alpha=share)

    def loss() -> Tensor:
        rows = random.integers(len(facts.heads), size=size // 2)
        own = facts.heads[rows]
        siblings = random.integers(facts.heads.searchsorted(own), facts.heads.searchsorted(own, "right"))
        heads, relations, tails = facts.take(np.concatenate([rows, siblings]))
        events, links = noisy(heads, 1), torch.from_numpy(relations).long()
        # A story says more than an event of the knowledge base does, so another is mixed in.
        events += torch.from_numpy(directions[np.roll(heads, 1)] * (random.random((size, 1), np.float32) / 2))
        answers, kinds = towers.answers(noisy(tails, 0.5))
        logits = _SHARPNESS * towers.predicted(events, links) @ answers.T
        return functional.cross_entropy(logits, torch.arange(size)) + functional.cross_entropy(kinds, links)

    steps = int(np.clip(_EPOCHS * len(facts.heads) // size, _FEWEST_STEPS, _MOST_STEPS))
    Descent(towers, learning_rate=3e-3, weight_decay=0.05).run(loss, steps, "learning what events lead to")
    return towers
