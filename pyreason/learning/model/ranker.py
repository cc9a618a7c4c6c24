"""Weighs the clues of a shortlist against each other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pyreason.arrays import Ints, expand_ranges, offsets
from pyreason.learning.graph import Edges, Graph
from pyreason.learning.model.clues import CLUE_COUNT, Clues
from pyreason.learning.model.tensors import as_array, on_device
from pyreason.learning.ranks import blocks_of
from pyreason.learning.words import Matrix
from pyreason.progress import progress_bar

_WIDTH = 96
_BATCH = 32


class Examples(NamedTuple):
    """Query `i` has the rows from `starts[i]` on. `answers` is its answer's place among them, or -1."""

    clues: Matrix
    starts: Ints
    links: Ints
    answers: Ints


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

    def standardise(self, clues: Matrix) -> None:
        if len(clues):
            self.centre.copy_(on_device(clues.mean(axis=0)))
            self.spread.copy_(on_device(clues.std(axis=0).clip(0.1)))

    def forward(self, clues: Tensor, links: Tensor) -> Tensor:
        scaled = (clues - self.centre) / self.spread
        return (self.rest(self.first(scaled) + 3 * self.shifts.index_select(0, links)) + self.direct(scaled))[:, 0] - 3

    def losses(self, examples: Examples, random: np.random.Generator) -> Iterator[Tensor]:
        order = random.permutation(len(examples.links))
        for start in range(0, len(order), _BATCH):
            queries = order[start : start + _BATCH]
            yield functional.cross_entropy(self._logits(examples, queries), on_device(examples.answers[queries] + 1))

    def mean_reciprocal_rank(self, examples: Examples) -> float:
        total = 0.0
        for queries in np.array_split(np.arange(len(examples.links)), len(examples.links) // 256 + 1):
            logits, answers = as_array(self._logits(examples, queries)), examples.answers[queries]
            own = logits[np.arange(len(queries)), answers + 1]
            total += ((answers >= 0) / (logits[:, 1:] >= own[:, None]).sum(axis=1).clip(1)).sum()
        return float(total / len(examples.links))

    def _logits(self, examples: Examples, queries: Ints) -> Tensor:
        """A row for each query: 0 for none of its shortlist, then the shortlist, then padding."""
        firsts, counts = examples.starts[queries], np.diff(examples.starts)[queries]
        owners, rows = expand_ranges(firsts, counts)
        table = on_device(np.full((len(queries), counts.max() + 1), -np.inf, np.float32))
        table[:, 0] = 0
        logits = self(on_device(examples.clues[rows]), on_device(examples.links[queries[owners]]))
        return table.index_put((on_device(owners), on_device(rows - firsts[owners] + 1)), logits)


def examples_of(clues: Clues, queries: Edges, known: Graph) -> Examples:
    """A query's other known answers are left off its shortlist."""
    tables, links, answers = [], [], []
    with progress_bar("gathering clues", len(queries.links), "query") as bar:
        for link, sources, rows, *_ in blocks_of(queries, known.node_count):
            for source, (nodes, table, _) in zip(sources, clues.shortlists(sources, link), strict=True):
                is_known = known.holds(Edges(np.full(len(nodes), source), np.full(len(nodes), link), nodes))
                for target in queries.targets[rows[queries.sources[rows] == source]]:
                    kept = ~is_known | (nodes == target)
                    tables.append(table[kept])
                    links.append(link)
                    answers.append(np.append(np.flatnonzero(nodes[kept] == target), -1)[0])
            bar.update(len(rows))
    starts = offsets(np.array([len(table) for table in tables]))
    return Examples(np.concatenate(tables), starts, np.array(links), np.array(answers))
