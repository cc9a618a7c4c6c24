"""Probabilities from every world, and proofs from every tree, with none of pyreason's code."""

from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
from random_programs import CONSTANTS, VARIABLES

MOST_WORLDS = 2**20


class TooLarge(Exception):
    pass


class Rule(NamedTuple):
    head: str
    premises: tuple[str, ...]
    negated: tuple[str, ...]
    line: int
    grounding: tuple[str, ...]
    weights: tuple[float, ...]
    alternative: int


def instances(goals):
    """Each way to give values to the variables of some goals."""
    names = sorted({arg for goal in goals for arg in goal.args if arg in VARIABLES})
    for values in product(CONSTANTS, repeat=len(names)):
        yield dict(zip(names, values, strict=True))


def atom(goal, values):
    return str(goal._replace(args=tuple(values.get(arg, arg) for arg in goal.args), negated=False))


def ground_rules(program):
    """Those whose premises can be derived, if negations are ignored."""
    rules = []
    for line, clause in enumerate(program.without_marks().clauses, 1):
        weights, heads = zip(*clause.heads, strict=True)
        for values in instances(clause.body):
            if len({values[name] for name in clause.different}) != 1:
                premises = tuple(atom(goal, values) for goal in clause.body if not goal.negated)
                negated = tuple(atom(goal, values) for goal in clause.body if goal.negated)
                for place, head in enumerate(heads):
                    rules.append(Rule(atom(head, values), premises, negated, line, (*values.values(),), weights, place))
    known = set()
    while gained := {rule.head for rule in rules if known.issuperset(rule.premises)} - known:
        known |= gained
    return [rule for rule in rules if known.issuperset(rule.premises)]


def ground_source(program):
    """The program for ProbLog with no variables, where its grounder has nothing to get wrong."""
    rules, heads = ground_rules(program), {}
    for rule in rules:
        body = ", ".join([*rule.premises, *(f"\\+ {denied}" for denied in rule.negated)]) or "true"
        heads.setdefault((rule.line, rule.grounding, body), []).append(f"{rule.weights[rule.alternative]}::{rule.head}")
    observed = [atom(goal, {}) for goal in program.evidence]
    named = {*_asked(program), *observed, *(denied for rule in rules for denied in rule.negated)}
    lines = [f"{'; '.join(each)} :- {body}." for (_, _, body), each in heads.items()]
    lines += [f"{name} :- fail." for name in sorted(named)]
    lines += [f"evidence({goal})." for goal in program.evidence]
    return "\n".join([*lines, *(f"query({name})." for name in sorted(_asked(program)))])


def _asked(program):
    return {atom(goal, values) for goal in program.queries for values in instances([goal])}


def probabilities(program, most_worlds=MOST_WORLDS):
    """Of each answer that has one above 0; None where the evidence is impossible."""
    rules = ground_rules(program)
    choices = {(rule.line, rule.grounding): rule.weights for rule in rules if rule.weights != (1,)}
    shares = [np.array([*weights, max(round(1 - sum(weights), 12), 0)]) for weights in choices.values()]
    if prod(map(len, shares)) > most_worlds:
        raise TooLarge
    mass, outcomes = np.ones(1), {}
    for choice, own in zip(choices, shares, strict=True):
        outcomes = {other: np.tile(column, len(own)) for other, column in outcomes.items()}
        outcomes[choice] = np.arange(len(own), dtype=np.int8).repeat(len(mass))
        mass = np.outer(own, mass).ravel()
    holds = _model(rules, outcomes, len(mass))
    for goal in program.evidence:
        mass = mass * (holds.get(atom(goal, {}), False) ^ goal.negated)
    if not mass.any():
        return None
    return {name: share for name in _asked(program) & holds.keys() if (share := mass[holds[name]].sum() / mass.sum())}


def _model(rules, outcomes, count):
    """Van Gelder's alternating fixpoint, in all worlds at once."""
    never = np.zeros(count, bool)
    fires = [outcomes[key] == rule.alternative if (key := rule[3:5]) in outcomes else ~never for rule in rules]

    def fixpoint(step):
        state = {rule.head: never for rule in rules}
        while True:
            after = step(state)
            if all(np.array_equal(state[name], after[name]) for name in state):
                return state
            state = after

    def consequences(holds, assumed):
        holds = dict(holds)
        for rule, body in zip(rules, fires, strict=True):
            for premise in rule.premises:
                body = body & holds[premise]
            for denied in rule.negated:
                body = body & ~assumed.get(denied, never)
            holds[rule.head] = holds[rule.head] | body
        return holds

    return fixpoint(lambda assumed: fixpoint(lambda holds: consequences(holds, assumed)))


def best_scores(rules, combine):
    """Each atom's best proof, where a negation scores 1 minus its goal."""
    scores = None
    found = {}
    while scores != found:
        scores, found, before = found, {}, None
        while before != found:
            before = dict(found)
            for rule in rules:
                parts = [*(found.get(premise, 0) for premise in rule.premises), *_own_scores(rule, scores)]
                found[rule.head] = max(found.get(rule.head, 0), combine(parts))
    return scores


def proofs(rules, goal, combine, scores, above=frozenset(), most=3000):
    """The score of each tree in which no goal stands below itself."""
    found = []
    for rule in rules:
        if rule.head == goal and above.isdisjoint(rule.premises) and goal not in rule.premises:
            below = [proofs(rules, premise, combine, scores, above | {goal}, most) for premise in rule.premises]
            if len(found) + prod(map(len, below)) > most:
                raise TooLarge
            found += [combine([*parts, *_own_scores(rule, scores)]) for parts in product(*below)]
    return [score for score in found if score]


def _own_scores(rule, scores):
    return [rule.weights[rule.alternative], *(1 - scores.get(denied, 0) for denied in rule.negated)]
