"""Variables that stand in one goal only are dropped before the join, so that their values do not multiply."""

from dataclasses import replace

from pyreason.engine.datalog.reasons import ByLastPremise
from pyreason.engine.datalog.relations import Call, Comparison, Relation, Rule


def projected(rule: Rule) -> Rule:
    """A weighted rule stays as it is: each value of such a variable is another chance for it to fire."""
    if sum(call.binds for call in rule.calls) < 2 or rule.grounding:
        return rule
    return replace(rule, calls=tuple(_projected_call(rule, index) for index in range(len(rule.calls))))


def _projected_call(rule: Rule, index: int) -> Call:
    call, others = rule.calls[index], rule.calls[:index] + rule.calls[index + 1 :]
    if call.role != "premise" or call.relation.inputs or call.relation.recursion is not None:
        return call
    elsewhere = set(rule.head).union(*map(Call.variables, others), *map(Comparison.variables, rule.comparisons))
    own = dict.fromkeys(call.variables())
    kept = tuple(variable for variable in own if variable in elsewhere)
    if len(kept) == len(own):
        return call
    return Call(Relation(f"$some {call.relation.name}", len(kept), [Rule(kept, (call,), ByLastPremise())].copy), kept)
