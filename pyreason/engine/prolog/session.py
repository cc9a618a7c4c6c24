"""A job, and the answers to what it asks of Python."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyreason.budget import BudgetSpent
from pyreason.engine.chainer import Chainer
from pyreason.engine.planning import unknown_predicate
from pyreason.engine.prolog.code import Code
from pyreason.engine.prolog.job import Job, Purpose
from pyreason.engine.prolog.log import Log
from pyreason.engine.prolog.wire import decoded
from pyreason.errors import InputError
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    has_functor,
    is_ground,
    marked_positions,
    predicate_of,
    unmarked,
)
from pyreason.language.writing import term_text

Subquery = Callable[[Term, Sequence[Term]], list[tuple[Term, float]]]

_ROWS_PER_CALL = 100
_FEW_CALLS = 16
_BYTES_TO_COPY_A_ROW = 2000


class MetUncertainty(Exception):
    """Native code called an uncertain goal that was known only at run time."""


class Session:
    def __init__(self, code: Code, chainer: Chainer, purpose: Purpose, subquery: Subquery) -> None:
        self.code = code
        self.log = Log()
        self.job = Job(code.module, purpose, chainer.budget)
        self._chainer = chainer
        self._subquery = subquery
        self._lookups: Counter[Predicate] = Counter()

    def run(self, command: Term) -> Any:
        """The value of a command, or what it had found when a budget ran out."""
        match self.job.run(command, self._serve):
            case ["error", cause, origin]:
                raise InputError(cause[0].lower() + cause[1:], *self._place(origin))
            case ["unknown", name, arity, origin]:
                raise unknown_predicate(Predicate(name, arity), self._chainer.plan.known, *self._place(origin))
            case ["uncertain", goal, _]:
                raise MetUncertainty(decoded(goal))
            case outcome:
                return outcome[-1]

    def _place(self, origin: int | str) -> tuple[str | None, int | None]:
        clause = self.code.origins[origin] if isinstance(origin, int) else None
        return (clause.file, clause.line) if clause else (None, None)

    def _serve(self, kind: str, *details: Any) -> Term | None:
        match kind:
            case "derivations":
                self.log.derivations += details[0]
            case "atoms":
                self.log.terms.update(details[0])
            case "define":
                self.code.define(Predicate(*details))
                return "done"
            case "clauses":
                return self.code.written_clauses(Predicate(*details))
            case "adopt":
                return self.code.adopt(decoded(details[0]))
            case "chain":
                return self._chained(decoded(details[0]))
            case "match":
                matches = self._chainer.matches(details[0])
                return self._with_items([text for text, _ in matches], [node for _, node in matches])
            case "subquery":
                goal, *evidence = map(decoded, details[0][1:])
                return tuple(Compound("-", pair) for pair in self._subquery(goal, evidence))
        return None

    def _chained(self, goal: Term) -> Term:
        if has_functor(goal, "stored", 1) and predicate_of(goal.args[0]) not in self._chainer.plan.known:
            raise InputError(f"stored/1 needs a goal on a predicate that has facts, not {term_text(goal.args[0])}")
        if (relation := self._relation_worth_copying(goal)) is not None:
            return self._copy_of(relation)
        solutions = self._chainer.solve(_flattened(goal))
        return self._with_items(solutions.goals(np.arange(len(solutions.nodes))), solutions.nodes.tolist())

    def _relation_worth_copying(self, goal: Term) -> str | None:
        """A stored relation that Prolog reads whole, or in a loop whose calls have cost about as much as a copy."""
        facts, is_stored = self._chainer.plan.facts, has_functor(goal, "stored", 1)
        lookup = arguments(goal)[0] if is_stored else goal
        name, arity = predicate = predicate_of(lookup)
        if arity != 2 or name not in facts.kb.relations or self._chainer.soft or marked_positions(lookup):
            return None
        self._lookups[predicate] += 1
        wants_all = len({argument for argument in arguments(lookup) if isinstance(argument, Var)}) == 2
        rows = len(facts.kb.relations[name])
        is_due = wants_all or self._lookups[predicate] >= _FEW_CALLS + rows / _ROWS_PER_CALL
        if not is_due or rows * _BYTES_TO_COPY_A_ROW > self._chainer.budget.bytes_left:
            return None
        clauses = facts.program.definitions.get(predicate, ())
        return None if any(clause.is_plain_fact or not is_stored for clause in clauses) else name

    def _copy_of(self, relation: str) -> Term:
        kb = self._chainer.plan.facts.kb
        rows = slice(kb.relations[relation].start, kb.relations[relation].stop)
        heads, tails = (tuple(kb.symbols.texts(column[rows].tolist())) for column in (kb.heads, kb.tails))
        chances = kb.probabilities[rows]
        kinds = np.select([chances == 1, chances > 0], ["x", "u"], "never").tolist()
        return Compound("relation", (~rows.start, heads, tails, tuple(kinds)))

    def _with_items(self, terms: Sequence[Term], nodes: list[int]) -> Term:
        if self._chainer.cut_short is not None:
            raise BudgetSpent(self._chainer.cut_short)
        self._chainer.best.update()
        scores = self._chainer.best.scores(np.array(nodes, np.int32)).tolist()
        return tuple(
            Compound("-", (term, Compound("x" if score == 1 else "u", (node,))))
            for term, node, score in zip(terms, nodes, scores, strict=True)
            if score
        )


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
