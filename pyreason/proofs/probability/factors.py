"""The facts, matches and rules of a question, each as one choice of a ground program."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from pyreason.arrays import Floats, concatenated
from pyreason.language.program import Clause
from pyreason.language.terms import Compound, Predicate, Term, predicate_of, subterms
from pyreason.proofs.graph import Batch
from pyreason.proofs.probability.grounding import Evidence, Grounding, evidence_nodes
from pyreason.proofs.proof import Influence, Step, StepKind
from pyreason.proofs.scores import BestProofs
from pyreason.proofs.trees import TreeBuilder

_SEEING_FAILURE = frozenset(
    "\\+ not ! -> *-> once ignore findall forall bagof setof all all_or_none aggregate_all subquery possibly".split()  # noqa: SIM905
)


class Factors:
    """A rule's choice is a certain switch that all its derivations need."""

    def __init__(self, best: BestProofs, evidence: Evidence) -> None:
        self._graph, self._observed, self._trees = best.graph, evidence, TreeBuilder(best)
        batches: dict[Clause, list[int]] = {}
        for number, batch in enumerate(self._graph.batches):
            if clause := _clause(batch):
                batches.setdefault(clause, []).append(number)
        switches = {number: group for group, numbers in enumerate(batches.values()) for number in numbers}
        self._grounding = grounding = Grounding(self._graph, evidence_nodes(evidence), switches)
        self._clauses = dict(enumerate(batches, grounding.first_switch))
        self._settings = {atom: self._certainty(batches[clause]) for atom, clause in self._clauses.items()}

        program = grounding.program.with_choices(grounding.inexact_choices("merged"), 0.0)
        self.evidence: list[int] = []
        """The atom that holds where all the evidence does, if there is any."""
        if evidence:
            program, given = program.with_conjunction(grounding.literals(evidence))
            self.evidence.append(given)
        self.program = program.without_redundancy()
        self.is_rewritten = self.program.dependents(grounding.inexact_choices("partial", "merged"))

    def of_stored_fact(self, node: int) -> list[Influence]:
        return [Influence(self._graph.facts.step(~node), 0.0, 1.0)]

    def weights_if_certain(self, switch: int, choices: Sequence[int]) -> Floats | None:
        """The weights of some choices if every grounding of a weighted rule fired."""
        if not (setting := self._settings.get(switch)):
            return None
        weights = self.program.weights
        return np.array([setting.get(choice, weights.item(choice)) for choice in choices])

    def meaningful(self, root: int, choices: Iterable[int]) -> list[int]:
        """Those that stand for a factor. Certain ones are left out if they block something, which the graph lacks."""
        grounding, weights = self._grounding, self.program.weights
        factors = [atom for atom in choices if atom >= grounding.first_switch or atom in self._matches]
        uncertain = [atom for atom in factors if weights[atom] < 1 or self._settings.get(atom)]
        return factors if len(uncertain) < len(factors) and self._blocks_nothing(root) else uncertain

    def step(self, atom: int) -> Step:
        if clause := self._clauses.get(atom):
            kind: StepKind = "fact" if clause.body == "true" else "rule"
            return Step(kind, clause.head, clause.weight, (), clause.source, clause)
        if atom in self._matches:
            texts = tuple(map(self._graph.constants.term, self._matches[atom]))
            return Step("match", Compound("match", texts), self.program.weights.item(atom))
        return self._graph.facts.step(self._grounding.fact_rows.item(atom - self._grounding.first_fact))

    def _certainty(self, numbers: list[int]) -> dict[int, float]:
        """The head of a disjunction is certain once its own draw succeeds and those before it fail."""
        program, picks = self._grounding.program, self._grounding.choices.picks
        atoms = concatenated([picks[number] for number in numbers if number in picks])
        is_plain = program.is_choice.take(atoms)
        if is_plain.all():
            return dict.fromkeys(atoms.tolist(), 1.0)
        behind = program.support(atoms) & program.is_choice
        own = program.premises(atoms)[1]
        return dict.fromkeys(behind.nonzero()[0].tolist(), 0.0) | dict.fromkeys(own.tolist(), 1.0)

    @cached_property
    def _matches(self) -> dict[int, tuple[int, ...]]:
        found: dict[int, tuple[int, ...]] = {}
        for number, picks in self._grounding.choices.picks.items():
            if (chance := self._graph.batches[number].chance) and chance.clause is None:
                pairs = zip(*(column.tolist() for column in chance.values), strict=True)
                found.update(zip(picks.tolist(), pairs, strict=True))
        return {atom: pair for atom, pair in found.items() if pair[0] != pair[1]}

    def _blocks_nothing(self, root: int) -> bool:
        """Whether no goal that the answer or the evidence can reach reacts to another's failure."""
        if not self._trees.best.score(root):
            return False
        program = self._graph.facts.program
        pending: list[Term] = [step.goal for step in self._trees.best_proof(root).steps()]
        pending += [self._graph.term(node) for node, _ in self._observed]
        seen: set[Predicate] = set()
        while pending:
            parts = [part for part in subterms(pending.pop()) if isinstance(part, str | Compound)]
            for predicate in set(map(predicate_of, parts)) - seen:
                if predicate.name in _SEEING_FAILURE or predicate in program.procedural:
                    return False
                seen.add(predicate)
                pending += {clause.body: None for clause in program.definitions.get(predicate, ())}
        return True


def _clause(batch: Batch) -> Clause | None:
    return (batch.chance and batch.chance.clause) or getattr(batch.reason, "clause", None)
