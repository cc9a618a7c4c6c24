"""Answers and steps in English, with the asker's names."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pyreason.explain.captions import visible
from pyreason.explain.wording import Wording
from pyreason.language.program import Template
from pyreason.language.terms import arguments
from pyreason.proofs.proof import Step

if TYPE_CHECKING:
    from pyreason.answers import Answer

_Match = tuple[str, str]
_MOST_MATCHES = 8
"""Names are taken from a step's first few matches, so a long chain of them stays cheap."""


class Narrator:
    """A step takes the names of the weak matches that it rests on. Stored facts keep their own wording."""

    def __init__(self, templates: Iterable[Template], steps: list[Step]) -> None:
        """Each of `steps` comes after its premises."""
        self.wording = Wording(templates)
        self._matches: dict[Step, list[_Match]] = {}
        for step in steps:
            if step.kind == "match":
                asked, found = (visible(str(phrase)) for phrase in arguments(step.goal))
                self._matches[step] = [(asked, found)]
            elif below := [match for premise in step.premises for match in self._matches.get(premise, ())]:
                self._matches[step] = list(dict.fromkeys(below))[:_MOST_MATCHES]

    def answer(self, answer: "Answer") -> str:
        sentence = self.wording.goal(answer.goal)
        if answer.proofs:
            return _with_names(sentence, self._matches.get(answer.proofs[0].root, []))
        # The answer has its names already, but a stock template brings a PersonX of its own.
        return _with_names(sentence, [(visible(str(event)), "PersonX acts") for event in arguments(answer.goal)[:1]])

    def step(self, step: Step) -> str:
        if step.kind == "negation" and step.probability < 1:
            return f"the exception that {self.wording.goal(arguments(step.goal)[0])} may not apply"
        sentence = self.wording.goal(step.goal)
        return sentence if step.kind == "match" else _with_names(sentence, self._matches.get(step, []))


def _with_names(sentence: str, matches: list[_Match]) -> str:
    """Where two matches would put in different people, the placeholders stay."""
    if not matches or "Person" not in sentence:
        return sentence
    from pyreason.matching.names import restore_names

    readings = {restore_names(sentence, asked, found) for asked, found in matches} - {sentence}
    return readings.pop() if len(readings) == 1 else sentence
