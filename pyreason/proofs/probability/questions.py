"""The probabilities of a question's answers."""

from bisect import bisect_left

import numpy as np

from pyreason.arrays import Flags, Floats, Ints
from pyreason.budget import Budget
from pyreason.errors import InputError
from pyreason.language.writing import term_text
from pyreason.proofs.derivations import may_contradict
from pyreason.proofs.forest import Forest
from pyreason.proofs.graph import ALWAYS
from pyreason.proofs.ground import GroundProgram
from pyreason.proofs.probability.grounding import Evidence, Grounding, atom_scores, evidence_nodes
from pyreason.proofs.probability.intervals import Intervals
from pyreason.proofs.probability.problem import ImpossibleEvidence, Problem
from pyreason.proofs.probability.solving import Effort, solve
from pyreason.proofs.scores import BestProofs
from pyreason.proofs.screening import rests_on_choices_alone

_MOST_PROOFS_CHECKED = 2000
_LOST_BESIDE_ONE = 1e-15
_MOST_NAMED = 5


def probabilities(best: BestProofs, roots: Ints, evidence: Evidence, budget: Budget) -> tuple[Floats, Floats]:
    """A low and a high bound for each root, given the evidence. They are equal where the value is exact.

    `best` holds the graph's products. Running out of budget only widens the bounds.
    """
    graph, scores = best.graph, best.scores(roots)
    is_open = (roots >= 0) & (scores > 0) & (scores < 1)
    if not evidence and not is_open.any():
        return scores, scores.copy()
    size = sum(len(batch.heads) * (2 + len(batch.premises) + len(batch.negated)) for batch in graph.batches)
    if not Effort.of(budget).affords(size):
        if evidence:
            return np.zeros(len(roots)), np.sign(scores)
        return np.where(is_open & may_contradict(graph), 0.0, scores), np.where(is_open, 1.0, scores)

    question = _Question(best, roots, evidence)
    try:
        low, high = question.bounds(Effort.of(budget))
    except ImpossibleEvidence:
        raise question.inconsistency(Effort.of(budget)) from None
    if not evidence and len(short := ((low < high) & (low < scores)).nonzero()[0]):
        is_safe, forest = question.is_plain()[short], Forest(best)
        for place in (~is_safe).nonzero()[0][:_MOST_PROOFS_CHECKED].tolist():
            is_safe[place] = rests_on_choices_alone(forest, forest.best_tree(roots.item(short[place])))
        low[short[is_safe]] = scores[short[is_safe]]
    return low, np.maximum(low, high)


class _Question:
    def __init__(self, best: BestProofs, roots: Ints, evidence: Evidence) -> None:
        self._graph, self._evidence = best.graph, evidence
        self._grounding = Grounding(best.graph, np.append(roots, evidence_nodes(evidence)))
        self._roots = self._grounding.atoms(roots)
        self._literals = self._grounding.literals(evidence)
        program = self._grounding.program
        self._scores = atom_scores(best, program)
        # A product of 1 means certain and one of 0 impossible, unless rounding made it so and evidence can tell.
        denied = self._scores.take(program.atoms[program.negated]) if evidence else np.zeros(0)
        derived = self._scores[: self._graph.atom_count]
        is_rounded = ((denied > 0) & (denied < _LOST_BESIDE_ONE)).any()
        settled = np.array([ALWAYS]) if is_rounded else ((derived == 0) | (derived == 1)).nonzero()[0]
        self._program = program.with_choices(settled, derived[settled])

    def bounds(self, effort: Effort) -> tuple[Floats, Floats]:
        program, inexact = self._program, self._grounding.inexact_choices("partial", "merged")
        if not len(inexact):
            return self._solve(program, self._roots, self._literals, effort)
        merged = self._grounding.inexact_choices("merged")
        low, high = self._solve(program.with_choices(merged, 0.0), self._roots, self._literals, effort.share(2 / 3))
        if len(merged) and not self._evidence:
            intervals = Intervals(program)
            intervals.settle()
            low = np.maximum(low, intervals.low.take(self._roots))
        affected = program.dependents(inexact).take(self._roots)
        if affected.any():
            certain, brief = program.with_choices(inexact, 1.0), effort._replace(narrows=effort.is_stated)
            high[affected] = self._solve(certain, self._roots[affected], self._literals, brief)[1]
        return low, high

    def is_plain(self) -> Flags:
        """Marks the roots with no negation and no annotated disjunction behind them."""
        program = self._program
        return ~program.dependents(program.heads[program.rules_with(program.negated)]).take(self._roots)

    def inconsistency(self, effort: Effort) -> InputError:
        """Names the first piece of evidence that those before it rule out."""

        def is_impossible(literals: list[int]) -> bool:
            try:
                self._solve(self._program, self._roots[:0], literals, effort._replace(narrows=False))
            except ImpossibleEvidence:
                return True
            return False

        literals = self._literals
        last = bisect_left(range(1, len(literals)), True, key=lambda count: is_impossible(literals[:count]))
        *earlier, culprit = [
            f"{term_text(self._graph.term(node), 999)} is {str(holds).lower()}"
            for node, holds in self._evidence[: last + 1]
        ]
        if not earlier or is_impossible([literals[last]]):
            return InputError(f"the evidence is inconsistent: it cannot be that {culprit}")
        others = f" (and {len(earlier) - _MOST_NAMED} more)" if len(earlier) > _MOST_NAMED else ""
        given = " and ".join(earlier[-_MOST_NAMED:]) + others
        return InputError(f"the evidence is inconsistent: it cannot be that {culprit} while {given}")

    def _solve(self, program: GroundProgram, roots: Ints, evidence: list[int], effort: Effort) -> tuple[Floats, Floats]:
        return solve(Problem.of(program, roots, evidence, self._scores), effort)
