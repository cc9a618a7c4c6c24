"""Sends each goal to its grounder, and gathers the answers in one proof graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from pyreason.arrays import Ints, concatenated, offsets
from pyreason.budget import Budget
from pyreason.engine.chainer import Chainer
from pyreason.engine.datalog.transitivity import Rewrites
from pyreason.engine.questions import shaped
from pyreason.engine.solutions import Solutions
from pyreason.engine.theory import Question, Theory
from pyreason.errors import InputError, OverBudget
from pyreason.language.observations import Observation, stated_evidence, stated_queries
from pyreason.language.terms import Term, is_ground
from pyreason.language.writing import term_text
from pyreason.proofs.graph import NEVER
from pyreason.proofs.scores import BestProofs, Combination

if TYPE_CHECKING:
    from pyreason.engine.prolog.grounder import PrologGrounder

Scoring: TypeAlias = Literal["prob", "min", "product", "energy"]

_MEGABYTES_AS_WRITTEN = 32


@dataclass(frozen=True, slots=True)
class Request:
    goals: Sequence[Term] | None
    """None stands for the program's `query/1` clauses."""
    scoring: Scoring
    soft: bool
    evidence: Sequence[Observation]
    proof_count: int


@dataclass(frozen=True)
class Grounded:
    """Answer `i` belongs to `goals[owners[i]]`, and is the node `nodes[i]` of `best.graph`."""

    goals: Sequence[Term]
    owners: Ints
    nodes: Ints
    parts: Sequence[Solutions]
    evidence: Sequence[tuple[int, bool]]
    best: BestProofs
    has_matched: bool
    has_used_prolog: bool
    cut_short: str | None

    def instances(self, rows: Ints) -> list[Term]:
        """The goals of some answers, with their variables filled in."""
        if len(self.parts) == 1:
            return self.parts[0].goals(rows)
        numbers = self._starts.searchsorted(rows, "right") - 1
        found: dict[int, Term] = {}
        for number in set(numbers.tolist()):
            own = rows[numbers == number]
            found.update(zip(own.tolist(), self.parts[number].goals(own - self._starts[number]), strict=True))
        return [found[row] for row in rows.tolist()]

    @cached_property
    def _starts(self) -> Ints:
        return offsets(np.array([len(part.nodes) for part in self.parts], np.int64))


def ground(theory: Theory, request: Request, budget: Budget) -> Grounded:
    """Rewritten rules are fast, but hide some proofs and their probability, so a small problem also runs as written."""
    usual = _Grounder(theory, request, budget, "all")
    if request.scoring == "prob" and not usual.can_bound_rewrites():
        usual = _Grounder(theory, request, budget, "exact")
    if request.proof_count > 1 and usual.is_datalog() and (trial := _trial(theory, request, budget, "none")):
        return trial
    grounded = usual.run()
    fidelities = {batch.chance.fidelity for batch in grounded.best.graph.batches if batch.chance}
    if request.scoring == "prob" and fidelities - {"exact"} and grounded.cut_short is None:
        return _trial(theory, request, budget, "exact") or grounded
    return grounded


def ground_program(theory: Theory, request: Request, budget: Budget) -> str:
    """A part of the program would give other probabilities, so this raises `OverBudget` where `ground` cuts short."""
    from pyreason.proofs.probability.ground_text import problog_text

    grounded = _Grounder(theory, request, budget, "exact").run()
    if grounded.cut_short is not None:
        raise OverBudget(f"the ground program is unfinished: {grounded.cut_short}")
    answers = list(zip(grounded.instances(np.arange(len(grounded.nodes))), grounded.nodes.tolist(), strict=True))
    return problog_text(grounded.best.graph, answers, grounded.evidence)


def _trial(theory: Theory, request: Request, budget: Budget, rewrites: Rewrites) -> Grounded | None:
    share = Budget(budget.seconds_left / 2, min(_MEGABYTES_AS_WRITTEN, budget.megabytes))
    grounded = _Grounder(theory, request, share, rewrites).run()
    return grounded if grounded.cut_short is None else None


