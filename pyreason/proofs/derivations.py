"""The derivations of one atom at a time, for the work that follows single proofs."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from pyreason.arrays import Ints, concatenated, offsets
from pyreason.language.terms import Term, predicate_of
from pyreason.proofs.graph import Batch, ProofGraph
from pyreason.proofs.ground import Groups


class Derivation(NamedTuple):
    batch: Batch
    row: int

    @property
    def premises(self) -> list[int]:
        return [column.item(self.row) for column in self.batch.premises]

    @property
    def negated(self) -> list[int]:
        return [column.item(self.row) for column in self.batch.negated]

    @property
    def weight(self) -> float:
        return self.batch.weight(self.row)

    @property
    def choice(self) -> tuple[Hashable, int]:
        """The random choice that it needs, and which way that must go."""
        chance = self.batch.chance
        if chance is None:
            return (id(self.batch), self.row, None), 0
        values = tuple([column.item(self.row) for column in chance.values])
        return ((chance.clause.number, values), chance.clause.alternative) if chance.clause else ((None, values), 0)

    def is_same(self, other: "Derivation") -> bool:
        return self.batch is other.batch and self.row == other.row


class Derivations:
    """Numbers the derivations of a finished graph, batch after batch."""

    def __init__(self, graph: ProofGraph) -> None:
        self._batches = graph.batches
        self._starts = offsets(np.array([len(batch.heads) for batch in graph.batches]))
        self._by_head = Groups(concatenated([batch.heads for batch in graph.batches]), graph.atom_count)

    def numbers(self, node: int) -> Ints:
        return self._by_head.of(node)

    def numbered(self, number: int) -> Derivation:
        batch = self._starts.searchsorted(number, "right").item() - 1
        return Derivation(self._batches[batch], number - self._starts.item(batch))

    def of(self, node: int) -> list[Derivation]:
        return [self.numbered(number) for number in self.numbers(node).tolist()] if node >= 0 else []


def may_contradict(graph: ProofGraph) -> bool:
    """Whether the graph has a negation or an annotated disjunction."""
    return any(len(batch.negated) or is_disjunction(batch) for batch in graph.batches)


def is_helper(term: Term) -> bool:
    """Whether an atom is the engine's own, and leaves no step in a proof."""
    return predicate_of(term).name.startswith("$")


def is_disjunction(batch: Batch) -> bool:
    return bool(batch.chance and batch.chance.clause and batch.chance.clause.alternatives)
