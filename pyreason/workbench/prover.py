"""The workbench's questions to the engine."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyreason.answering import Answering
from pyreason.answers import Answers, Context
from pyreason.arrays import Floats, Ints
from pyreason.budget import Budget, BudgetSpent
from pyreason.engine.chainer import Chainer
from pyreason.engine.grounding import Grounded, Request, Scoring, ground
from pyreason.engine.questions import shaped
from pyreason.engine.theory import Theory
from pyreason.language.observations import Observation, stated_evidence
from pyreason.language.terms import Term
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Proof
from pyreason.proofs.ranking import ProofRanker
from pyreason.workbench.calls import CallGraph
from pyreason.workbench.unifying import numbered

_CHEAP_BYTES = 16 * 2**20


class Found(NamedTuple):
    """How many instances of a goal have a proof, the best few, and the score of the best proof."""

    total: int
    best: list[Term]
    score: float


class Prover:
    """Asks many small questions under one budget, and reuses what the chainer derived for earlier ones.

    Part of a result would mislead, so `find` and `best_proof` raise `BudgetSpent` where `ask` cuts short.
    """

    def __init__(self, theory: Theory, soft: bool, budget: Budget, scoring: Scoring = "prob") -> None:
        self.theory = theory
        self.soft = soft
        self.budget = budget
        self.scoring = scoring
        self._found: dict[tuple[str, int], Found] = {}

    def find(self, goal: Term, most: int = 1) -> Found:
        """Goals that differ only in their variables' names are asked once, so the instances have other names."""
        asked = numbered(goal)
        if (key := (term_text(asked), most)) not in self._found:
            self._found[key] = self.find_each([asked], most)[0]
        return self._found[key]

    def find_cheaply(self, goal: Term, most: int = 1) -> Found | None:
        """None where the chainer would take more than a little memory, and so more than a moment."""
        bytes_left, self.budget.bytes_left = self.budget.bytes_left, _CHEAP_BYTES
        try:
            return self.find(goal, most)
        except BudgetSpent:
            if self.budget.seconds_left < 0:
                raise
            vars(self).pop("_chainer", None)
            return None
        finally:
            self.budget.bytes_left = bytes_left

    def find_each(self, goals: Sequence[Term], most: int = 1) -> list[Found]:
        """Goals are scored by their best proofs, so no probability is worked out."""
        groups: dict[Term | None, dict[int, tuple[Term, ...]]] = {}
        for number, goal in enumerate(goals):
            shape, values = shaped(goal)
            is_datalog = shape in groups or self.theory.question(shape, len(values))
            groups.setdefault(shape if is_datalog else None, {})[number] = values
        found: dict[int, Found] = {}
        for key, members in groups.items():
            if key is None:
                own = self._by_prolog([goals[number] for number in members], most)
            else:
                own = self._by_chainer(key, list(members.values()), most)
            found.update(zip(members, own, strict=True))
        return [found[number] for number in range(len(goals))]

    def best_proof(self, goal: Term) -> Proof | None:
        """Under `prob`, None also where each proof contradicts itself."""
        grounded = self._grounded([goal], 1)
        ranker = ProofRanker(grounded.best, self.scoring == "prob", self.budget)
        nodes = grounded.nodes.take((-grounded.best.scores(grounded.nodes)).argsort(kind="stable"))
        return next((proof for node in nodes.tolist() for proof in ranker.proofs(node)), None)

    def answers(
        self,
        goal: Term | None,
        evidence: Sequence[Observation],
        proofs: int,
        builds_proofs: bool,
        influence: bool = False,
    ) -> Answers:
        """What `ask` would give. The number of proofs affects how it grounds, and so which scores are exact."""
        request = Request(None if goal is None else [goal], self.scoring, self.soft, evidence, proofs)
        budget = self.budget if self.budget.time_is_stated else Budget(None, self.budget.megabytes)
        grounded = ground(self.theory, request, budget)
        answering = Answering(
            grounded, request if builds_proofs else replace(request, proof_count=0), budget, influence
        )
        context = Context(goal, self.scoring, self.soft, tuple(evidence), None, self.theory.program.templates)
        return answering.all_goals(context, None) if goal is None else answering.each_goal(lambda _: context, None)[0]

    def may_match(self, goal: Term) -> bool:
        return self.soft or self.calls.reaches_a_mark(goal)

    @cached_property
    def calls(self) -> CallGraph:
        return CallGraph(self.theory)

    @cached_property
    def _chainer(self) -> Chainer:
        return Chainer(self.theory, self.budget, self.soft, "min" if self.scoring == "min" else "product", "all")

    def _by_chainer(self, shape: Term, values: list[tuple[Term, ...]], most: int) -> list[Found]:
        self.budget.charge()
        owners, solutions = self._chainer.solve_all(shape, values, are_results=False)
        if self._chainer.cut_short:
            raise BudgetSpent(self._chainer.cut_short)
        self._chainer.best.update()
        return _best_of_each(len(values), owners, self._chainer.best.scores(solutions.nodes), solutions.goals, most)

    def _by_prolog(self, goals: list[Term], most: int) -> list[Found]:
        grounded = self._grounded(goals, 0)
        return _best_of_each(
            len(goals), grounded.owners, grounded.best.scores(grounded.nodes), grounded.instances, most
        )

    def _grounded(self, goals: Sequence[Term], proofs: int) -> Grounded:
        # `prob` ranks proofs by their product too, and only it runs on a program that states evidence.
        plain: Scoring = "min" if self.scoring == "min" else "product"
        scoring = plain if stated_evidence(self.theory.program) == [] else "prob"
        bytes_left, self.budget.bytes_left = self.budget.bytes_left, int(self.budget.megabytes * 2**20)
        grounded = ground(self.theory, Request(goals, scoring, self.soft, (), proofs), self.budget)
        self.budget.bytes_left = bytes_left
        if grounded.cut_short:
            raise BudgetSpent(grounded.cut_short)
        return grounded


def _best_of_each(
    count: int, owners: Ints, scores: Floats, instances: Callable[[Ints], list[Term]], most: int
) -> list[Found]:
    rows = (scores > 0).nonzero()[0]
    totals = np.bincount(owners.take(rows), minlength=count).tolist()
    if not most:
        return [Found(total, [], 0.0) for total in totals]
    rows = rows.take(np.lexsort((-scores.take(rows), owners.take(rows))))
    found, start = [], 0
    for total in totals:
        own = rows[start : start + min(total, most)]
        found.append(Found(total, instances(own), scores.item(own[0])) if total else Found(0, [], 0.0))
        start += total
    return found