class _Grounder:
    def __init__(self, theory: Theory, request: Request, budget: Budget, rewrites: Rewrites) -> None:
        self._theory = theory
        self._request = request
        self._procedures = theory.procedures(request.soft, rewrites)
        combination: Combination = "min" if request.scoring == "min" else "product"
        self._chainer = Chainer(theory, budget, request.soft, combination, rewrites)
        self._prolog_grounder: PrologGrounder | None = None
        self._goals = request.goals if request.goals is not None else stated_queries(theory.program)
        self._observed = stated_evidence(theory.program)

    def is_datalog(self) -> bool:
        is_stated = self._goals is not None and self._observed is not None
        return is_stated and not self._groups[1] and all(self._question(*shaped(goal)) for goal, _ in self._evidence)

    def can_bound_rewrites(self) -> bool:
        """Missing derivations give low bounds only where no negation, evidence or Prolog code depends on them."""
        if not self.is_datalog() or self._evidence:
            return False
        questions = (self._question(shape, members[0][1]) for shape, members in self._groups[0].items())
        entries = (self._procedures.entry(question.relation, True) for question in questions if question)
        return not any(entry.procedure and entry.procedure.negates_unfaithful for entry in entries)

    def run(self) -> Grounded:
        try:
            return self._run()
        finally:
            if self._prolog_grounder is not None:
                self._prolog_grounder.close()

    def _run(self) -> Grounded:
        if self._theory.rule_base.directives:
            self._prolog.run_directives()
        if self._goals is None:
            self._goals = self._prolog.queries()
        if self._evidence and self._request.scoring != "prob":
            raise InputError(
                f"evidence conditions probabilities, so it needs the score prob, not {self._request.scoring}"
            )
        evidence = [pair for goal, is_true in self._evidence for pair in self._evidence_nodes(goal, is_true)]
        owners, parts = [], []
        by_shape, for_prolog = self._groups
        for shape, members in by_shape.items():
            numbers, values = zip(*members, strict=True)
            own_numbers, solutions = self._chainer.solve_all(shape, values, are_results=not evidence)
            is_only_group = len(numbers) == len(self._goals)
            owners.append(own_numbers if is_only_group else np.array(numbers, np.int32).take(own_numbers))
            parts.append(solutions)
        for number in for_prolog:
            parts.append(self._prolog.solve(self._goals[number]))
            owners.append(np.full(len(parts[-1].nodes), number, np.int32))
        if self._request.goals is None and self._request.scoring == "prob":
            answered = set(concatenated(owners).tolist())
            failed = [number for number, goal in enumerate(self._goals) if number not in answered and is_ground(goal)]
            owners.append(np.array(failed, np.int32))
            parts.append(_never([self._goals[number] for number in failed]))
        best, nodes = self._chainer.best, concatenated([part.nodes for part in parts])
        if self._prolog_grounder is not None:
            self._prolog_grounder.finish()
        best.update()
        used = self._chainer.has_matched, self._prolog_grounder is not None
        return Grounded(self._goals, concatenated(owners), nodes, parts, evidence, best, *used, self._cut_short)

    @property
    def _prolog(self) -> "PrologGrounder":
        if self._prolog_grounder is None:
            from pyreason.engine.prolog.grounder import PrologGrounder

            self._prolog_grounder = PrologGrounder(self._theory, self._chainer, self._request.proof_count > 0)
        return self._prolog_grounder

    @property
    def _cut_short(self) -> str | None:
        return (self._prolog_grounder and self._prolog_grounder.cut_short) or self._chainer.cut_short

    @cached_property
    def _evidence(self) -> list[Observation]:
        return [*(self._prolog.evidence() if self._observed is None else self._observed), *self._request.evidence]

    @cached_property
    def _groups(self) -> tuple[dict[Term, list[tuple[int, tuple[Term, ...]]]], list[int]]:
        """The numbers and constants of the Datalog goals, by shape; and the numbers of the other goals."""
        by_shape: dict[Term, list[tuple[int, tuple[Term, ...]]]] = {}
        for_prolog = []
        for number, goal in enumerate(self._goals or ()):
            shape, values = shaped(goal)
            if (members := by_shape.get(shape)) is not None:
                members.append((number, values))
            elif self._question(shape, values):
                by_shape[shape] = [(number, values)]
            else:
                for_prolog.append(number)
        return by_shape, for_prolog

    def _question(self, shape: Term, values: tuple[Term, ...]) -> Question | None:
        question = self._theory.question(shape, len(values))
        return None if self._theory.force_prolog else question

    def _evidence_nodes(self, goal: Term, is_true: bool) -> list[tuple[int, bool]]:
        nodes = (self._chainer if self._question(*shaped(goal)) else self._prolog).solve(goal).nodes
        if is_true and not len(nodes) and is_ground(goal) and self._cut_short is None:
            raise InputError(f"inconsistent evidence: {term_text(goal)} is given as true, but nothing proves it")
        return [(node, is_true) for node in nodes.tolist()]


def _never(goals: list[Term]) -> Solutions:
    return Solutions(np.full(len(goals), NEVER, np.int32), lambda rows: [goals[row] for row in rows.tolist()])
