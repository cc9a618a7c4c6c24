"""Proofs as users see them."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from pyreason.language.program import Clause
from pyreason.language.terms import Term

StepKind: TypeAlias = Literal[
    "fact",
    "rule",
    "weak",
    "match",
    "negation",
    "builtin",
    "conjunction",
    "proposed",
    "interpretation",
    "link",
    "grounded",
    "ungrounded",
    "similar",
    "quality",
]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Step:
    """One goal of a proof, and why it holds. A subproof that is used twice is one object.

    - `fact`: stored in the knowledge base, or a `clause` with no body.
    - `rule`: follows by `clause`, with one premise for each goal that its body called, in the order written.
    - `weak`: `goal` is as it was asked, with `~` on each argument that was replaced. The premises are a `match` for
      each of these, then the step of the goal that holds.
    - `match`: `goal` is `match(Asked, Found)`.
    - `negation`: `goal` is `\\+ G`, and `probability` is 1 minus the score of `G`.
    - `builtin`: a test, `possibly(G)`, or a call that Prolog solved. Its premises are the goals that it rests on.
    - `conjunction`: a question of several goals.
    - `proposed`: neither stored nor derived. The model in the folder `source` gives it that `probability`.
    - `interpretation`, `link`, `grounded`, `ungrounded`, `similar`: a choice's explanation, a path in it, a concept
      that the text mentions, one that it does not, and the encoder's cosine of two texts.
    - `quality`: a term of an interpretation's energy that no bond accounts for.
    """

    kind: StepKind
    goal: Term
    probability: float = 1.0
    """Of the fact, rule, match or negation alone, without its premises."""
    premises: tuple["Step", ...] = ()
    source: str | None = None
    """The file and line of a fact or rule."""
    clause: Clause | None = None
    energy: float | None = None
    """What it adds to an energy. That of a `link` or an `interpretation` is the sum of its premises'."""

    def __repr__(self) -> str:
        return f"Step({self.kind}, {self.goal}, {self.probability:g}, {len(self.premises)} premises)"


@dataclass(frozen=True, slots=True)
class Proof:
    """A tree of steps. `str` draws it, and `steps` lists them."""

    root: Step
    score: float
    """Its weakest step under `min`; otherwise the product of its steps, each as often as the tree uses it."""

    def steps(self) -> list[Step]:
        """Each distinct step once, after all of its premises; the root comes last."""
        ordered: dict[Step, None] = {}
        pending = [(self.root, False)]
        while pending:
            step, is_expanded = pending.pop()
            if is_expanded:
                ordered[step] = None
            elif step not in ordered:
                pending.append((step, True))
                pending.extend([(premise, False) for premise in reversed(step.premises)])
        return list(ordered)

    def __str__(self) -> str:
        from pyreason.explain.as_text import proof_text

        return proof_text(self)

    def _repr_html_(self) -> str:
        from pyreason.explain.as_html import proof_view

        return proof_view(self)


@dataclass(frozen=True, slots=True)
class Influence:
    """How far one fact, rule or match moves an answer's probability."""

    step: Step
    """A `fact` or `match`, or a `rule` with its clause's head as the goal. It has no premises."""
    without: float
    """The answer's probability if it never held."""
    if_certain: float
    """The answer's probability if it always held."""
    exact: bool = True
    """False where the two figures are low bounds."""
