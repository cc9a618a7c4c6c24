"""Where a scorer ranks true answers."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from pyreason.arrays import Floats, Ints, distinct
from pyreason.learning.graph import Edges, Graph
from pyreason.learning.scoring import Scorer, Scores
from pyreason.progress import progress_bar

_SCORES_AT_ONCE = 1 << 23


class Block(NamedTuple):
    """The queries `rows`, which share a link. Each asks about `sources[places]`, and its answer is in `targets`."""

    link: int
    sources: Ints
    rows: Ints
    places: Ints
    targets: Ints


@runtime_checkable
class Estimating(Protocol):
    """A scorer whose scores are close, and which can make exact those that decide a block's ranks."""

    def settled(self, block: Block, known: Graph) -> Scores: ...


def blocks_of(queries: Edges, node_count: int) -> list[Block]:
    """Each has as many distinct sources as can be scored at once."""
    size, blocks = max(1, _SCORES_AT_ONCE // node_count), []
    for link in distinct(queries.links).tolist():
        rows = np.flatnonzero(queries.links == link)
        sources = distinct(queries.sources[rows])
        numbers, places = np.divmod(sources.searchsorted(queries.sources[rows]), size)
        for number, start in enumerate(range(0, len(sources), size)):
            own = numbers == number
            blocks.append(
                Block(link, sources[start : start + size], rows[own], places[own], queries.targets[rows[own]])
            )
    return blocks


def block_ranks(scorer: Scorer, block: Block, known: Graph) -> tuple[Floats, Ints]:
    """The rank of each query's target among all nodes but its other known answers, and the node that ranks first.

    Nodes that tie share the mean of their ranks.
    """
    link, sources, _, places, targets = block
    scores = scorer.settled(block, known) if isinstance(scorer, Estimating) else scorer(sources, link)
    own = scores[places, targets]
    asked, edges = known.leaving(sources, link)
    scores[asked, known.edges.targets[edges]] = -np.inf
    best = scores.argmax(axis=1)[places]
    # Counted from below, so that a score that is no number ranks last.
    beaten = [
        np.count_nonzero(scores[place] < score) + np.count_nonzero(scores[place] <= score)
        for place, score in zip(places.tolist(), own, strict=True)
    ]
    return 1 + scores.shape[1] - np.array(beaten) / 2, np.where(own >= scores[places, best], targets, best)


def filtered_ranks(scorer: Scorer, queries: Edges, known: Graph, description: str) -> Floats:
    ranks = np.zeros(len(queries.links))
    with progress_bar(description, len(ranks), "query") as bar:
        for block in blocks_of(queries, known.node_count):
            ranks[block.rows] = block_ranks(scorer, block, known)[0]
            bar.update(len(block.rows))
    return ranks
