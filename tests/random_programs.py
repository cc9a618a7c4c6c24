"""Seeded, range-restricted random programs, as text for pyreason and for ProbLog.

>>> program = random_program(7)
>>> answers = program.reasoner().ask()
"""

import random
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from pyreason import MatchSettings, Reasoner

FEATURES = frozenset({"negation", "disjunctions", "evidence", "weak"})
CONSTANTS = ("a", "b", "c")
VARIABLES = ("X", "Y", "Z")
DECLARED_MATCHES_ONLY = MatchSettings(matcher="cosine", threshold=1.0)

_WEIGHTS = (0.1, 0.3, 0.5, 0.65, 0.8, 0.95)
_DISJUNCTIONS = ((0.3, 0.4), (0.5, 0.5), (0.1, 0.85), (0.2, 0.3, 0.5), (0.25, 0.15, 0.4))


class Goal(NamedTuple):
    name: str
    args: tuple[str, ...]
    negated: bool = False
    weak: int | None = None
    """The position of the argument that is marked `~`."""

    def __str__(self):
        args = ", ".join("~" * (place == self.weak) + arg for place, arg in enumerate(self.args))
        return "\\+ " * self.negated + (f"{self.name}({args})" if args else self.name)


class Clause(NamedTuple):
    heads: tuple[tuple[float, Goal], ...]
    body: tuple[Goal, ...] = ()
    different: tuple[str, ...] = ()
    """Two arguments that must differ, or none."""

    def __str__(self):
        heads = "; ".join(f"{weight}::{head}" if weight < 1 else str(head) for weight, head in self.heads)
        body = [*map(str, self.body), *([" \\== ".join(self.different)] if self.different else [])]
        return f"{heads} :- {', '.join(body)}." if body else f"{heads}."


@dataclass(frozen=True)
class RandomProgram:
    clauses: tuple[Clause, ...]
    """Clause `i` stands on line `i + 1` of `source`."""
    queries: tuple[Goal, ...]
    evidence: tuple[Goal, ...]
    """It may be inconsistent."""
    matches: tuple[tuple[str, str, float], ...]

    @property
    def source(self):
        lines = [*map(str, self.clauses), *(f":- match({a}, {b}, {score})." for a, b, score in self.matches)]
        lines += [
            f"evidence({goal._replace(negated=False)}, {str(not goal.negated).lower()})." for goal in self.evidence
        ]
        return "\n".join([*lines, *(f"query({goal})." for goal in self.queries), ""])

    def reasoner(self):
        return Reasoner(source=self.source, matching=DECLARED_MATCHES_ONLY)

    def without_marks(self):
        """The same program in plain ProbLog: each match is a fact, and each weak goal a join through them."""
        if not self.matches:
            return self
        x, y, joins = "X", "Y", {}

        def spelled_out(goal):
            if goal.weak is None:
                return goal
            asked = Goal(f"weak_{goal.name}_{goal.weak}", VARIABLES[: len(goal.args)])
            found = tuple("Z" if place == goal.weak else arg for place, arg in enumerate(asked.args))
            joins[asked] = Clause(((1, asked),), (Goal("alike", (asked.args[goal.weak], "Z")), Goal(goal.name, found)))
            return Goal(asked.name, goal.args, goal.negated)

        clauses = [clause._replace(body=tuple(map(spelled_out, clause.body))) for clause in self.clauses]
        clauses += [Clause(((score, Goal("near", (a, b))),)) for a, b, score in self.matches]
        clauses += [Clause(((1, Goal("alike", (constant, constant))),)) for constant in CONSTANTS]
        clauses += [Clause(((1, Goal("alike", (x, y))),), (Goal("near", pair),)) for pair in ((x, y), (y, x))]
        return replace(self, clauses=(*clauses, *joins.values()), matches=())


def random_program(seed, features=FEATURES):
    """Each program has some of `features`, and most have recursion. Negation is stratified."""
    return _Generator(random.Random(seed), features).program()


