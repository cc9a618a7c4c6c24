"""Proofs of goals that ran natively. Each is run again, this time recording, when its proof is first read."""

from collections.abc import Callable
from typing import Any

from pyreason.engine.prolog.session import MetUncertainty, Session
from pyreason.engine.prolog.steps import ByOrigin
from pyreason.engine.prolog.wire import decoded
from pyreason.errors import InputError
from pyreason.language.terms import Compound, Term
from pyreason.proofs.facts import StoredFacts
from pyreason.proofs.proof import Step

_INFERENCES_A_GOAL = 1_000_000
_INFERENCES_IN_ALL = 20_000_000


class Replayer:
    """A goal whose proof would take too long to record is shown as one that Prolog solved."""

    def __init__(self, new_session: Callable[[], Session], facts: StoredFacts) -> None:
        self._new_session = new_session
        self._facts = facts
        self._session: Session | None = None
        self._inferences_left = _INFERENCES_IN_ALL
        self._seconds_used = 0.0
        self._steps: dict[int, Step] = {}

    def step(self, goal: Term) -> Step:
        if self._inferences_left > 0:
            session = self._session = self._session or self._new_session()
            budget = session.job.budget
            # The time between one proof's being read and the next is not counted.
            budget.restart()
            budget.deadline -= self._seconds_used
            try:
                value = session.run(Compound("replay", (goal, _INFERENCES_A_GOAL)))
            except (InputError, MetUncertainty):
                value, self._session = [-1, _INFERENCES_A_GOAL], None
                self._steps = {}
            self._seconds_used = budget.seconds - budget.seconds_left
            if session.job.spent is not None or budget.seconds_left < 0:
                self._inferences_left = 0
            else:
                self._inferences_left -= value[1]
                if value[0] >= 0:
                    return self._tree(session, value[0])
        return Step("builtin", goal)

    def _tree(self, session: Session, root: int) -> Step:
        """An atom's first derivation rests only on atoms that were derived before it."""
        steps, pending = self._steps, [root]
        derivations = {derivation[0]: derivation for derivation in session.log.derivations}
        session.log.derivations.clear()
        while pending and root not in steps:
            atom, origin, _, _, items = derivations[pending[-1]]
            if missing := [item for item in items if isinstance(item, int) and item not in steps]:
                pending += missing
                continue
            if pending.pop() not in steps:
                reason = ByOrigin(session.code.origins[origin] if isinstance(origin, int) else origin, self.step)
                steps[atom] = reason.explain(session.log.term(atom), 1.0, list(map(self._item_step, items)), [])
        return steps[root]

    def _item_step(self, item: Any) -> Step:
        if isinstance(item, int):
            return self._steps[item]
        if item[0] == "node":
            return self._facts.step(~item[1])
        return ByOrigin(item[0], self.step).explain(decoded(item[1]), 1.0, [], [])
