"""The public Python API."""

import os
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeAlias, get_args

from pyreason.answering import Answering
from pyreason.answers import Answers, Context
from pyreason.budget import Budget
from pyreason.engine.grounding import Request, Scoring, ground, ground_program
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.kb.opening import STARTER, open_knowledge_bases
from pyreason.kb.store import KnowledgeBase
from pyreason.language.observations import observation
from pyreason.language.program import Program
from pyreason.language.terms import Compound, Predicate, Term
from pyreason.matching.settings import MatchSettings
from pyreason.places import shipped_file

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Goal: TypeAlias = str | Compound
"""Prolog text, or a term."""

STOCK_RULES = ("conceptnet", "atomic")


class Reasoner:
    """Rule files over knowledge bases, ready for questions.

    >>> reasoner = Reasoner(kb="starter", source="flies(X) :- is_a(X, bird), \\\\+ not_capable_of(X, fly).")
    >>> reasoner.ask("flies(robin)").total
    1

    `rules` are files, or the names of stock libraries; `source` is more rules, as text. `kb` are folders, or the name
    `starter`. With none of the three, it holds the starter KB and the stock rules. Rules run in a sandbox unless
    `unsafe` is set. Reasoners share nothing, and one may be asked from several threads.
    """

    def __init__(
        self,
        rules: Paths = (),
        kb: Paths = (),
        *,
        source: str = "",
        matching: MatchSettings = MatchSettings(),  # noqa: B008
        unsafe: bool = False,
    ) -> None:
        files, folders = _listed(rules), _listed(kb)
        if not (files or folders or source):
            files, folders = list(STOCK_RULES), [STARTER]
        self._lock = threading.RLock()
        self._theory = Theory(open_knowledge_bases(folders), list(map(_rule_file, files)), source, matching, unsafe)

    @property
    def kb(self) -> KnowledgeBase:
        return self._theory.kb

    @property
    def program(self) -> Program:
        return self._theory.program

    def ask(
        self,
        goal: Goal | None = None,
        *,
        score: Scoring = "prob",
        proofs: int = 1,
        limit: int | None = None,
        soft: bool = False,
        evidence: Goal | Iterable[Goal] = (),
        influence: bool = False,
        timeout: float | None = None,
        memory: float | None = None,
    ) -> Answers:
        """The answers to a goal, or without one to the program's `query/1` clauses, best first.

        Each has its `proofs` best proofs. `evidence` lists goals that are known to hold, `\\+ G` for one that does not.
        When `timeout` seconds or `memory` megabytes run out, what was found is returned, and is not `complete`.
        """
        if influence and score != "prob":
            raise InputError(f"influence is measured on probabilities, so it needs the score prob, not {score}")
        request = self._request(None if goal is None else [goal], score, proofs, limit, soft, evidence)
        answering, context = self._answering(request, Budget(timeout, memory), influence)
        if goal is None:
            return answering.all_goals(context, limit)
        return answering.each_goal(lambda asked: replace(context, goal=asked), limit)[0]

    def ask_many(
        self,
        goals: Iterable[Goal],
        *,
        score: Scoring = "prob",
        proofs: int = 1,
        limit: int | None = None,
        soft: bool = False,
        evidence: Goal | Iterable[Goal] = (),
        timeout: float | None = None,
        memory: float | None = None,
    ) -> list[Answers]:
        """As `ask` for each goal, under one budget. Goals that differ only in their constants run as one join."""
        request = self._request(_goal_list(goals), score, proofs, limit, soft, evidence)
        answering, context = self._answering(request, Budget(timeout, memory), False)
        return answering.each_goal(lambda asked: replace(context, goal=asked), limit)

    def ground_program(
        self,
        goal: Goal | None = None,
        *,
        soft: bool = False,
        evidence: Goal | Iterable[Goal] = (),
        timeout: float | None = None,
        memory: float | None = None,
    ) -> str:
        """The ground ProbLog program behind a question, with weak matches as facts, for checking its probabilities."""
        request = self._request(None if goal is None else [goal], "prob", 0, None, soft, evidence)
        with self._lock:
            return ground_program(self._theory, request, Budget(timeout, memory))

    def reload(self) -> None:
        """Read the rule files again. If one has a fault, the old rules stay."""
        with self._lock:
            self._theory = self._theory.rebuilt()

    def close(self) -> None:
        """Free the Prolog module now, and not when the reasoner is collected."""
        self._theory.rule_base.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _request(
        self,
        goals: Sequence[Goal] | None,
        score: Scoring,
        proofs: int,
        limit: int | None,
        soft: bool,
        evidence: Goal | Iterable[Goal],
    ) -> Request:
        if score not in get_args(Scoring):
            raise InputError(f"there is no score {score!r}; choose from {', '.join(get_args(Scoring))}")
        if proofs < 0 or (limit or 0) < 0:
            raise InputError("the number of proofs and the limit cannot be negative")
        if goals is None and Predicate("query", 1) not in self.program.definitions:
            raise InputError("there is nothing to answer: give a goal, or put query(Goal) in a rule file")
        observed = [observation(term) for term in self._terms(_goal_list(evidence))]
        return Request(None if goals is None else self._terms(goals), score, soft, observed, proofs)

    def _answering(self, request: Request, budget: Budget, influence: bool) -> tuple[Answering, Context]:
        with self._lock:
            theory = self._theory
            grounded = ground(theory, request, budget)
            matcher = theory.matches.neighbours.description() if grounded.has_matched else None
            observed = tuple(request.evidence)
            context = Context(None, request.scoring, request.soft, observed, matcher, theory.program.templates)
            return Answering(grounded, request, budget, influence), context

    def _terms(self, goals: Sequence[Goal]) -> list[Term]:
        texts = [goal for goal in goals if isinstance(goal, str)]
        read = iter(self._theory.rule_base.read_terms(texts) if texts else ())
        return [next(read) if isinstance(goal, str) else goal for goal in goals]


def _listed(paths: Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _goal_list(goals: Goal | Iterable[Goal]) -> list[Goal]:
    return [goals] if isinstance(goals, str | Compound) else list(goals)


def _rule_file(name: str) -> str | Path:
    return shipped_file("rules", f"{name}.pl") if name in STOCK_RULES and not Path(name).is_file() else name
