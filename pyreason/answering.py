"""From a grounded question to ranked answers."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import numpy as np

from pyreason.answers import Answer, Answers, Context
from pyreason.arrays import Floats, Ints
from pyreason.budget import Budget
from pyreason.engine.grounding import Grounded, Request
from pyreason.language.terms import (
    Term,
    Var,
    arguments,
    bindings_between,
    is_ground,
    substitute,
    variables,
)
from pyreason.language.writing import term_text
from pyreason.proofs.deferred import DeferredProofs
from pyreason.proofs.energy import proof_energy, with_energies
from pyreason.proofs.proof import Proof
from pyreason.proofs.trees import TreeBuilder

if TYPE_CHECKING:
    from pyreason.proofs.probability.influence import Influences
    from pyreason.proofs.ranking import ProofRanker

_PEOPLE = r"(?i)person|_|\b[xyz]\b"
_SORTED_AT_FIRST = 4096


class Answering:
    """Scores every answer at once. Terms and proofs are built only for the answers that are read."""

    def __init__(self, grounded: Grounded, request: Request, budget: Budget, with_influence: bool) -> None:
        self._grounded = grounded
        self._request = request
        self._budget = budget
        self._with_influence = with_influence
        self._best_scores = grounded.best.scores(grounded.nodes)
        self._low, self._high = self._probabilities() if request.scoring == "prob" else (self._best_scores,) * 2

    def each_goal(self, context_of: Callable[[Term], Context], limit: int | None) -> list[Answers]:
        grounded, rows = self._grounded, self._listed_rows()
        if len(grounded.goals) == 1:
            groups = [rows]
        else:
            rows = rows[grounded.owners.take(rows).argsort(kind="stable")]
            bounds = grounded.owners.take(rows).searchsorted(np.arange(len(grounded.goals) + 1))
            groups = [rows[start:end] for start, end in pairwise(bounds.tolist())]
        return [self._answers(context_of(goal), own, limit) for goal, own in zip(grounded.goals, groups, strict=True)]

    def all_goals(self, context: Context, limit: int | None) -> Answers:
        """The answers to the program's queries as one list, where an answer to two queries stands once."""
        rows = self._listed_rows()
        if len(self._grounded.goals) > 1:
            rows = rows[self._grounded.owners.take(rows).argsort(kind="stable")]
            texts = map(term_text, self._grounded.instances(rows))
            rows = np.array(list(dict(zip(texts, rows.tolist(), strict=True)).values()), np.int64)
        return self._answers(context, rows, limit)

    def _probabilities(self) -> tuple[Floats, Floats]:
        from pyreason.proofs.probability import probabilities

        grounded, count = self._grounded, len(self._grounded.nodes)
        if grounded.cut_short is None:
            return probabilities(grounded.best, grounded.nodes, grounded.evidence, self._budget)
        # Proofs that were not reached can raise any probability, and those of the evidence can lower it too.
        if grounded.evidence:
            return np.zeros(count), np.ones(count)
        return probabilities(grounded.best, grounded.nodes, (), self._budget)[0], np.ones(count)

    def _listed_rows(self) -> Ints:
        """An answer at 0 is dropped, unless it is the probability of a ground query or of a contradictory goal."""
        is_listed = (self._high > 0) & (self._best_scores > 0)
        if self._request.scoring == "prob" and not is_listed.all():
            is_fixed = np.array([is_ground(goal) for goal in self._grounded.goals]).take(self._grounded.owners)
            is_listed |= is_fixed if self._request.goals is None else is_fixed & (self._best_scores > 0)
        return is_listed.nonzero()[0]

    def _answers(self, context: Context, rows: Ints, limit: int | None) -> Answers:
        build = partial(self._build, context, _Ranking(rows, self._costs))
        return Answers(context, len(rows), build, limit, self._grounded.cut_short)

    def _costs(self, rows: Ints) -> Floats:
        """Lower is better."""
        if self._request.scoring != "energy":
            return -self._low.take(rows)
        return np.array([self._energy(node) for node in self._grounded.nodes.take(rows).tolist()])

    def _energy(self, node: int) -> float:
        return proof_energy(self._trees.best_proof(node))

    def _build(self, context: Context, ranking: "_Ranking", ranks: range) -> list[Answer]:
        grounded, rows = self._grounded, ranking.rows_at(ranks)
        owners = grounded.owners.take(rows).tolist()
        binders = {owner: _binder(grounded.goals[owner]) for owner in set(owners)}
        columns = (column.take(rows).tolist() for column in (grounded.nodes, self._low, self._high))
        has_proofs = self._request.proof_count > 0
        # The search for further proofs runs under the budget, and a replay in Prolog needs the reasoner open.
        is_deferred = self._request.proof_count == 1 and not grounded.has_used_prolog
        proofs_of: Callable[[int], Sequence[Proof]] = (
            partial(DeferredProofs, self._late_proofs) if is_deferred else self._proofs
        )
        self._budget.restart()
        answers = []
        for goal, owner, node, low, high in zip(grounded.instances(rows), owners, *columns, strict=True):
            if grounded.has_matched:
                goal = self._with_names(grounded.goals[owner], goal, node)
            proofs = proofs_of(node) if has_proofs and high else ()
            influences = tuple(self._influences.of(node)) if self._with_influence else ()
            bounds = None if low == high else (low, high)
            if self._request.scoring == "energy":
                low, proofs = self._energy(node), tuple(map(with_energies, proofs))
            answers.append(Answer(goal, binders[owner](goal), low, bounds, proofs, context, influences))
        return answers

    def _late_proofs(self, node: int) -> tuple[Proof, ...]:
        self._budget.restart()
        return self._proofs(node)

    def _proofs(self, node: int) -> tuple[Proof, ...]:
        if not self._has_proof(node):
            return ()
        if self._request.proof_count == 1 and self._request.scoring != "prob":
            return (self._trees.best_proof(node),)
        return tuple(islice(self._ranker.proofs(node), self._request.proof_count))

    def _has_proof(self, node: int) -> bool:
        return self._grounded.best.score(node) > 0

    @cached_property
    def _influences(self) -> "Influences":
        from pyreason.proofs.probability.influence import Influences

        return Influences(self._grounded.best, self._grounded.evidence, self._budget)

    def _with_names(self, question: Term, goal: Term, node: int) -> Term:
        from pyreason.matching.names import restore_names

        found = bindings_between(question, goal)
        phrases = {name: text for name, text in found.items() if isinstance(text, str) and re.search(_PEOPLE, text)}
        if not phrases or not self._has_proof(node):
            return goal
        matches = [arguments(step.goal) for step in self._trees.best_proof(node).steps() if step.kind == "match"]
        for name, text in phrases.items():
            readings = {restore_names(text, str(asked), str(matched)) for asked, matched in matches} - {text}
            # Where two matches would put in different people, the placeholders are the honest answer.
            found[name] = readings.pop() if len(readings) == 1 else text
        return substitute(question, found)

    @cached_property
    def _trees(self) -> TreeBuilder:
        return TreeBuilder(self._grounded.best)

    @cached_property
    def _ranker(self) -> "ProofRanker":
        from pyreason.proofs.ranking import ProofRanker

        return ProofRanker(self._grounded.best, self._request.scoring == "prob", self._budget)


