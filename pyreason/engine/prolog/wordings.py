"""The directives about words: `match`, `no_match` and `template`."""

import re

from pyreason.errors import InputError
from pyreason.language.program import Template
from pyreason.language.terms import Compound, String, Term, variables
from pyreason.language.writing import term_text


class Wordings:
    def __init__(self) -> None:
        self.matches: dict[tuple[str, str], float] = {}
        self.templates: list[Template] = []

    def declare(self, name: str, args: tuple[Term, ...]) -> None:
        match name, [arg.text if isinstance(arg, String) else arg for arg in args]:
            case "match", [str(left), str(right)]:
                self.matches[left, right] = 1.0
            case "match", [str(left), str(right), int(score) | float(score)] if 0 <= score <= 1:
                self.matches[left, right] = float(score)
            case "no_match", [str(left), str(right)]:
                self.matches[left, right] = 0.0
            case "template", [str() | Compound() as goal, str(wording)]:
                self.templates.append(_template(goal, wording))
            case "template", _:
                raise InputError('a template is a goal and its wording, as in template(flies(X), "{X} can fly")')
            case _:
                raise InputError(f"{name} takes two atoms" + ", and perhaps a score from 0 to 1" * (name == "match"))


def _template(goal: Term, wording: str) -> Template:
    names = {variable.name for variable in variables(goal)}
    for slot in re.findall(r"\{([A-Z_]\w*)\}", wording):
        if slot not in names:
            raise InputError(f"the template has {{{slot}}}, which is no variable of {term_text(goal)}")
    return Template(goal, wording)
