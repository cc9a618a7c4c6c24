"""The shortlists that a ranker learns from."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from pyreason.learning.graph import Edges, Graph
from pyreason.learning.model.clues import CLUE_COUNT, Clues
from pyreason.learning.model.tensors import on_device
from pyreason.learning.ranks import blocks_of
from pyreason.progress import progress_bar


class Example(NamedTuple):
    """`answer` is a row of `clues`, or -1. `doubt` is 0 for the best attested facts.

    `head_starts` are the log-odds that each candidate owes to the way that the example was made.
    """

    clues: NDArray[np.floating]
    link: int
    answer: int = -1
    doubt: float = 0
    head_starts: NDArray[np.floating] | float = 0


class Batch(NamedTuple):
    """In `answers` and `head_starts`, place 0 stands for none of the shortlist."""

    clues: Tensor
    is_padding: Tensor
    links: Tensor
    answers: Tensor
    doubts: Tensor
    head_starts: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        tables, links, answers, doubts, _ = zip(*examples, strict=True)
        counts = np.array([len(table) for table in tables])
        clues = np.zeros((len(examples), counts.max(), CLUE_COUNT), tables[0].dtype)
        head_starts = np.zeros((len(examples), counts.max() + 1), np.float32)
        for row, (example, count) in enumerate(zip(examples, counts.tolist(), strict=True)):
            clues[row, :count], head_starts[row, 1 : count + 1] = example.clues, example.head_starts
        is_padding = np.arange(counts.max()) >= counts[:, None]
        columns = is_padding, np.array(links), np.array(answers) + 1, np.array(doubts, np.float32), head_starts
        return cls(on_device(clues).float(), *map(on_device, columns))


def examples_of(
    clues: Clues, graph: Graph, queries: Edges, doubts: NDArray[np.floating], known: Graph
) -> list[Example]:
    """`graph` has the facts that the clues use. A query's other `known` answers are left off its shortlist."""
    examples, head_starts = [], (head_start(graph, queries) * (graph.degrees == 0)).astype(np.float16)
    with progress_bar("gathering clues", len(queries.links), "query") as bar:
        for link, sources, rows, places, _ in blocks_of(queries, known.node_count):
            for place, (nodes, table, _) in enumerate(clues.shortlists(sources, link)):
                is_known = np.isin(nodes, known.edges.targets[known.leaving(sources[place : place + 1], link)[1]])
                for row in rows[places == place].tolist():
                    is_answer = nodes == queries.targets[row]
                    kept = ~is_known | is_answer
                    answer = int(np.append(np.flatnonzero(is_answer[kept]), -1)[0])
                    own = table[kept].astype(np.float16), link, answer, float(doubts[row]), head_starts[nodes[kept]]
                    examples.append(Example(*own))
            bar.update(len(rows))
    return examples


def head_start(graph: Graph, queries: Edges) -> float:
    """The log of how much more often a node with no facts answers these queries than a node with one.

    Such a node is a candidate only because its facts were held back, so it is nearly always the answer to something.
    Training grants it these odds, as if it stood among enough decoys, so the ranker has no cause to learn them.
    """
    answers, nodes = (np.bincount(own, minlength=2)[:2] for own in (graph.degrees[queries.targets], graph.degrees))
    rates = (answers + 1) / (nodes + 1)
    return max(0.0, float(np.log(rates[0] / rates[1])))
