"""A guess at the relation of two everyday words from their vectors alone, learned from WordNet's relations.

It tells opposites and siblings from synonyms where WordNet does not relate the words, as with "send" and "receive".
"""

import numpy as np
import torch
from sources import cached_vectors
from word_pairs import SECOND_ENCODER

from pyreason.matching.links import Relation
from pyreason.matching.vectors import unit_length

GUESSES = {"+guess same": Relation.SYNONYM, "-guess opposite": Relation.OPPOSITE, "-guess sibling": Relation.SIBLING}
CLASSES = [*GUESSES.values(), Relation.NARROWER, Relation.DERIVED]
FOLDS, EPOCHS, BATCH, DIMENSIONS = 3, 6, 256, 384


def guessed_relations(pairs, words, work):
    """A column of probabilities for each of `GUESSES`. No pair is guessed by a model that was trained on it."""
    torch.manual_seed(0)
    is_everyday, first, second = pairs["is_everyday"], pairs["first"], pairs["second"]
    vectors = torch.zeros(len(words), DIMENSIONS)
    everyday = [word for word, kept in zip(words, is_everyday, strict=True) if kept]
    vectors[is_everyday] = _principal(torch.tensor(unit_length(cached_vectors(everyday, work, SECOND_ENCODER))))
    rows = np.flatnonzero(is_everyday[first] & is_everyday[second])
    ends, classes = torch.tensor(np.column_stack([first, second])[rows]), torch.tensor(_classes(pairs)[rows])
    folds, guesses = torch.randint(FOLDS, [len(rows)]), np.zeros((len(first), len(GUESSES)), np.float32)
    for fold in range(FOLDS):
        taught = (folds != fold) & (classes >= 0)
        model = _trained(vectors, ends[taught], classes[taught])
        with torch.no_grad():
            found = [model(_inputs(vectors, block)).softmax(dim=1) for block in ends[folds == fold].split(4096)]
        guesses[rows[(folds == fold).numpy()]] = torch.cat(found)[:, : len(GUESSES)]
    return guesses


def _classes(pairs):
    """Places in `CLASSES`, or -1 where WordNet relates only unusual senses of the words."""
    column, kinds = dict(zip(pairs["names"], pairs["features"].T, strict=True)), pairs["kinds"]
    conditions = [
        (kinds != Relation.OPPOSITE) & (column["+same 2"] > 0.45),
        kinds == Relation.OPPOSITE,
        (kinds == Relation.SIBLING) & (column["sibling 2"] > 0.55),
        (kinds == Relation.NARROWER) & (column["+kind 2"] > 0.55),
        kinds == Relation.DERIVED,
    ]
    return np.select(conditions, range(len(CLASSES)), -1)


def _principal(vectors):
    centred = vectors - vectors.mean(dim=0)
    reduced = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -DIMENSIONS:]
    return reduced / reduced.std()


def _inputs(vectors, ends):
    one, other = vectors[ends[:, 0]], vectors[ends[:, 1]]
    return torch.cat([one * other / 2, (one - other).abs(), (one + other) / 2], dim=1)


def _trained(vectors, ends, classes):
    layers = [torch.nn.Dropout(0.1), torch.nn.Linear(3 * DIMENSIONS, 128), torch.nn.GELU(), torch.nn.Dropout(0.3)]
    model = torch.nn.Sequential(*layers, torch.nn.Linear(128, len(CLASSES)))
    optimiser = torch.optim.AdamW(model.parameters(), 1e-3, weight_decay=0.1)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(ends)).split(BATCH):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(model(_inputs(vectors, ends[batch])), classes[batch]).backward()
            optimiser.step()
    return model.eval()
