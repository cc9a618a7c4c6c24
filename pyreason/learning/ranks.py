"""Where a scorer ranks true answers."""

from collections.abc import Iterator

import numpy as np

from pyreason.arrays import Floats, Ints, distinct
from pyreason.learning.graph import Edges, Graph
from pyreason.learning.scoring import Scorer
from pyreason.progress import progress_bar

_SCORES_AT_ONCE = 1 << 23


def filtered_ranks(scorer: Scorer, queries: Edges, known: Graph, description: str) -> tuple[Floats, Ints]:
    """The rank of each query's target among all nodes but its other known answers, and the node that ranks first.

    Nodes that tie share the mean of their ranks.
    """
    ranks, firsts = np.zeros(len(queries.links)), np.zeros(len(queries.links), np.int64)
    with progress_bar(description, len(ranks), "query") as bar:
        for link, sources, rows in batches(queries, known.node_count):
            scores = scorer(sources, link)
            places, targets = sources.searchsorted(queries.sources[rows]), queries.targets[rows]
            own = scores[places, targets]
            asked, edges = known.leaving(sources, link)
            scores[asked, known.edges.targets[edges]] = -np.inf
            best = scores.argmax(axis=1)[places]
            firsts[rows] = np.where(own >= scores[places, best], targets, best)
            for row, place, score in zip(rows.tolist(), places.tolist(), own, strict=True):
                # Counted from below, so that a score that is no number ranks last.
                beaten = (np.count_nonzero(scores[place] < score) + np.count_nonzero(scores[place] <= score)) / 2
                ranks[row] = 1 + scores.shape[1] - beaten
            bar.update(len(rows))
    return ranks, firsts


def batches(queries: Edges, node_count: int) -> Iterator[tuple[int, Ints, Ints]]:
    """A link, as many of its distinct sources as can be scored at once, and the rows of their queries."""
    size = max(1, _SCORES_AT_ONCE // node_count)
    for link in distinct(queries.links).tolist():
        rows = np.flatnonzero(queries.links == link)
        sources = distinct(queries.sources[rows])
        numbers = sources.searchsorted(queries.sources[rows]) // size
        for number, start in enumerate(range(0, len(sources), size)):
            yield link, sources[start : start + size], rows[numbers == number]
