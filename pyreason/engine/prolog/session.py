"""A job, and the answers to what it asks of Python."""

from collections.abc import Callable, Sequence
from typing import Any

from pyreason.engine.chainer import Chainer
from pyreason.engine.prolog.chaining import Chaining
from pyreason.engine.prolog.code import Code
from pyreason.engine.prolog.job import Job, Purpose
from pyreason.engine.prolog.log import Log
from pyreason.engine.prolog.wire import decoded
from pyreason.errors import InputError
from pyreason.language.suggestions import unknown_predicate
from pyreason.language.terms import Compound, Predicate, Term

Subquery = Callable[[Term, Sequence[Term]], list[tuple[Term, float]]]


class MetUncertainty(Exception):
    """Native code called an uncertain goal that was known only at run time."""


class Session:
    def __init__(self, code: Code, chainer: Chainer, purpose: Purpose, subquery: Subquery) -> None:
        self.code = code
        self.log = Log()
        self.job = Job(code.module, purpose, chainer.budget)
        self._chainer = chainer
        self._subquery = subquery
        self._chaining = Chaining(chainer)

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
                return self._chaining.answers(decoded(details[0]))
            case "part":
                return self._chaining.next_part()
            case "match":
                return self._chaining.matches(details[0])
            case "subquery":
                goal, *evidence = map(decoded, details[0][1:])
                return tuple(Compound("-", pair) for pair in self._subquery(goal, evidence))
        return None
