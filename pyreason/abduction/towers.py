"""Two small networks on top of the encoder, trained by contrast so that an event lies near its consequences."""

import numpy as np
import torch
from torch.nn import functional

from pyreason.abduction.spaces import Matrix, directions
from pyreason.abduction.texts import Texts
from pyreason.learning.graph import Triples
from pyreason.progress import progress_bar

_HIDDEN, _OUTPUT = 512, 128
_BATCH = 1024
_EPOCHS = 4
_MOST_STEPS = 1200
_LEARNING_RATE = 3e-3
_SHARPNESS = 12


def trained_towers(facts: Triples, relation_count: int, texts: Texts) -> dict[str, Matrix]:
    """The weights that `Expectations` applies. Each tail must be picked out among all those of its batch."""
    random, size = np.random.default_rng(0), min(_BATCH, len(facts.heads))
    dimension = texts.of_nodes(facts.heads[:1]).shape[1]
    shapes = {"event_in": (dimension, _HIDDEN), "answer_in": (dimension, _HIDDEN), "kind": (_HIDDEN, relation_count)}
    shapes |= {"event_out": (_HIDDEN, _OUTPUT), "answer_out": (_HIDDEN, _OUTPUT)}
    start = {name: random.uniform(-1, 1, shape) / np.sqrt(shape[0]) for name, shape in shapes.items()}
    start |= {"gates": np.ones((relation_count, _HIDDEN)), "shifts": random.normal(0, 0.5, (relation_count, _HIDDEN))}
    start |= {"bias": np.zeros(_HIDDEN), "offsets": random.normal(0, 0.2, (relation_count, _OUTPUT))}
    weights = {name: torch.tensor(own, dtype=torch.float32, requires_grad=True) for name, own in start.items()}
    mean = texts.of_nodes(random.choice(np.concatenate([facts.heads, facts.tails]), 4096)).mean(axis=0)
    steps = int(np.clip(_EPOCHS * len(facts.heads) // size, 20, _MOST_STEPS))
    optimiser = torch.optim.AdamW(weights.values(), _LEARNING_RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, steps, pct_start=0.1)
    with progress_bar("tuning the encoder", steps, "step") as bar:
        for _ in range(steps):
            heads, relations, tails = facts.take(random.choice(len(facts.heads), size, replace=False))
            events, links = _in_context(texts.of_nodes(heads), random), torch.from_numpy(relations)
            answers, hidden = answer_vectors(weights, centred(texts.of_nodes(tails), mean))
            logits = _SHARPNESS * event_vectors(weights, centred(events, mean), links) @ answers.T
            loss = functional.cross_entropy(logits, torch.arange(size))
            torch.autograd.backward(loss + functional.cross_entropy(hidden @ weights["kind"], links))
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            bar.update()
    return {name: own.detach().numpy() for name, own in weights.items()} | {"mean": mean}


def centred(vectors: Matrix, mean: Matrix) -> torch.Tensor:
    return torch.from_numpy((vectors - mean) * vectors.shape[1] ** 0.5)


def event_vectors(weights: dict[str, torch.Tensor], events: torch.Tensor, relations: torch.Tensor) -> torch.Tensor:
    gates, shifts, offsets = (weights[name].index_select(0, relations) for name in ("gates", "shifts", "offsets"))
    hidden = functional.gelu(events @ weights["event_in"] * gates + shifts)
    return functional.normalize(hidden @ weights["event_out"] + offsets)


def answer_vectors(weights: dict[str, torch.Tensor], answers: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """With the hidden layer, which in training must also tell the relation."""
    hidden = functional.gelu(answers @ weights["answer_in"] + weights["bias"])
    return functional.normalize(hidden @ weights["answer_out"]), hidden


def _in_context(events: Matrix, random: np.random.Generator) -> Matrix:
    """Mixed with another event and with noise, since a story says more than a knowledge base's event does."""
    others = np.roll(events, 1, axis=0) * random.random((len(events), 1), np.float32) / 2
    return directions(events + others + 0.07 * (random.random(events.shape, np.float32) - 0.5))
