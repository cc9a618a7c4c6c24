"""Answers and steps in English, with the asker's names."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from pyreason.explain.captions import visible
from pyreason.explain.wording import Wording
from pyreason.language.program import Template
from pyreason.language.terms import arguments
from pyreason.proofs.proof import Step

if TYPE_CHECKING:
    from pyreason.answers import Answer

_PLACEHOLDERS = ("PersonX", "PersonY", "PersonZ")


class Narrator:
    """A step takes the names of the weak matches that it rests on. Stored facts keep their own wording."""

    def __init__(self, templates: Iterable[Template], steps: list[Step]) -> None:
        """Each of `steps` comes after its premises."""
        self.wording = Wording(templates)
        self._names: dict[Step, dict[str, str]] = {}
        for step in steps:
            names = _names(*map(str, arguments(step.goal))) if step.kind == "match" else {}
            for premise in step.premises:
                if premise in self._names:
                    names = self._names[premise] | names
            if names:
                self._names[step] = names

    def answer(self, answer: "Answer") -> str:
        sentence = self.wording.goal(answer.goal)
        if answer.proofs:
            return _renamed(sentence, self._names.get(answer.proofs[0].root))
        # The answer has its names already, but a stock template brings a PersonX of its own.
        event = str(next(iter(arguments(answer.goal)), ""))
        if "PersonX" in sentence and "PersonX" not in event:
            return _renamed(sentence, _names(event, "PersonX thanks PersonY"))
        return sentence

    def step(self, step: Step) -> str:
        if step.kind == "negation" and step.probability < 1:
            return f"the exception that {self.wording.goal(arguments(step.goal)[0])} may not apply"
        sentence = self.wording.goal(step.goal)
        return sentence if step.kind == "match" else _renamed(sentence, self._names.get(step))


def _names(asked: str, found: str) -> dict[str, str]:
    if "Person" not in found:
        return {}
    from pyreason.matching.names import restore_names

    names = {placeholder: restore_names(placeholder, asked, found) for placeholder in _PLACEHOLDERS}
    return {placeholder: visible(name) for placeholder, name in names.items() if name not in _PLACEHOLDERS}


def _renamed(sentence: str, names: dict[str, str] | None) -> str:
    return re.sub(r"\bPerson[XYZ]\b", lambda found: names.get(found[0], found[0]), sentence) if names else sentence
