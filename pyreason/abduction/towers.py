"""Two small networks on top of the encoder, trained by contrast so that an event lies near its consequences."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pyreason.arrays import Ints
from pyreason.learning.contrast import Descent, Gated
from pyreason.learning.graph import Triples
from pyreason.matching.vectors import Matrix

_HIDDEN, _OUTPUT = 512, 128
_BATCH = 1024
_EPOCHS = 7
_FEWEST_STEPS, _MOST_STEPS = 20, 1600
_SHARPNESS = 10
_NOISE = 0.7


class Towers(nn.Module):
    """Both read centred directions."""

    def __init__(self, dimension: int, relation_count: int) -> None:
        super().__init__()
        self.event = Gated(dimension, _HIDDEN, _OUTPUT, relation_count)
        self.answer = nn.Sequential(
            nn.Linear(dimension, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, _OUTPUT + relation_count)
        )

    def predicted(self, events: Tensor, relations: Tensor) -> Tensor:
        return functional.normalize(self.event(functional.rms_norm(events, events.shape[1:]), relations).float())

    def answers(self, tails: Tensor) -> tuple[Tensor, Tensor]:
        """Their vectors, and the logits of the relation that each is an answer to."""
        outputs = self.answer(tails * tails.shape[1] ** 0.5).float()
        return functional.normalize(outputs[:, :_OUTPUT]), outputs[:, _OUTPUT:]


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
