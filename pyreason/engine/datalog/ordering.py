"""The order of the goals in a rule."""

from collections.abc import Sequence
from itertools import pairwise

from pyreason.engine.datalog.plans import Filter, Join, Procedure
from pyreason.engine.datalog.relations import Call, Rule
from pyreason.language.bodies import NUMERIC_TESTS
from pyreason.language.terms import Var


def ordered(rule: Rule, given: set[Var]) -> list[int | Filter]:
    """Tests and negations as soon as they can run, and otherwise the call that promises the fewest rows."""
    known, order = set(given), list[int | Filter]()
    calls, tests, rechecks = dict(enumerate(rule.calls)), list(rule.comparisons), []
    while True:
        for test in [test for test in tests if test.variables() <= known]:
            tests.remove(test)
            is_early = bool(calls or tests) and test.operator in NUMERIC_TESTS
            order.append(Filter(test, is_early))
            rechecks += [Filter(test, False)] if is_early else []
        if not calls:
            return order + rechecks
        ready = [index for index, call in calls.items() if _can_run(call, known)]
        chosen = min(ready, key=lambda index: _cost(calls[index], known, given))
        order.append(chosen)
        known.update(calls.pop(chosen).variables())


def interchangeable(caller: Procedure, steps: Sequence[Join | Filter]) -> list[tuple[int, int]]:
    """The places of each two joins of which either can bind some variables, and the other check them.

    Each row goes the way that finds less, so a triangle costs the smaller degree of an edge's ends, and not a hub's.
    """
    joins = [(place, step) for place, step in enumerate(steps) if isinstance(step, Join)]
    return [
        (start, end)
        for (start, first), (end, second) in pairwise(joins)
        if _checks(second, first) and _is_at_hand(first, caller) and _is_at_hand(second, caller)
    ]


def _checks(second: Join, first: Join) -> bool:
    new = {arg for place, arg in enumerate(first.call.args) if place not in first.positions}
    is_check = len(second.positions) == len(second.call.args)
    return is_check and bool(first.positions and new) and new < set(second.call.args)


def _is_at_hand(join: Join, caller: Procedure) -> bool:
    """Whether its rows are stored, or were all derived for an earlier goal."""
    recursion = join.call.relation.recursion
    is_complete = recursion is None or recursion is not caller.relation.recursion
    return join.call.role == "premise" and is_complete and not (join.callee and join.callee.bound)


def _can_run(call: Call, known: set[Var]) -> bool:
    return call.relation.inputs <= call.known_positions(known) if call.binds else known.issuperset(call.variables())


def _cost(call: Call, known: set[Var], given: set[Var]) -> tuple[int, float]:
    shared = known.intersection(call.variables())
    stored = call.relation.stored
    if stored is not None and not stored.count:
        return 0, 0
    if known.issuperset(call.variables()):
        return 1, stored is None
    if shared:
        return (2 if shared - given else 3), 0
    return (4 if call.known_positions(known) else 5), float("inf") if stored is None else stored.count