class _Generator:
    def __init__(self, rng, features):
        self.rng = rng
        shares = {"negation": 0.6, "disjunctions": 0.5, "evidence": 0.4, "weak": 0.2}
        self.features = {name for name, share in shares.items() if rng.random() < share} & features
        self.stored = {"e": 2, "f": rng.choice((1, 2)), "g": rng.choice((0, 1))}
        self.derived = {name: rng.choice((0, 1, 1, 2, 2)) for name in "pqrs"[: rng.randint(2, 4)]}
        self.arities = self.stored | self.derived
        levels = sorted(rng.randint(1, 3) for _ in self.derived)
        self.levels = dict.fromkeys(self.stored, 0) | dict(zip(self.derived, levels, strict=True))

    def program(self):
        rng = self.rng
        clauses = [
            self.clause(name, ()) for name, arity in self.stored.items() for _ in range(arity + rng.randint(1, 2))
        ]
        for name in self.derived:
            clauses.append(self.rule(name, self.levels[name] - 1))
            clauses += [self.rule(name, self.levels[name]) for _ in range(rng.randint(0, 2))]
            if self.arities[name] == 2 and rng.random() < 0.5:
                clauses.append(self.chain(name))
            if rng.random() < 0.2:
                clauses.append(self.clause(name, ()))
        rng.shuffle(clauses)
        queries = [self.goal(name, VARIABLES, 0.3) for name in self.derived]
        evidence = [self.observation(clauses) for _ in range(rng.randint(1, 2) * ("evidence" in self.features))]
        pairs = rng.sample(list(combinations(CONSTANTS, 2)), 2 * ("weak" in self.features))
        matches = [(*pair, rng.choice(_WEIGHTS)) for pair in pairs]
        return RandomProgram(tuple(clauses), tuple(queries), tuple(evidence), tuple(matches))

    def rule(self, name, highest_level):
        rng, body = self.rng, []
        for _ in range(rng.choice((1, 2, 2, 3))):
            body.append(self.marked(self.goal(self.predicate(highest_level), VARIABLES, 0.1), _variables(body)))
        bound = _variables(body)
        if "negation" in self.features and rng.random() < 0.5:
            denied = self.goal(self.predicate(self.levels[name] - 1), bound, 0.2)
            body.append(self.marked(denied, bound)._replace(negated=True))
        different = rng.sample(bound, 2) if len(bound) > 1 and rng.random() < 0.15 else ()
        return self.clause(name, body)._replace(different=tuple(different))

    def chain(self, name):
        """Left, right or double recursion, which the chainer rewrites."""
        link = self.predicate(self.levels[name])
        links = self.rng.sample([name, link if self.arities[link] == 2 else "e"], 2)
        body = (Goal(links[0], ("X", "Y")), Goal(links[1], ("Y", "Z")))
        return Clause(((self.rng.choice((1, 1, 0.8)), Goal(name, ("X", "Z"))),), body)

    def clause(self, name, body):
        rng = self.rng
        names, weights = [name], [rng.choice(_WEIGHTS) if rng.random() < (0.4 if body else 0.8) else 1]
        if "disjunctions" in self.features and rng.random() < 0.2:
            weights = rng.choice(_DISJUNCTIONS)
            peers = [other for other, level in self.levels.items() if level == self.levels[name]]
            names += rng.choices(peers, k=len(weights) - 1)
        heads = [self.goal(each, _variables(body), 0.1) for each in names]
        return Clause(tuple(zip(weights, heads, strict=True)), tuple(body))

    def observation(self, clauses):
        head = self.rng.choice(clauses).heads[0][1]
        args = tuple(self.rng.choice(CONSTANTS) if arg in VARIABLES else arg for arg in head.args)
        return Goal(head.name, args, self.rng.random() < 0.5)

    def predicate(self, highest_level):
        return self.rng.choice([name for name, level in self.levels.items() if level <= highest_level])

    def goal(self, name, variables, constant_share):
        rng, arity = self.rng, self.arities[name]
        apart = len(variables) >= arity and rng.random() < 0.8
        args = rng.sample(variables, arity) if apart else rng.choices(variables or CONSTANTS, k=arity)
        return Goal(name, tuple(rng.choice(CONSTANTS) if rng.random() < constant_share else arg for arg in args))

    def marked(self, goal, bound):
        places = [place for place, arg in enumerate(goal.args) if arg in (*bound, *CONSTANTS)]
        is_weak = "weak" in self.features and places and self.rng.random() < 0.6
        return goal._replace(weak=self.rng.choice(places)) if is_weak else goal


def _variables(goals):
    return sorted({arg for goal in goals for arg in goal.args if arg in VARIABLES})