class _Ranking:
    """Sorts when it is first read, which counting never does. Equal scores keep the order they were found in."""

    def __init__(self, rows: Ints, costs_of: Callable[[Ints], Floats]) -> None:
        self._unsorted = rows
        self._costs_of = costs_of

    def rows_at(self, ranks: range) -> Ints:
        is_near_the_top = max(ranks.start, ranks.stop) <= _SORTED_AT_FIRST < len(self._unsorted)
        order = self._best_few if is_near_the_top else self._all
        return self._unsorted.take(order.take(np.arange(ranks.start, ranks.stop, ranks.step)))

    @cached_property
    def _costs(self) -> Floats:
        return self._costs_of(self._unsorted)

    @cached_property
    def _all(self) -> Ints:
        return self._costs.argsort(kind="stable")

    @cached_property
    def _best_few(self) -> Ints:
        costs = self._costs
        cutoff = np.partition(costs, _SORTED_AT_FIRST)[_SORTED_AT_FIRST]
        chosen = np.append((costs < cutoff).nonzero()[0], (costs == cutoff).nonzero()[0][: _SORTED_AT_FIRST + 1])
        return chosen.take(costs.take(chosen).argsort(kind="stable"))


def _binder(question: Term) -> Callable[[Term], dict[str, Term]]:
    """Reads the named variables' values off an instance of the question."""
    named, args = [variable for variable in variables(question) if not variable.anonymous], arguments(question)
    if all(variable in args for variable in named):
        places = [(variable.name, args.index(variable)) for variable in named]
        return lambda goal: {name: arguments(goal)[place] for name, place in places}
    return partial(_nested_bindings, question, named)


def _nested_bindings(question: Term, named: list[Var], goal: Term) -> dict[str, Term]:
    found = bindings_between(question, goal)
    return {variable.name: found[variable] for variable in named if found.get(variable, variable) != variable}
