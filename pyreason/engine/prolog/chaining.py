"""The chainer's answers to what a job asks. A predicate that a loop keeps calling is copied to the job, whole."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import inf

import numpy as np

from pyreason.arrays import CHUNK_ROWS, Floats, Ints
from pyreason.budget import BudgetSpent
from pyreason.engine.chainer import Chainer
from pyreason.errors import InputError
from pyreason.language.terms import (
    Compound,
    Term,
    Var,
    arguments,
    has_functor,
    is_ground,
    make_term,
    marked_positions,
    predicate_of,
    unmarked,
)
from pyreason.language.writing import term_text

_FEW_CALLS = 16
# What takes as long as one call: copying so many rows, or deriving so many bytes.
_ROWS_PER_CALL = 200
_BYTES_PER_CALL = 100_000
_BYTES_TO_COPY_A_ROW = 400


class Chaining:
    def __init__(self, chainer: Chainer) -> None:
        self._chainer = chainer
        self._calls: Counter[Term] = Counter()
        self._next_trials: defaultdict[Term, float] = defaultdict(lambda: _FEW_CALLS)
        self._parts: Iterator[Term] = iter(())

    def answers(self, goal: Term) -> Term:
        """Each with its item; or `whole(Goal)`, after which `next_part` gives the answers to that more general goal."""
        is_stored = has_functor(goal, "stored", 1)
        lookup, plan = arguments(goal)[0] if is_stored else goal, self._chainer.plan
        name, arity = predicate = predicate_of(lookup)
        if is_stored and predicate not in plan.known:
            raise InputError(f"stored/1 needs a goal on a predicate that has facts, not {term_text(lookup)}")
        if arity and not (self._chainer.soft or marked_positions(lookup) or (predicate in plan.weak and not is_stored)):
            general = make_term(name, tuple([Var(f"A{place}") for place in range(arity)]))
            general = Compound("stored", (general,)) if is_stored else general
            if len({arg for arg in arguments(lookup) if isinstance(arg, Var)}) == arity or self._is_due(general):
                self._parts = self._parts_of(*self._chainer.columns(general))
                return Compound("whole", (general,))
        solutions = self._chainer.solve(_flattened(goal))
        return self._with_items(solutions.goals(np.arange(len(solutions.nodes))), solutions.nodes)

    def next_part(self) -> Term:
        return next(self._parts, "end")

    def matches(self, text: str) -> Term:
        found = self._chainer.matches(text)
        return self._with_items([other for other, _ in found], np.array([node for _, node in found], np.int32))

    def _is_due(self, general: Term) -> bool:
        """Whether the calls so far have cost as much as a copy will. A trial with that budget finds out."""
        self._calls[general] = calls = self._calls[general] + 1
        if calls < self._next_trials[general]:
            return False
        room = self._chainer.budget.bytes_left // 4
        rows = self._chainer.count_within(general, min(calls * _BYTES_PER_CALL, room))
        if rows is None:
            self._next_trials[general] = 2 * calls
            return False
        self._next_trials[general] = rows / _ROWS_PER_CALL if rows * _BYTES_TO_COPY_A_ROW < room else inf
        return calls >= self._next_trials[general]

    def _parts_of(self, columns: list[Ints], nodes: Ints) -> Iterator[Term]:
        scores = self._scores(nodes)
        possible = scores.nonzero()[0]
        for start in range(0, len(possible), CHUNK_ROWS):
            rows = possible[start : start + CHUNK_ROWS]
            used, places = np.unique([column.take(rows) for column in columns], return_inverse=True)
            yield Compound(
                "part",
                (
                    Compound("constants", tuple(self._chainer.graph.constants.terms(used))),
                    tuple(map(tuple, (places.reshape(len(columns), -1) + 1).tolist())),
                    tuple(nodes.take(rows).tolist()),
                    tuple((scores.take(rows) == 1).astype(np.int8).tolist()),
                ),
            )

    def _with_items(self, terms: Sequence[Term], nodes: Ints) -> Term:
        return tuple(
            Compound("-", (term, Compound("x" if score == 1 else "u", (node,))))
            for term, node, score in zip(terms, nodes.tolist(), self._scores(nodes).tolist(), strict=True)
            if score
        )

    def _scores(self, nodes: Ints) -> Floats:
        if self._chainer.cut_short is not None:
            raise BudgetSpent(self._chainer.cut_short)
        self._chainer.best.update()
        return self._chainer.best.scores(nodes)


def _flattened(goal: Term) -> Term:
    """With a variable for each argument that is partly bound, which Datalog cannot ask for. Prolog then unifies."""
    if has_functor(goal, "stored", 1):
        return Compound("stored", (_flattened(goal.args[0]),))
    if not isinstance(goal, Compound):
        return goal
    args = [
        arg if isinstance(unmarked(arg), Var) or is_ground(arg) else Var(f"_#open{place}")
        for place, arg in enumerate(goal.args)
    ]
    return Compound(goal.name, tuple(args))
