"""A fact as a question whose answer is its tail."""

import random
import re
from collections.abc import Sequence
from types import MappingProxyType

from pyreason.abduction.questions import Question
from pyreason.explain.relation_wordings import RELATION_WORDINGS
from pyreason.kb.relations import SENTENCE_RELATION

_ABOUT_PEOPLE = MappingProxyType(
    {
        "x_attr": "How would you describe PersonX?",
        "x_effect": "What will happen to PersonX?",
        "x_intent": "Why did PersonX do this?",
        "x_need": "What does PersonX need to do before this?",
        "x_react": "How would PersonX feel afterwards?",
        "x_want": "What will PersonX want to do next?",
        "o_effect": "What will happen to the others?",
        "o_react": "How would the others feel as a result?",
        "o_want": "What will the others want to do next?",
    }
)
_OF_WORDS = re.compile(r"related|derived|form_of|context|url|synonym|similar|antonym|distinct|^not_")
_NAMES = ("Alex", "Blake", "Dana", "Eden", "Jamie", "Kim", "Morgan", "Noel", "Pat", "Rowan", "Sam", "Toni")
_PLACEHOLDER = re.compile(r"\bperson ?([xyz])\b", re.IGNORECASE)


def is_worded(relation: str) -> bool:
    """Not facts about words, nor negative ones, whose wrong choices would be as true as the right one."""
    return relation != SENTENCE_RELATION and not _OF_WORDS.search(relation) and _wording(relation).endswith("{1}")


def worded(relation: str, head: str, tails: Sequence[str], label: int, chance: random.Random) -> Question:
    """ATOMIC's placeholders become names."""
    names = dict(zip("xyz", chance.sample(_NAMES, 3), strict=True))

    def named(text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: names[found[1].lower()], text).replace("___", "something")

    asked = _ABOUT_PEOPLE.get(relation, "")
    context = f"{head}." if asked else _wording(relation).format(head, "").strip()
    return Question(named(context), tuple(map(named, tails)), named(asked), label)


def _wording(relation: str) -> str:
    own = relation.replace("_", " ").replace("{", "").replace("}", "")
    return re.sub("[“”]", "", RELATION_WORDINGS.get(relation, f"{{0}} {own} {{1}}"))
