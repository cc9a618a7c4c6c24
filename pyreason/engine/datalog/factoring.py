"""Tail recursion as reachability (Naughton, Ramakrishnan, Sagiv and Ullman's factoring).

Asked for `p(a, P)`, the rule `p(X, P) :- link(X, Y), p(Y, P)` derives `p(Y, P)` for every `Y` on the way. Factored, it
finds the `Y` that `a` reaches and then asks the other rules about each. Proofs are turned back into the rule's shape.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pyreason.engine.datalog.reasons import ByLastPremise
from pyreason.engine.datalog.relations import UNBOUND, Call, Comparison, Relation, Rule, fresh_variables
from pyreason.engine.datalog.transitivity import Rewrites, allows
from pyreason.language.terms import Compound, Term, Var, arguments
from pyreason.proofs.graph import Reason


def factored_rules(relation: Relation, bound: tuple[int, ...], rewrites: Rewrites, is_asked: bool) -> list[Rule] | None:
    """Rules for calls that bind `bound`, or None where factoring does not apply.

    `is_asked` says that the answers are results themselves. None then depends on two values of the free arguments, so
    it does no harm that those values share the choices of a weighted rule.
    """
    if relation.recursion is None or not 0 < len(bound) < relation.arity:
        return None
    free = tuple(i for i in range(relation.arity) if i not in bound)
    exits = [rule for rule in relation.rules if not _recursive_calls(relation, rule)]
    recursive = [rule for rule in relation.rules if _recursive_calls(relation, rule)]
    if not recursive or not all(_passes_through(relation, rule, bound, free) for rule in recursive):
        return None

    seeds, reached = fresh_variables(len(bound), "seed"), fresh_variables(len(bound), "reached")
    rules = [Rule((*seeds, *seeds), (), ByLastPremise())]
    label = f"{relation.name} {' '.join(map(str, bound))}"
    reach = Relation(f"$reach {label}", 2 * len(bound), rules.copy, inputs=frozenset(range(len(bound))))
    reach.recursion = reach
    rules += [_onward_rule(relation, rule, reach, seeds, bound, is_asked) for rule in recursive]
    if not all(allows(rewrites, rule.fidelity) for rule in rules):
        return None

    passed = fresh_variables(relation.arity, "passed")
    last = Relation(f"$last {label}", relation.arity, exits.copy, inputs=relation.inputs)
    calls = (Call(reach, (*seeds, *reached)), Call(last, _with(passed, bound, reached)))
    return [Rule(_with(passed, bound, seeds), calls, _ByUnwinding(relation.name, bound))]


def _recursive_calls(relation: Relation, rule: Rule) -> list[int]:
    return [index for index, call in enumerate(rule.calls) if call.relation.recursion is relation.recursion]


def _passes_through(relation: Relation, rule: Rule, bound: tuple[int, ...], free: tuple[int, ...]) -> bool:
    """Whether the rule hands its free arguments, untouched and unseen, to one call of its own relation."""
    own, *more = _recursive_calls(relation, rule)
    call, others = rule.calls[own], rule.calls[:own] + rule.calls[own + 1 :]
    if more or call.relation is not relation or any(call.args[i] != rule.head[i] for i in free):
        return False
    known = rule.head_variables(frozenset(bound)).union(*(other.variables() for other in others if other.binds))
    used = known.union(*map(Call.variables, others), *map(Comparison.variables, rule.comparisons))
    passed = rule.head_variables(frozenset(free))
    return len(passed) == len(free) and passed.isdisjoint(used) and call.known_positions(known).issuperset(bound)


def _onward_rule(
    relation: Relation, rule: Rule, reach: Relation, seeds: tuple[Var, ...], bound: tuple[int, ...], is_asked: bool
) -> Rule:
    (own,) = _recursive_calls(relation, rule)
    passed = {arg for i, arg in enumerate(rule.head) if i not in bound}
    so_far = Call(reach, (*seeds, *(rule.head[i] for i in bound)))
    is_weighted = rule.clause is not None and rule.clause.probability is not None and rule.weight < 1
    return replace(
        rule,
        head=(*seeds, *(rule.calls[own].args[i] for i in bound)),
        calls=(so_far, *rule.calls[:own], *rule.calls[own + 1 :]),
        reason=_ByOnwardStep(rule.reason, sum(call.role == "premise" for call in rule.calls[:own])),
        grounding=tuple(UNBOUND if value in passed else value for value in rule.grounding),
        fidelity="merged" if is_weighted and not is_asked else rule.fidelity,
    )


def _with(args: tuple[Term, ...], positions: tuple[int, ...], values: tuple[Term, ...]) -> tuple[Term, ...]:
    changed = dict(zip(positions, values, strict=True))
    return tuple(changed.get(i, arg) for i, arg in enumerate(args))


class _Link(NamedTuple):
    """One use of a recursive rule, which still lacks the proof of its recursive call."""

    earlier: "_Link | None"
    step: "_ByOnwardStep"
    reached: tuple[Term, ...]
    weight: float
    premises: list[Any]
    negations: list[float]


@dataclass(frozen=True, slots=True)
class _ByOnwardStep:
    original: Reason
    gap: int

    def explain(self, goal: Term, weight: float, premises: list[Any], negations: list[float]) -> _Link:
        args = arguments(goal)
        return _Link(premises[0], self, args[len(args) // 2 :], weight, premises[1:], negations)


@dataclass(frozen=True, slots=True)
class _ByUnwinding:
    name: str
    bound: tuple[int, ...]

    def explain(self, goal: Term, weight: float, premises: list[Any], negations: list[float]) -> Any:
        link, proved = premises
        while link is not None:
            args = arguments(goal) if link.earlier is None else _with(arguments(goal), self.bound, link.earlier.reached)
            filled = [*link.premises[: link.step.gap], proved, *link.premises[link.step.gap :]]
            proved = link.step.original.explain(Compound(self.name, args), link.weight, filled, link.negations)
            link = link.earlier
        return proved
