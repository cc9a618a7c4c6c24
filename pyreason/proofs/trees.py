"""Proof trees, built on demand from the back-pointers."""

from typing import Any

from pyreason.proofs.proof import Proof
from pyreason.proofs.scores import BestProofs


class TreeBuilder:
    """Builds each step once, so the proofs of different answers share their subproofs."""

    def __init__(self, best: BestProofs) -> None:
        self.best = best
        self._explained: dict[int, Any] = {}

    def best_proof(self, node: int) -> Proof:
        return Proof(self.explanation(node), self.best.score(node))

    def explanation(self, root: int) -> Any:
        best, graph, explained = self.best, self.best.graph, self._explained
        pending = [root]
        while pending:
            node = pending[-1]
            if node in explained:
                pending.pop()
            elif node < 0:
                explained[pending.pop()] = graph.facts.step(~node)
            else:
                batch, row = best.derivation(node)
                premises = [column.item(row) for column in batch.premises]
                missing = [premise for premise in premises if premise not in explained]
                if missing:
                    pending.extend(missing)
                    continue
                explained[pending.pop()] = batch.reason.explain(
                    graph.term(node),
                    batch.weight(row),
                    [explained[premise] for premise in premises],
                    [1 - best.score(column.item(row)) for column in batch.negated],
                )
        return explained[root]
