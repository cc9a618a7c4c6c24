"""People in phrases: names, and ATOMIC's placeholders for them."""

import re

_PERSON = re.compile(r"\b(?:Person[XYZ]|[A-Z][a-z]+)\b")


def anonymous(text: str) -> str:
    return _PERSON.sub("someone", text) if " " in text else text


def restore_names(text: str, asked: str, matched: str) -> str:
    """Put the names of `asked` where `text` has the placeholders that stand for them in `matched`."""
    names = dict(zip(*(dict.fromkeys(_PERSON.findall(phrase)) for phrase in (matched, asked)), strict=False))
    return re.sub(r"\bPerson[XYZ]\b", lambda found: names.get(found[0], found[0]), text)
