"""How Prolog's derivations read as proof steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyreason.engine.prolog.definitions import as_written
from pyreason.language.program import Clause
from pyreason.language.terms import Compound, Term, arguments, has_functor
from pyreason.proofs.proof import Step

_HELPER = "$goal"


def helper_term(goal: Term) -> Term:
    """Names an atom that only stands for a goal, so that it is not taken for that goal's own atom."""
    return Compound(_HELPER, (goal,))


@dataclass(frozen=True, slots=True)
class ByOrigin:
    origin: Clause | str
    """A clause, the kind of an item of `prolog/derivations.pl`, or one of these words:

    - `body`: the goals of a question, or of a meta-call.
    - `builtin`: a built-in, with the goals that it called.
    - `same`: a stored fact.
    - `undenied`: a goal, and the negation of its negative heads.
    - `weak`: some matches, and the goal that they lead to.
    """
    replay: Callable[[Term], Step]

    def explain(self, goal: Term, weight: float, premises: list[Any], negations: list[float]) -> Step:
        goal, steps = goal.args[0] if has_functor(goal, _HELPER, 1) else goal, tuple(premises)
        match self.origin:
            case Clause(body=body, source=source) as clause:
                return Step("fact" if body == "true" else "rule", goal, weight, steps, source, clause)
            case "not" | "absent":
                return Step("negation", Compound("\\+", (as_written(goal),)), negations[0] if negations else 1.0)
            case "certain":
                return self.replay(goal)
            case "weak":
                return Step("weak", goal, 1.0, steps)
            case "same":
                return steps[0]
            case "body" if len(steps) == 1 and not _is_connected(goal):
                return steps[0]
            case "body" | "undenied" if steps:
                return Step("conjunction", goal, 1.0, steps)
        return Step("builtin", goal, 1.0, steps)


def _is_connected(goal: Term) -> bool:
    return isinstance(goal, Compound) and goal.name in (",", ";", "->", "*->") and len(arguments(goal)) == 2
