"""How the chainer's derivations read as proof steps."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pyreason.language.program import Clause
from pyreason.language.terms import Compound, Term, Var, arguments, bindings_between, has_functor, make_term, substitute
from pyreason.proofs.proof import Step


class BodyGoal(NamedTuple):
    kind: Literal["premise", "negation", "builtin"]
    goal: Term


@dataclass(frozen=True, slots=True)
class ByClause:
    clause: Clause
    name: str
    head: tuple[Term, ...]
    body: tuple[BodyGoal, ...]

    def explain(self, goal: Term, weight: float, premises: list[Any], negations: list[float]) -> Step:
        steps = premises
        if len(premises) < len(self.body):
            steps = _body_steps(self.body, bindings_between(self.head, arguments(goal)), premises, negations)
        kind: Literal["fact", "rule"] = "fact" if self.clause.body == "true" else "rule"
        return Step(kind, make_term(self.name, arguments(goal)), weight, tuple(steps), self.clause.source, self.clause)


@dataclass(frozen=True, slots=True)
class ByBody:
    """A question, or a goal under a negation or `possibly`: a body with no clause around it."""

    whole: Term
    variables: tuple[Var, ...]
    body: tuple[BodyGoal, ...]

    def explain(self, goal: Term, weight: float, premises: list[Any], negations: list[float]) -> Step:
        bindings = dict(zip(self.variables, arguments(goal), strict=True))
        steps = _body_steps(self.body, bindings, premises, negations)
        if self.is_one_goal:
            return steps[0]
        return Step("conjunction", substitute(self.whole, bindings), 1.0, tuple(steps))

    @property
    def is_one_goal(self) -> bool:
        return len(self.body) == 1 and not (has_functor(self.whole, ",", 2) or has_functor(self.whole, ";", 2))


@dataclass(frozen=True, slots=True)
class ByPossibility:
    whole: Term
    variables: tuple[Var, ...]

    def explain(self, goal: Term, weight: float, premises: list[Any], negations: list[float]) -> Step:
        return Step("builtin", substitute(self.whole, dict(zip(self.variables, arguments(goal), strict=True))))


class ByLastPremise:
    """For a helper rule, which leaves no step of its own."""

    def explain(self, goal: Term, weight: float, premises: list[Any], negations: list[float]) -> Any:
        return premises[-1] if premises else None


class ByMatch:
    def explain(self, goal: Term, weight: float, premises: list[Any], negations: list[float]) -> Step | None:
        asked, found = arguments(goal)
        return None if asked == found else Step("match", Compound("match", (asked, found)), weight)


@dataclass(frozen=True, slots=True)
class ByWeakGoal:
    """Its premises are one match for each of `positions`, then the goal that was found."""

    positions: tuple[int, ...]

    def explain(self, goal: Term, weight: float, premises: list[Any], negations: list[float]) -> Step:
        *matches, found = premises
        if not any(matches):
            return found
        args = list(arguments(goal))
        for position, match in zip(self.positions, matches, strict=True):
            if match:
                args[position] = Compound("~", (args[position],))
        return Step("weak", Compound(found.goal.name, tuple(args)), 1.0, (*filter(None, matches), found))


def _body_steps(
    body: tuple[BodyGoal, ...], bindings: dict[Var, Term], premises: list[Step], negations: list[float]
) -> list[Step]:
    for called, step in zip((part.goal for part in body if part.kind == "premise"), premises, strict=True):
        bindings.update(bindings_between(called, step.goal))
    proved, negated = iter(premises), iter(negations)
    return [
        next(proved)
        if kind == "premise"
        else Step(kind, substitute(goal, bindings), next(negated) if kind == "negation" else 1.0)
        for kind, goal in body
    ]
