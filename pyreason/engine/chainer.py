"""The forward chainer: answers Datalog goals, and records their derivations in one proof graph."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from pyreason.arrays import Ints, concatenated
from pyreason.budget import Budget, BudgetSpent
from pyreason.engine.datalog.procedures import Entry
from pyreason.engine.datalog.transitivity import Rewrites
from pyreason.engine.fixpoint import Fixpoint
from pyreason.engine.questions import shaped
from pyreason.engine.solutions import Solutions
from pyreason.errors import InputError
from pyreason.language.terms import Compound, Term, Var
from pyreason.proofs.constants import Constants
from pyreason.proofs.graph import ProofGraph
from pyreason.proofs.scores import BestProofs, Combination

if TYPE_CHECKING:
    from pyreason.engine.theory import Theory


class Chainer:
    """Serves one question. What it has derived for one goal is reused for the next."""

    def __init__(
        self,
        theory: "Theory",
        budget: Budget,
        soft: bool = False,
        combination: Combination = "product",
        rewrites: Rewrites = "exact",
    ) -> None:
        self.plan = theory.plan
        self.budget = budget
        self.soft = soft
        self.graph = ProofGraph(self.plan.facts, self.plan.constants.extension())
        self.best = BestProofs(self.graph, combination)
        self.cut_short: str | None = None
        """Once it is set, nothing more is derived, and answers may be missing."""
        self._theory = theory
        self._rewrites: Rewrites = rewrites
        self._procedures = theory.procedures(soft, rewrites)
        self._fixpoint = Fixpoint(self.best, budget, theory.matches)

    @property
    def has_matched(self) -> bool:
        return self._fixpoint.has_matched

    def solve(self, goal: Term) -> Solutions:
        shape, values = shaped(goal)
        return self.solve_all(shape, [values], are_results=False)[1]

    def solve_all(self, shape: Term, values: Sequence[tuple[Term, ...]], are_results: bool) -> tuple[Ints, Solutions]:
        """The answers to many goals of one shape, and for each answer the number of its goal."""
        owners, named, nodes = self._solved(shape, values, are_results)
        return owners, Solutions(nodes, partial(_instances, shape, named, self.graph.constants))

    def columns(self, goal: Term) -> tuple[list[Ints], Ints]:
        """The answers to a goal that has no constants: the values of each of its variables, and the nodes."""
        _, named, nodes = self._solved(goal, [()], are_results=False)
        return list(named.values()), nodes

    def count_within(self, goal: Term, byte_count: int) -> int | None:
        """How many answers such a goal has, or None if that takes more memory or raises an error. Nothing is kept."""
        budget = Budget(self.budget.seconds_left / 4, byte_count / 2**20)
        trial = Chainer(self._theory, budget, self.soft, self.best.combination, self._rewrites)
        with suppress(InputError):
            count = len(trial.columns(goal)[1])
            return count if trial.cut_short is None else None
        return None

    def matches(self, text: str) -> list[tuple[str, int]]:
        """The symbols that a text matches weakly, each with the node of the match."""
        constants = self.graph.constants
        _, columns, nodes = self._look_up(self._procedures.entry_of_matches(), [constants.ids_of([text])], 1)
        found = zip(constants.terms(columns[1]), nodes.tolist(), strict=True)
        return [(str(other), node) for other, node in found if other != text]

    def _solved(
        self, shape: Term, values: Sequence[tuple[Term, ...]], are_results: bool
    ) -> tuple[Ints, dict[Var, Ints], Ints]:
        question = self._theory.question(shape, len(values[0]))
        assert question is not None, f"not Datalog: {shape}"
        entry = self._procedures.entry(question.relation, are_results)
        given = [self.graph.constants.ids_of(column) for column in zip(*values, strict=True)]
        owners, columns, nodes = self._look_up(entry, given, len(values))
        return owners, {name: columns[place] for name, place in zip(question.head, entry.places, strict=True)}, nodes

    def _look_up(self, entry: Entry, given: list[Ints], count: int) -> tuple[Ints, list[Ints], Ints]:
        """For each answer: which row of `given` it belongs to, its arguments, and its node."""
        positions = tuple(sorted(entry.places[: len(given)]))
        keys = [given[entry.places.index(position)] for position in positions]
        if entry.procedure is None:
            assert entry.relation.stored is not None
            source = entry.relation.stored
        else:
            table = self._fixpoint.table(entry.procedure)
            source = table.answers
            try:
                if self.cut_short is None:
                    self._fixpoint.complete(table, keys, count)
            except BudgetSpent as spent:
                self.cut_short = str(spent)
        if entry.procedure is not None and count == 1 and not positions:
            *columns, nodes = (column[: source.count] for column in source.columns)
            return np.zeros(source.count, np.int32), columns, nodes
        pairs = list(source.matching(positions, keys, count, source.count))
        owners, rows = concatenated([owners for owners, _ in pairs]), concatenated([rows for _, rows in pairs])
        return owners, [column.take(rows) for column in source.columns[: entry.relation.arity]], source.nodes(rows)


def _instances(shape: Term, columns: dict[Var, Ints], constants: Constants, rows: Ints) -> list[Term]:
    """Fills in the shape a column at a time, which is several times faster than an answer at a time."""
    values = {variable: constants.terms(column.take(rows)) for variable, column in columns.items()}

    def filled(part: Term) -> list[Term]:
        if isinstance(part, Var) and part in values:
            return values[part]
        if isinstance(part, Compound):
            return [Compound(part.name, args) for args in zip(*map(filled, part.args), strict=True)]
        return [part] * len(rows)

    return filled(shape)
