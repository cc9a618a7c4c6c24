"""The proofs of an atom, best first."""

from collections.abc import Iterator
from typing import Any

from pyreason.budget import Budget
from pyreason.proofs.proof import Proof
from pyreason.proofs.scores import BestProofs
from pyreason.proofs.trees import TreeBuilder


class ProofRanker:
    def __init__(self, best: BestProofs, consistent: bool, budget: Budget) -> None:
        self._trees: Any = TreeBuilder(best)

    def proofs(self, node: int) -> Iterator[Proof]:
        if self._trees.best.score(node) > 0:
            yield self._trees.best_proof(node)
