"""Rewrites around `p(X, Z) :- p(X, Y), p(Y, Z)`, which as written takes cubic time on a large cycle."""

from dataclasses import replace
from typing import Literal, TypeAlias

from pyreason.engine.datalog.relations import Call, Relation, Rule
from pyreason.language.terms import Var
from pyreason.proofs.graph import Fidelity

Rewrites: TypeAlias = Literal["none", "exact", "all"]
"""Every rewrite keeps the answers and their `min` and `product` scores. The `exact` ones keep probabilities too."""


def allows(rewrites: Rewrites, fidelity: Fidelity) -> bool:
    return rewrites == "all" or (rewrites == "exact" and fidelity == "exact")


class Transitivity:
    def __init__(self, rewrites: Rewrites) -> None:
        self._rewrites = rewrites
        self._rules: dict[Relation, list[Rule]] = {}
        self._remainders: dict[tuple[Relation, int], Relation] = {}

    def rules_of(self, relation: Relation) -> list[Rule]:
        if relation not in self._rules:
            rules = relation.rules
            if relation.recursion is not None:
                rules = [self._rewritten(relation, rule) for rule in rules]
            self._rules[relation] = rules
        return self._rules[relation]

    def _rewritten(self, relation: Relation, rule: Rule) -> Rule:
        inheritance = _inheritance(relation, rule)
        if inheritance is None or (rule.clause and rule.clause.alternatives):
            return rule
        link_index, own_index = inheritance
        link = rule.calls[link_index].relation
        closure = _transitive_rule(link)
        is_unrelated = link.recursion is not relation.recursion
        fidelity: Fidelity = "exact" if rule.weight == 1 else "partial"
        if closure is None or not (closure is rule or is_unrelated) or not allows(self._rewrites, fidelity):
            return rule
        if closure is not rule and closure.weight > rule.weight:
            # A longer link scores better than a second use of this rule, so it is used once.
            changed = rule.calling(own_index, self._without(relation, rule))
        else:
            changed = rule.calling(link_index, self._without(link, closure))
        return replace(changed, fidelity=fidelity)

    def _without(self, relation: Relation, rule: Rule) -> Relation:
        """What the relation's other rules derive."""
        key = (relation, id(rule))
        if key not in self._remainders:
            others = [other for other in relation.rules if other is not rule]
            if len(others) == 1 and others[0].clause is None:
                self._remainders[key] = others[0].calls[0].relation
            else:
                recurs = any(call.relation.recursion is relation.recursion for other in others for call in other.calls)
                self._remainders[key] = Relation(
                    f"$direct {relation.name} {len(self._remainders)}",
                    relation.arity,
                    others.copy,
                    recursion=relation.recursion if recurs else None,
                )
        return self._remainders[key]


def _transitive_rule(relation: Relation) -> Rule | None:
    for rule in relation.rules if relation.arity == 2 else ():
        is_own = all(call.relation is relation for call in rule.calls)
        if is_own and _inheritance(relation, rule) and not (rule.clause and rule.clause.alternatives):
            (start, end), ends = rule.head, {call.args for call in rule.calls}
            if any({(start, middle), (middle, end)} == ends for middle in rule.calls[0].args):
                return rule
    return None


def _inheritance(relation: Relation, rule: Rule) -> tuple[int, int] | None:
    """For `p(..X..) :- link(X, Y), p(..Y..)`, the link either way round: the indexes of the link and of `p`."""
    if len(rule.calls) != 2 or rule.comparisons or not _are_distinct_variables(rule.head):
        return None
    if any(call.role != "premise" or call.marked for call in rule.calls):
        return None
    for link_index, own_index in ((1, 0), (0, 1)):
        link, own = rule.calls[link_index], rule.calls[own_index]
        if own.relation is relation and _is_one_step(rule.head, own, link):
            return link_index, own_index
    return None


def _is_one_step(head: tuple[object, ...], own: Call, link: Call) -> bool:
    changed = [pair for pair in zip(head, own.args, strict=True) if pair[0] != pair[1]]
    return (
        len(changed) == 1
        and _are_distinct_variables((*head, changed[0][1]))
        and link.args in (changed[0], changed[0][::-1])
    )


def _are_distinct_variables(args: tuple[object, ...]) -> bool:
    return all(isinstance(arg, Var) for arg in args) and len(set(args)) == len(args)
