"""Makes a body mean in Prolog what it means to the chainer, whatever the order of its goals.

In a Datalog body, a test, a negation or a weak goal waits for the later goals that bind its variables. In any body, a
variable that only weak goals bind is matched exactly. The code that says so is:

- `'$wait'(Variables, Slot, Goal)` runs the goal if it can, and otherwise leaves it to `'$resume'(Slot, Goal)`.
- `'$either'(Variable, Flag, Exact, Weak)` raises the flag if the variable has no value, and runs `Exact` if it is up.
- `'$same'(A, B)` unifies, and leaves no step in a proof.
"""

from collections.abc import Container, Sequence
from itertools import count
from typing import NamedTuple, TypeGuard

from pyreason.engine.prolog.marks import WeakPlaces
from pyreason.language.bodies import MOST_DISJUNCTS, TooManyDisjuncts, called_goals, disjuncts, is_control
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    has_functor,
    is_ground,
    joined,
    operands,
    unmarked,
    variables,
)
from pyreason.language.waiting import bound_variables, is_test, may_stand_anywhere, through_equations


class _Waiter(NamedTuple):
    slot: Var
    goal: Term


class Waiting:
    def __init__(self, known: Container[Predicate], places: WeakPlaces) -> None:
        self._known = known
        self._places = places

    def rewritten(self, head: Term, body: Term) -> Term:
        goals = list(called_goals(body))
        args = (unmarked(arg) for goal in (head, *goals) for arg in arguments(goal))
        is_flat = all(isinstance(arg, Var) or is_ground(arg) for arg in args)
        is_datalog = is_flat and all(may_stand_anywhere(goal, self._known) for goal in goals)
        if len(goals) < 2 or not (is_datalog or any(map(self._places.weak, goals))):
            return body
        try:
            return _Rewriter(self._places, is_datalog).body(body)
        except TooManyDisjuncts:
            return body


class _Rewriter:
    """Copies what follows a disjunction into its branches. What stands before it is not copied, so it runs once."""

    def __init__(self, places: WeakPlaces, may_wait: bool) -> None:
        self._places = places
        self._may_wait = may_wait
        self._numbers = count()
        self._changes = self._forks = 0

    def body(self, body: Term) -> Term:
        before, flags = self._changes, self._flags(body)
        code = self._rest(_conjuncts(body), [], [], flags)
        return code if self._changes > before else body

    def _flags(self, body: Term) -> dict[Var, Var]:
        """One for each variable that two weak goals may share. Variables that are equated get one too."""
        goals = list(called_goals(body))
        weak = [variable for goal in goals for variable in self._places.weak(goal)]
        equated = variables(tuple([goal for goal in goals if _is_alias(goal)]))
        shared = [variable for variable in weak if weak.count(variable) > 1 or variable in equated]
        return {variable: self._fresh() for variable in (*shared, *equated)} if shared else {}

    def _rest(self, to_come: list[Term], done: list[Term], waiters: list[_Waiter], flags: dict[Var, Var]) -> Term:
        code: list[Term] = []
        while True:
            while ready := self._next_to_resume(waiters, done, to_come):
                waiters.remove(ready)
                code.append(Compound("$resume", (ready.slot, self._code(ready.goal, done, flags))))
                done.append(ready.goal)
            if not to_come:
                return joined(code)
            goal, *to_come = to_come
            if _is_disjunction(goal):
                self._forks += 1
                if self._forks > MOST_DISJUNCTS:
                    raise TooManyDisjuncts
                branches = [self._rest([*_conjuncts(way), *to_come], [*done], [*waiters], flags) for way in goal.args]
                return joined([*code, Compound(";", tuple(branches))])
            if needed := self._needed(goal, done, [*(waiter.goal for waiter in waiters), *to_come]):
                self._changes += 1
                waiters.insert(len(waiters) if is_test(goal) else 0, waiter := _Waiter(self._fresh(), goal))
                code.append(Compound("$wait", (needed, waiter.slot, self._code(goal, done, flags))))
            else:
                code.append(self._code(goal, done, flags))
                done.append(goal)

    def _needed(self, goal: Term, done: list[Term], to_come: list[Term]) -> tuple[Var, ...]:
        if not self._may_wait or not (awaited := variables(goal) if is_test(goal) else self._places.weak(goal)):
            return ()
        binders = [other for part in to_come for other in _in_any_branch(part) if not is_test(other)]
        if is_test(goal):
            mentioned = set(variables(tuple(binders)))
        else:
            equations = [other for other in binders if has_functor(other, "=", 2)]
            mentioned = self._places.anchored(binders).union(variables(tuple(equations)))
        bindable = through_equations(mentioned, done) - bound_variables(done)
        return tuple([variable for variable in awaited if variable in bindable])

    def _next_to_resume(self, waiters: list[_Waiter], done: list[Term], to_come: list[Term]) -> _Waiter | None:
        """At the end all must run, and weak goals stand before the tests that they may bind."""
        for waiter in waiters:
            others = [other.goal for other in waiters if other is not waiter]
            if not self._needed(waiter.goal, done, [*others, *to_come]):
                return waiter
        return waiters[0] if waiters and not to_come else None

    def _code(self, goal: Term, done: list[Term], flags: dict[Var, Var]) -> Term:
        if flags and _is_alias(goal):
            return Compound(",", (goal, Compound("$same", tuple([flags[side] for side in variables(goal)]))))
        anchored = through_equations(self._places.anchored(done), done) if flags else set()
        loose = [each for each in dict.fromkeys(self._places.weak(goal)) if each in flags and each not in anchored]
        return self._either(goal, loose, flags)

    def _either(self, goal: Term, loose: Sequence[Var], flags: dict[Var, Var]) -> Term:
        if not loose:
            return self._with_inner_waiting(goal)
        self._changes += 1
        variable, *others = loose
        exact, *unifying = operands(self._places.exact_in(goal, variable, self._fresh()), ",")
        ways = joined([self._either(exact, others, flags), *unifying]), self._either(goal, others, flags)
        return Compound("$either", (variable, flags[variable], *ways))

    def _with_inner_waiting(self, goal: Term) -> Term:
        match goal:
            case Compound("\\+" | "possibly" as name, (inner,)) if (rewritten := self.body(inner)) is not inner:
                return Compound(name, (Compound("$waiting", (inner, rewritten)),))
        return goal

    def _fresh(self) -> Var:
        return Var(f"_#waiting{next(self._numbers)}")


def _conjuncts(body: Term) -> list[Term]:
    """With `stored` moved onto single goals."""
    goals = []
    for goal in operands(body, ","):
        if has_functor(goal, "stored", 1) and is_control(goal.args[0]):
            goals += operands(joined([joined(way) for way in disjuncts(goal)] or ["fail"], ";"), ",")
        else:
            goals.append(goal)
    return goals


def _in_any_branch(goal: Term) -> list[Term]:
    if has_functor(goal, ",", 2) or has_functor(goal, ";", 2):
        return [inner for part in operands(goal, goal.name) for inner in _in_any_branch(part)]
    return [goal]


def _is_disjunction(goal: Term) -> TypeGuard[Compound]:
    return has_functor(goal, ";", 2) and not any(has_functor(goal.args[0], arrow, 2) for arrow in ("->", "*->"))


def _is_alias(goal: Term) -> bool:
    return has_functor(goal, "=", 2) and len({side for side in goal.args if isinstance(side, Var)}) == 2
