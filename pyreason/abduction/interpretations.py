"""What a method finds for one choice."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from pyreason.abduction.questions import Question
from pyreason.language.program import Template
from pyreason.language.terms import Term
from pyreason.proofs.proof import Step


class Interpretation(NamedTuple):
    """`steps` builds its parts, whose energies add up to `energy`. Of equal energies, the lower `tie_break` wins."""

    energy: float
    steps: Callable[[], list[Step]]
    tie_break: float = 0.0


class Interpreter(Protocol):
    templates: tuple[Template, ...]

    def interpret(self, questions: Sequence[Question]) -> list[list[Interpretation]]:
        """One for each choice of each question."""


def similarity_step(goal: Term, cosine: float, energy: float | None = None) -> Step:
    """A cosine under 0 is shown as 0."""
    return Step("similar", goal, min(max(cosine, 0.0), 1.0), energy=energy)
