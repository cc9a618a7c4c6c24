"""Clauses and questions as Datalog rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from pyreason.engine.datalog.reasons import BodyGoal, ByBody, ByClause, ByPossibility
from pyreason.engine.datalog.relations import UNBOUND, Call, Comparison, Relation, Rule
from pyreason.language.bodies import NUMERIC_TESTS, TooManyDisjuncts, called_goals, disjuncts, is_control
from pyreason.language.program import Clause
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
    substitute,
    unmarked,
    variables,
)
from pyreason.language.waiting import is_comparison
from pyreason.language.writing import term_text


class NotDatalog(Exception):
    """The clause or question is left to Prolog."""


@dataclass(frozen=True, slots=True)
class _Way:
    """One disjunct of a body, with its equations solved."""

    solved: dict[Var, Term]
    calls: tuple[Call, ...]
    comparisons: tuple[Comparison, ...]
    shown: tuple[BodyGoal, ...]
    bound: set[Var]

    def values(self, terms: Sequence[Term]) -> tuple[Term, ...]:
        values = tuple(_flat(substitute(term, self.solved)) for term in terms)
        if not self.bound.issuperset(variables(values)):
            raise NotDatalog
        return values


class Translator:
    def __init__(
        self,
        derived: Callable[[Predicate], Relation],
        stored: Callable[[Predicate], Relation],
        is_defined: Callable[[Predicate], bool],
    ) -> None:
        self._derived = derived
        self._stored = stored
        self._is_defined = is_defined
        self._helper_numbers = count(1)

    def clause_rules(self, clause: Clause) -> list[Rule]:
        weighted = [part.args for part in clause.alternatives if isinstance(part, Compound)]
        chances = [clause.probability, *(chance for chance, _ in weighted)]
        if not all(chance is None or isinstance(chance, float) for chance in chances):
            raise NotDatalog
        rules = []
        for way in self._ways(clause.body, set()):
            way.values([arg for _, other in weighted for arg in arguments(other)])
            head = way.values(arguments(clause.head))
            grounding = [] if clause.probability is None else clause.grounding_variables()
            values = [way.solved.get(variable, variable) for variable in grounding]
            named = tuple(UNBOUND if isinstance(value, Var) and value not in way.bound else value for value in values)
            reason = ByClause(clause, predicate_of(clause.head).name, head, way.shown)
            rules.append(Rule(head, way.calls, reason, way.comparisons, clause, named))
        return rules

    def body_relation(self, label: str, body: Term, given: Sequence[Var], found: Sequence[Var]) -> Relation:
        """A helper that holds for the values of `given`, which its callers bind, and `found` that satisfy a body."""
        head = (*given, *found)
        rules = [
            Rule(way.values(head), way.calls, ByBody(body, head, way.shown), way.comparisons)
            for way in self._ways(body, set(given))
        ]
        return self._helper(label, len(head), rules, frozenset(range(len(given))))

    def _helper(self, label: str, arity: int, rules: list[Rule], inputs: frozenset[int]) -> Relation:
        return Relation(f"${label}{next(self._helper_numbers)}", arity, rules.copy, inputs=inputs)

    def _ways(self, body: Term, given: set[Var]) -> list[_Way]:
        # A way that fails is dropped, which would lose a cut or a side effect before the failure.
        for goal in called_goals(body):
            if not (goal in ("true", "fail", "false") or self._is_test(goal)):
                self._call(goal)
        try:
            ways = disjuncts(body)
        except TooManyDisjuncts as error:
            raise NotDatalog from error
        return [self._way(goals, solved, given) for goals in ways if (solved := _solve_equations(goals)) is not None]

    def _way(self, goals: list[Term], solved: dict[Var, Term], given: set[Var]) -> _Way:
        goals = [substitute(goal, solved) for goal in goals] if solved else goals
        positive = [goal for goal in goals if not (self._is_test(goal) or has_functor(goal, "\\+", 1))]
        bound = set(variables((*positive, *(solved.get(variable, variable) for variable in given))))
        calls, comparisons, shown = [], [], []
        for goal in goals:
            if isinstance(goal, Compound) and self._is_test(goal):
                comparisons += _comparisons(goal, bound)
                shown.append(BodyGoal("builtin", goal))
            elif has_functor(goal, "\\+", 1):
                calls.append(self._negation(goal.args[0], bound))
                shown.append(BodyGoal("negation", goal))
            else:
                calls.append(self._possibility(goal) if has_functor(goal, "possibly", 1) else self._call(goal))
                shown.append(BodyGoal("premise", goal.args[0] if has_functor(goal, "stored", 1) else goal))
        return _Way(solved, tuple(calls), tuple(comparisons), tuple(shown), bound)

    def _is_test(self, goal: Term) -> bool:
        return (is_comparison(goal) or has_functor(goal, "=", 2)) and not self._is_defined(predicate_of(goal))

    def _call(self, goal: Term) -> Call:
        find = self._derived
        if has_functor(goal, "stored", 1):
            find, goal = self._stored, goal.args[0]
        if not isinstance(goal, str | Compound) or is_control(goal):
            raise NotDatalog
        marked = frozenset(marked_positions(goal))
        return Call(find(predicate_of(goal)), tuple(_flat(unmarked(arg)) for arg in arguments(goal)), marked=marked)

    def _negation(self, body: Term, bound: set[Var]) -> Call:
        shared = tuple(variable for variable in variables(body) if variable in bound)
        helper = self.body_relation("exists", body, shared, ())
        match helper.rules:
            case [Rule(calls=[call], comparisons=[]) as rule] if rule.head == shared and call.role == "premise":
                if bound.issuperset(call.variables()):
                    return replace(call, role="negation")
        return Call(helper, shared, "negation")

    def _possibility(self, goal: Compound) -> Call:
        found = tuple(variables(goal))
        derivable = Call(self.body_relation("derivable", goal.args[0], (), found), found, "possibly")
        rule = Rule(found, (derivable,), ByPossibility(goal, found))
        return Call(self._helper("possibly", len(found), [rule], frozenset()), found)


def _flat(argument: Term) -> Term:
    if not isinstance(argument, Var) and not is_ground(argument):
        raise NotDatalog
    return argument


def _comparisons(test: Compound, bound: set[Var]) -> list[Comparison]:
    if test.name == "=":
        return []
    comparison = Comparison(test.name, *map(_flat, test.args))
    is_arithmetic = test.name in NUMERIC_TESTS and not all(isinstance(side, Var | int | float) for side in test.args)
    if is_arithmetic or not bound.issuperset(comparison.variables()):
        raise NotDatalog
    return [comparison]


def _solve_equations(goals: list[Term]) -> dict[Var, Term] | None:
    """The substitution that makes both sides of each `=` the same; None if there is none."""
    solved: dict[Var, Term] = {}
    for goal in goals:
        if has_functor(goal, "=", 2):
            left, right = (substitute(_flat(side), solved) for side in goal.args)
            if isinstance(right, Var):
                left, right = right, left
            if isinstance(left, Var):
                solved = {**{name: right if value == left else value for name, value in solved.items()}, left: right}
            elif term_text(left) != term_text(right):
                return None
    return solved
