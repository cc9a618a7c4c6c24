"""The branches of the rules that could prove a goal."""

from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import NamedTuple

from pyreason.language.program import Clause, Program
from pyreason.language.terms import Predicate, Term, arguments, predicate_of
from pyreason.workbench.bodies import ways_through
from pyreason.workbench.unifying import Bindings, renamed, unify


class Branch(NamedTuple):
    clause: Clause
    goals: list[Term]
    bindings: Bindings


class Rules:
    """Each use of a rule has variables of its own."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._tags = count()
        self.of = cache(self._of)

    def branches(self, goal: Term, bindings: Bindings) -> Iterator[Branch]:
        for clause in self.of(predicate_of(goal)):
            head, body = arguments(renamed((clause.head, clause.body), next(self._tags)))
            # The head's variables are bound to the goal's, so that the asker's names are kept.
            if (extended := unify(head, goal, bindings)) is not None:
                yield from (Branch(clause, goals, extended) for goals in ways_through(body) or [["fail"]])

    def _of(self, predicate: Predicate) -> list[Clause]:
        clauses = self._program.definitions.get(predicate, ())
        are_denials = predicate == ("\\+", 1)
        return [clause for clause in clauses if are_denials or not (clause.is_plain_fact and clause.weight)]
