"""The choices of one question, compared."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from pyreason.abduction.interpretations import Interpretation
from pyreason.abduction.questions import Question
from pyreason.answers import Answer, Answers, Context
from pyreason.arrays import Floats
from pyreason.errors import InputError
from pyreason.language.program import Template
from pyreason.language.terms import Compound, Term, Var
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Proof, Step

_DIGITS = 6
"""Energies that agree so far are tied: what is left is rounding."""
_WORDINGS = (
    ("choice", "NC", "choice {N} is “{C}”"),
    ("link", "XY", "“{X}” is linked to “{Y}”"),
    ("concept", "X", "the text mentions “{X}”"),
    ("cue", "X", "“{X}” comes in between"),
    ("similar", "C", "“{C}” resembles the context"),
    ("similar", "XY", "“{X}” resembles “{Y}”"),
    ("cues_fit", "C", "what the knowledge base says of “{C}” resembles the context"),
    ("fits_details", "C", "“{C}” resembles what the context says beyond its topic"),
    ("cues_fit_details", "C", "what the knowledge base says of “{C}” resembles the context beyond its topic"),
    ("covered", "C", "the concepts of “{C}” resemble those of the context"),
    ("echo", "C", "how far “{C}” echoes one concept of the context is weighed"),
    ("breadth", "C", "how far “{C}” goes with the context's rare concepts, beside its main ones, is weighed"),
    ("repeats", "C", "“{C}” repeats concepts of the context"),
    ("common", "C", "the bonds that the words of “{C}” leave open are weighed"),
    ("other_chains", "C", "how far the other chains agree with “{C}” is weighed"),
    ("typical", "C", "“{C}” resembles the knowledge base's answers at large"),
    ("expected", "RC", "“{C}” is like the answers that {R} has for such events"),
    ("names_self", "C", "“{C}” treats the person asked about as someone else"),
    ("in_form", "RC", "how far “{C}” has the form of an answer to {R} is weighed"),
    ("wording", "C", "how far “{C}” retells the context is weighed"),
)


def templates_of(wordings: Iterable[tuple[str, str, str]]) -> list[Template]:
    """From each step's name, a letter for each of its arguments, and its English."""
    return [Template(Compound(name, tuple(map(Var, slots))), wording) for name, slots, wording in wordings]


class Decision:
    """Choices are counted from 0 here, and from 1 in `answers`."""

    def __init__(
        self, question: Question, interpretations: Sequence[Interpretation], templates: tuple[Template, ...]
    ) -> None:
        self.question = question
        self.energies: Floats = np.array([found.energy for found in interpretations])
        self._interpretations = interpretations
        self._templates = templates

    @cached_property
    def ranks(self) -> Floats:
        """How many choices beat each in a pairwise comparison. A tie goes to the stronger grounded bonds."""
        keys = [(round(found.energy, _DIGITS), round(found.tie_break, _DIGITS)) for found in self._interpretations]
        return np.array([sum(other < key for other in keys) for key in keys], np.float64)

    @property
    def best(self) -> int:
        """The first, where several are tied."""
        return int(self.ranks.argmin())

    def preference(self, first: int, second: int) -> float:
        """Bradley and Terry's probability that one choice is better than another."""
        return (1 + math.tanh((self.energies[second] - self.energies[first]) / 2)) / 2

    def probabilities(self, temperature: float = 1.0) -> Floats:
        """`softmax(-energies / temperature)`."""
        if not temperature > 0:
            raise InputError(f"the temperature must be over 0, not {temperature}")
        odds = np.exp((self.energies.min() - self.energies) / temperature)
        return odds / odds.sum()

    @cached_property
    def answers(self) -> Answers:
        """The choices, best first, each with its interpretation as its proof."""
        goal = Compound("choice", (Var("Number"), Var("Choice")))
        context = Context(goal, "energy", templates=(*self._templates, *templates_of(_WORDINGS)))
        order = self.ranks.argsort(kind="stable").tolist()
        return Answers(context, len(order), lambda ranks: [self._answer(order[n], context) for n in ranks], None, None)

    def _answer(self, place: int, context: Context) -> Answer:
        text, (energy, steps, _) = self.question.choices[place], self._interpretations[place]
        goal = Compound("choice", (place + 1, text))
        proof = Proof(Step("interpretation", goal, premises=tuple(steps()), energy=energy), energy)
        probability = round(self.probabilities().item(place), _DIGITS)
        bindings: dict[str, Term] = {"Number": place + 1, "Choice": text, "Probability": probability}
        return Answer(goal, bindings, energy, None, (proof,), context)

    def verdict(self) -> str:
        """The best choice, and how it compares with the next."""
        first, second = self.ranks.argsort(kind="stable")[:2].tolist()
        if self.ranks[second] == 0:
            tied = ", ".join(str(place + 1) for place in np.flatnonzero(self.ranks == 0))
            return f"No choice is best: {tied} are tied."
        odds = f"preferred to choice {second + 1} with probability {self.preference(first, second):.2f}"
        return f"Best: choice {first + 1}, {term_text(self.question.choices[first])}, {odds}."

    def __str__(self) -> str:
        return f"{self.answers}\n{self.verdict()}"

    def __repr__(self) -> str:
        return f"<Decision. {self.verdict()}>"

    def _repr_html_(self) -> str:
        return self.answers._repr_html_()
