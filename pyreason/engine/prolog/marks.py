"""The variables of a goal that are matched weakly if they have a value, and the goal with one of them exact."""

from collections.abc import Container, Iterable

from pyreason.engine.datalog.receptivity import Receptivity
from pyreason.engine.planning import Plan
from pyreason.language.bodies import is_control
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    has_functor,
    marked_positions,
    predicate_of,
    substitute,
    unmarked,
    variables,
)
from pyreason.language.waiting import is_test


class WeakPlaces:
    """An argument is weak if it is marked `~`, or if the Datalog rules that it is passed to mark it."""

    def __init__(self, plan: Plan, known: Container[Predicate], has_own_tilde: bool) -> None:
        self._plan = plan
        self._known = known
        self._has_own_tilde = has_own_tilde
        self._receptivity = Receptivity(lambda relation: relation.rules)

    def anchored(self, goals: Iterable[Term]) -> set[Var]:
        """The variables that some of the goals use exactly."""
        return {variable for goal in goals for variable in self._variables(goal, are_weak=False)}

    def weak(self, goal: Term) -> list[Var]:
        anchored = self.anchored([goal])
        return [variable for variable in self._variables(goal, are_weak=True) if variable not in anchored]

    def exact_in(self, goal: Term, variable: Var, spare: Var) -> Term:
        """Where dropping a mark is not enough, the goal is called with a spare variable, which is then unified."""
        if has_functor(goal, "stored", 1) or not (is_control(goal) or self._passed_on(goal)):
            return _without_mark(goal, variable)
        return Compound(",", (substitute(goal, {variable: spare}), Compound("$same", (variable, spare))))

    def _variables(self, goal: Term, are_weak: bool, is_stored: bool = False) -> list[Var]:
        if is_test(goal) or not isinstance(goal, Compound):
            return []
        if is_control(goal):
            is_stored |= goal.name == "stored"
            return [variable for part in goal.args for variable in self._variables(part, are_weak, is_stored)]
        if predicate_of(goal) not in self._known:
            return []
        weak = {*(() if self._has_own_tilde else marked_positions(goal)), *(() if is_stored else self._passed_on(goal))}
        return variables(tuple([arg for place, arg in enumerate(goal.args) if (place in weak) == are_weak]))

    def _passed_on(self, goal: Term) -> frozenset[int]:
        predicate = predicate_of(goal)
        is_datalog = predicate in self._plan.datalog
        return self._receptivity.positions(self._plan.relations[predicate]) if is_datalog else frozenset()


def _without_mark(term: Term, variable: Var) -> Term:
    if unmarked(term) == variable:
        return variable
    if not isinstance(term, Compound):
        return term
    return Compound(term.name, tuple([_without_mark(arg, variable) for arg in arguments(term)]))
