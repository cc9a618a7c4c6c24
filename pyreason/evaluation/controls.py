"""Scorers that do no reasoning, which show how hard a completion task is."""

import numpy as np

from pyreason.arrays import Ints
from pyreason.learning.graph import Graph
from pyreason.learning.scoring import Scorer, Scores
from pyreason.matching.vectors import Vectors, unit_length


def by_frequency(graph: Graph) -> Scorer:
    """How often each node is an answer to the relation, whatever is asked about."""

    def scores(sources: Ints, link: int) -> Scores:
        counts = np.bincount(graph.edges_of(link).targets, minlength=graph.node_count).astype(np.float32)
        return np.tile(counts, (len(sources), 1))

    return scores


def by_similarity(vectors: Vectors) -> Scorer:
    """The encoder's cosine with the node that is asked about, which itself ranks last, whatever the relation."""
    directions = unit_length(vectors)

    def scores(sources: Ints, link: int) -> Scores:
        cosines = directions[sources] @ directions.T
        cosines[np.arange(len(sources)), sources] = -2
        return cosines

    return scores
