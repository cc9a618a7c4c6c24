"""Grounds, in SWI-Prolog, the goals that are not Datalog."""

import logging
from collections.abc import Sequence
from functools import partial

import numpy as np

from pyreason.budget import Budget, BudgetSpent
from pyreason.engine.chainer import Chainer
from pyreason.engine.prolog.code import Code, Variant
from pyreason.engine.prolog.replaying import Replayer
from pyreason.engine.prolog.session import MetUncertainty, Session
from pyreason.engine.prolog.transcribing import Transcriber
from pyreason.engine.solutions import Solutions
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.language.observations import Observation, observation, valued_observations
from pyreason.language.terms import Compound, Predicate, Term, Var, arguments, is_ground
from pyreason.language.writing import term_text
from pyreason.proofs.probability import probabilities

_DEEPEST_SUBQUERY = 30


class PrologGrounder:
    """Serves one question, and writes to its chainer's graph. The derivations are there once `finish` is called."""

    def __init__(self, theory: Theory, chainer: Chainer, wants_proofs: bool, depth: int = 0) -> None:
        self._theory = theory
        self._chainer = chainer
        self._wants_proofs = wants_proofs
        self._subquery = partial(_subquery, theory, chainer.budget, chainer.soft, depth + 1)
        # To start again with other code would lose what earlier questions have asserted.
        self._is_wary = theory.rule_base.is_problog or bool(theory.rule_base.dynamic and len(theory.kb))
        self._sessions: list[tuple[Session, Transcriber]] = []

    @property
    def cut_short(self) -> str | None:
        return next((str(session.job.spent) for session, _ in self._sessions if session.job.spent), None)

    def run_directives(self) -> None:
        if not self._code.has_run_directives:
            self._run(Compound("run", ("true",)))

    def solve(self, goal: Term, body: Term | None = None) -> Solutions:
        """The instances of a goal that hold, or for which another body does."""
        is_ordered = "true" if self._code.analysis.sees_order(goal) else "false"
        atoms = self._run(Compound("solve", (goal, body or self._code.body_of(goal), is_ordered)))
        session, transcriber = self._sessions[-1]
        nodes, log = np.array(transcriber.nodes(atoms), np.int32), session.log
        return Solutions(nodes, lambda rows: [log.term(atoms[row]) for row in rows.tolist()])

    def queries(self) -> list[Term]:
        return [goal for (goal,) in self._derivable("query", 1)]

    def evidence(self) -> list[Observation]:
        observed = [observation(goal) for (goal,) in self._derivable("evidence", 1)]
        for goal, value in self._derivable("evidence", 2):
            observed += valued_observations(goal, value)
        return observed

    def finish(self) -> None:
        for _, transcriber in self._sessions:
            transcriber.add_derivations()

    def close(self) -> None:
        for session, _ in self._sessions:
            session.job.close()

    def _derivable(self, name: str, arity: int) -> list[tuple[Term, ...]]:
        if Predicate(name, arity) not in self._theory.program.definitions:
            return []
        goal = Compound(name, tuple(Var(f"A{place}") for place in range(arity)))
        solutions = self.solve(goal, Compound("possibly", (goal,)))
        return [arguments(found) for found in solutions.goals(np.arange(len(solutions.nodes)))]

    @property
    def _code(self) -> Code:
        theory, variant = self._theory, Variant(self._chainer.soft, self._theory.force_prolog, self._is_wary)
        if variant not in theory.prolog_code:
            theory.prolog_code[variant] = Code(theory.rule_base, theory.plan, variant)
        return theory.prolog_code[variant]

    def _run(self, command: Term) -> list[int]:
        """Calls that are known only at run time are first taken to be certain, so that pure Prolog stays native."""
        try:
            session = self._session()
            return [] if self.cut_short else session.run(command)
        except MetUncertainty as met:
            if self._is_wary:
                goal = term_text(met.args[0])
                raise InputError(f"the uncertain goal {goal} is called in a way that is not supported") from None
            self._is_wary = True
            return self._run(command)

    def _session(self) -> Session:
        code = self._code
        if not self._sessions or self._sessions[-1][0].code is not code:
            session = Session(code, self._chainer, "proofs" if self._wants_proofs else "answers", self._subquery)
            replay = partial(_replay_session, self._theory, code, self._chainer.budget, self._chainer.soft)
            replayer = Replayer(replay, self._chainer.graph.facts)
            self._sessions.append((session, Transcriber(self._chainer.graph, session.log, code.origins, replayer.step)))
            if not code.has_run_directives:
                self._obey_directives(session)
        return self._sessions[-1][0]

    def _obey_directives(self, session: Session) -> None:
        session.code.has_run_directives, has_ended = True, False
        try:
            for goal, file, line in self._theory.rule_base.directives:
                try:
                    succeeded = session.run(Compound("run", (goal,)))
                except InputError as error:
                    raise error if error.line else InputError(error.cause, file, line) from None
                if session.job.spent:
                    return
                if not succeeded:
                    logging.getLogger(__name__).warning("%s:%s: the directive %s failed", file, line, term_text(goal))
            has_ended = True
        finally:
            if not has_ended:
                # The next question must not see the program half set up.
                self._theory.prolog_code.clear()


def _replay_session(theory: Theory, code: Code, budget: Budget, soft: bool) -> Session:
    own = Budget(budget.seconds, budget.megabytes)
    return Session(code, Chainer(theory, own, soft), "replay", partial(_subquery, theory, own, soft, 1))


def _subquery(
    theory: Theory, budget: Budget, soft: bool, depth: int, goal: Term, evidence: Sequence[Term]
) -> list[tuple[Term, float]]:
    if depth > _DEEPEST_SUBQUERY:
        raise InputError(f"subqueries are nested more than {_DEEPEST_SUBQUERY} deep, at {term_text(goal)}")
    chainer = Chainer(theory, budget, soft)
    grounder = PrologGrounder(theory, chainer, False, depth)
    try:
        observed = []
        for given, is_true in map(observation, evidence):
            nodes = grounder.solve(given).nodes.tolist()
            if is_true and not nodes and grounder.cut_short is None:
                raise InputError(f"inconsistent evidence in a subquery: nothing proves {term_text(given)}")
            observed += [(node, is_true) for node in nodes]
        solutions = grounder.solve(goal)
    finally:
        grounder.close()
    if grounder.cut_short is not None:
        raise BudgetSpent(grounder.cut_short)
    grounder.finish()
    chainer.best.update()
    low, high = probabilities(chainer.best, solutions.nodes, observed, budget)
    if (low < high).any():
        raise BudgetSpent(f"the subquery {term_text(goal)} has no exact probability within the budget")
    found = list(zip(solutions.goals(np.arange(len(low))), low.tolist(), strict=True))
    return found or ([(goal, 0.0)] if is_ground(goal) else [])
