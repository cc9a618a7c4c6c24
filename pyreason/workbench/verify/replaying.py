"""Fits a step's premises to a clause's body, one for each goal of the branch taken."""

from collections.abc import Iterator, Sequence
from itertools import count
from types import MappingProxyType
from typing import NamedTuple

from pyreason.budget import Budget
from pyreason.language.bodies import NUMERIC_TESTS, TERM_TESTS
from pyreason.language.normalising import normal_body
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    make_term,
    marked_positions,
    predicate_of,
    variables,
)
from pyreason.language.writing import term_text
from pyreason.proofs.proof import StepKind
from pyreason.workbench.unifying import Bindings, as_written, renamed, resolved, unify

# Arguments that a goal never binds. A premise may not narrow them: `\+ p(a)` does not show `\+ p(_)`.
_UNBINDING = MappingProxyType(
    {
        ("\\+", 1): (0,),
        ("findall", 3): (0, 1),
        ("aggregate_all", 3): (0, 1),
        ("forall", 2): (0, 1),
        **{(test, 2): (0, 1) for test in NUMERIC_TESTS | TERM_TESTS},
    }
)


class Premise(NamedTuple):
    kind: StepKind
    goal: Term
    is_lookup: bool
    """Whether it is a fact, or a weak match with one."""
    free: frozenset[Var]


class _State(NamedTuple):
    goals: tuple[Term, ...]
    called: tuple[Term, ...]
    bindings: Bindings


class BodyReplay:
    def __init__(self, premises: Sequence[Premise], soft: bool, fixed: frozenset[Var], budget: Budget) -> None:
        self._premises = [
            premise._replace(goal=renamed(premise.goal, n)) if premise.free else premise
            for n, premise in enumerate(premises)
        ]
        self._soft = soft
        self._fixed = fixed
        self._budget = budget
        self._progress = -1
        self.obstacle = "its body cannot hold"
        """What stopped the branch that got furthest."""

    def run(self, body: Term, bindings: Bindings) -> Bindings | None:
        pending = [_State((body,), (), bindings)]
        while pending:
            self._budget.charge()
            state = pending.pop()
            if state.goals:
                pending += reversed(list(self._successors(state)))
            elif self._is_finished(state):
                return state.bindings
        return None

    def _successors(self, state: _State) -> Iterator[_State]:
        goal, rest = state.goals[0], state.goals[1:]
        if isinstance(goal, Var) and isinstance(bound := resolved(goal, state.bindings), str | Compound):
            goal = normal_body(bound)
        ways = _inner_goals(goal, state.bindings)
        if ways is None or len(state.called) < len(self._premises):
            yield from self._with_premise(goal, state._replace(goals=rest), ways is None)
        for goals in ways or ():
            yield state._replace(goals=(*goals, *rest))

    def _with_premise(self, goal: Term, state: _State, must_fit: bool) -> Iterator[_State]:
        place = len(state.called)
        if place == len(self._premises):
            self._note(state, f"no premise stands for {self._shown(goal, state)}")
            return
        premise = self._premises[place]
        needs_fact = isinstance(goal, Compound) and predicate_of(goal) == ("stored", 1) and premise.kind != "builtin"
        called = arguments(goal)[0] if needs_fact else goal
        bindings = unify(_binding_part(called), _binding_part(premise.goal), state.bindings, self._fixed)
        if bindings is None:
            if must_fit:
                self._note(state, f"premise {place + 1} is not {self._shown(called, state)}")
        elif needs_fact and not premise.is_lookup:
            self._note(state, f"premise {place + 1} is derived, but {self._shown(goal, state)} needs a stored fact")
        elif premise.kind == "weak" and not self._may_be_weak(premise, resolved(called, state.bindings)):
            self._note(state, f"premise {place + 1} matches weakly where {self._shown(called, state)} has no ~")
        else:
            yield _State(state.goals, (*state.called, called), bindings)

    def _may_be_weak(self, premise: Premise, called: Term) -> bool:
        if self._soft and premise.is_lookup:
            return True
        return set(marked_positions(premise.goal)) <= set(marked_positions(called))

    def _is_finished(self, state: _State) -> bool:
        if len(state.called) < len(self._premises):
            self._note(state, f"premise {len(state.called) + 1} stands for no goal of the body")
            return False
        for place, (called, premise) in enumerate(zip(state.called, self._premises, strict=True), 1):
            if predicate_of(premise.goal) in _UNBINDING:
                goal, shown = resolved(called, state.bindings), renamed(premise.goal, "own")
                if unify(shown, goal, {}, frozenset(variables(goal))) is None:
                    self._note(state, f"premise {place} is not {self._shown(goal, state)}")
                    return False
        return True

    def _note(self, state: _State, obstacle: str) -> None:
        if len(state.called) > self._progress:
            self._progress, self.obstacle = len(state.called), obstacle

    @staticmethod
    def _shown(goal: Term, state: _State) -> str:
        return term_text(as_written(resolved(goal, state.bindings)), 999)


def _inner_goals(goal: Term, bindings: Bindings) -> list[tuple[Term, ...]] | None:
    """The ways through a control construct, or None for a goal that needs a premise."""
    match goal:
        case "true" | "!":
            return [()]
        case "fail" | "false":
            return []
        case Compound(";", (Compound("->" | "*->", (condition, then)), otherwise)):
            return [(condition, then), (Compound("\\+", (condition,)), otherwise)]
        case Compound(";", (left, right)):
            return [(left,), (right,)]
        case Compound("," | "->" | "*->", (left, right)):
            return [(left, right)]
        case Compound("once" | "try_call" | "call_nc", (inner,)) | Compound("^", (_, inner)):
            return [(inner,)]
        case Compound("catch", (inner, _, recovery)):
            return [(inner,), (recovery,)]
        case Compound("stored", (Compound("," | ";" as name, (_, _) as parts),)):
            return [(Compound(name, tuple([Compound("stored", (part,)) for part in parts])),)]
        case Compound("call", (closure, *more)) if isinstance(target := resolved(closure, bindings), str | Compound):
            return [(normal_body(make_term(predicate_of(target).name, (*arguments(target), *more))),)]
    return None


def _binding_part(goal: Term) -> Term:
    """The goal with a constant for each argument that it never binds."""
    predicate: Predicate = predicate_of(goal)
    if not isinstance(goal, Compound) or predicate not in _UNBINDING:
        return goal
    places = zip(count(), goal.args)
    return Compound(goal.name, tuple(["" if place in _UNBINDING[predicate] else arg for place, arg in places]))
