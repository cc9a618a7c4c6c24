"""Which facts each stage of training sees. The ranker must learn from facts that the other stages have not seen."""

from typing import NamedTuple

import numpy as np

from pyreason.arrays import Ints
from pyreason.kb.store import KnowledgeBase
from pyreason.learning.graph import Edges, Graph
from pyreason.learning.held_out import File, read_held_out
from pyreason.learning.nodes import Nodes

_LARGEST_FOLD = 5000
_MOST_VALIDATING = 600


class Split(NamedTuple):
    """A fold of the graph's facts is kept from each member, and those `withheld` to validate on from all."""

    nodes: Nodes
    graph: Graph
    known: Graph
    valid: Edges
    withheld: Ints
    folds: list[Ints]

    def without(self, *folds: Ints) -> Graph:
        return self.graph.keeping(np.setdiff1d(np.arange(len(self.graph)), np.concatenate([self.withheld, *folds])))


def split_of(
    kb: KnowledgeBase, valid: File | None, columns: str | None, members: int, random: np.random.Generator
) -> Split:
    """The folds are drawn from the best attested facts, since those are the answers worth giving."""
    size, shuffled = min(_LARGEST_FOLD, len(kb) // max(8, 3 * members)), random.permutation(len(kb))
    held_out = None if valid is None else read_held_out(kb, valid, (), columns)
    nodes = Nodes(kb) if held_out is None else held_out.nodes
    graph = Graph.of(kb, len(nodes))
    count = min(_MOST_VALIDATING, len(kb) // 16) if held_out is None else 0
    best = random.permutation(
        shuffled[np.argsort(-graph.trust[shuffled], kind="stable")][: count + max(3, members) * size]
    )
    withheld, folds = best[:count], np.split(best[count : count + members * size], members)
    if held_out is None:
        return Split(nodes, graph, graph, graph.facts.take(withheld).both_ways(), withheld, folds)
    usable = random.permutation(np.flatnonzero(held_out.tested.relations < len(kb.relations)))
    return Split(
        nodes, graph, held_out.known, held_out.tested.take(usable[:_MOST_VALIDATING]).both_ways(), withheld, folds
    )
