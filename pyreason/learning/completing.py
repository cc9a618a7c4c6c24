"""The likeliest missing answers to `r(h, X)` or `r(X, t)`, with their proofs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Self

import numpy as np

from pyreason.answers import Answer, Answers
from pyreason.errors import InputError
from pyreason.kb.store import KnowledgeBase
from pyreason.language.terms import Compound, Term, Var, unmarked
from pyreason.language.writing import term_text
from pyreason.learning.clauses import link_goal

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


@dataclass(frozen=True)
class Query:
    relation: str
    source: str
    is_backward: bool
    variable: Var
    is_marked: bool

    @classmethod
    def of(cls, goal: Term) -> Self:
        if isinstance(goal, Compound) and len(goal.args) == 2:
            for side, given in enumerate(goal.args):
                source, wanted = unmarked(given), goal.args[1 - side]
                if isinstance(source, str) and isinstance(wanted, Var):
                    return cls(goal.name, source, bool(side), Var("X") if wanted.anonymous else wanted, source != given)
        examples = "is_a(dog, X) or used_for(X, 'cut paper')"
        raise InputError(f"{term_text(goal)} is no relation with one phrase and one variable, such as {examples}")

    def goal(self, kb: KnowledgeBase) -> Compound:
        """A phrase that is no node stands for the nodes that it matches."""
        is_weak = self.is_marked or kb.symbols.find(self.source) is None
        source = Compound("~", (self.source,)) if is_weak else self.source
        return link_goal([self.relation], self.is_backward, source, self.variable)

    def stored_answers(self, kb: KnowledgeBase) -> set[Term]:
        rows, node = kb.relations.get(self.relation, range(0)), kb.symbols.find(self.source)
        given, found = (column[rows.start : rows.stop] for column in (kb.heads, kb.tails)[:: 1 - 2 * self.is_backward])
        return set(kb.symbols.texts(found[np.flatnonzero(given == node)]))


def complete_by_rules(reasoner: "Reasoner", query: Query, limit: int, proofs: int, timeout: float | None) -> Answers:
    asked = reasoner.ask(query.goal(reasoner.kb), proofs=proofs, timeout=timeout)
    stored = query.stored_answers(reasoner.kb)

    def missing() -> Iterator[Answer]:
        answers = (asked[rank] for rank in range(asked.total))
        return (answer for answer in answers if answer.bindings.get(query.variable.name) not in stored)

    best = list(islice(missing(), limit))
    total = len(best) if len(best) < limit else max(asked.total - len(stored), len(best))
    return Answers(asked.context, total, lambda ranks: [best[rank] for rank in ranks], len(best), asked.cut_short)
