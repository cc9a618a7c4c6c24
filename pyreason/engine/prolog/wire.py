"""Terms on their way to Prolog, and what `prolog/wire.pl` writes back."""

import json
import re
from typing import Any

from pyreason.language.terms import Compound, String, Term, Var
from pyreason.language.writing import atom_text, term_text

_LIST, _VARIABLE, _STRING, _FLOAT, _HUGE_INTEGER = range(5)
_LONG_LIST = 100
_ESCAPE = r"\\(?:U(\w{8})|x(\w+)\\|([0-7]+)\\|(.))"
_NOT_IN_JSON = (("a", "\a"), ("v", "\v"), ("e", "\x1b"), ("'", "'"))


def message_text(message: Term) -> str:
    """Without operators and with every atom quoted, which is several times faster.

    Anonymous variables are named, since one may stand twice.
    """

    def atom(name: str) -> str:
        return f"'{name}'" if name.isprintable() and "'" not in name and "\\" not in name else atom_text(name)

    def text(term: Term) -> str:
        if type(term) is str:
            return atom(term)
        if type(term) is Compound:
            return f"{atom(term.name)}({','.join(map(text, term.args))})"
        if type(term) is tuple:
            if len(term) > _LONG_LIST and set(map(type, term)) == {int}:
                return str(list(term))
            return f"[{','.join(map(text, term))}]"
        return f"_Anonymous__{term.name[2:]}" if type(term) is Var and term.anonymous else term_text(term)

    return text(message)


def parse_reply(text: str) -> Any:
    """Prolog writes lists of strings and numbers as JSON does, but for a few escapes."""
    return json.loads(re.sub(_ESCAPE, _json_escape, text) if "\\" in text else text, strict=False)


def _json_escape(found: re.Match[str]) -> str:
    long, hexadecimal, octal, letter = found.groups()
    if letter:
        return dict(_NOT_IN_JSON).get(letter, found[0])
    return json.dumps(chr(int(octal, 8) if octal else int(long or hexadecimal, 16)))[1:-1]


def decoded(data: Any) -> Term:
    if type(data) is not list:
        return data
    tag = data[0]
    if type(tag) is str or tag == _LIST:
        items = tuple([decoded(item) if type(item) is list else item for item in data[1:]])
        return items if tag == _LIST else Compound(tag, items)
    if tag == _VARIABLE:
        return Var(data[1])
    if tag == _STRING:
        return String(data[1])
    return float(data[1]) if tag == _FLOAT else int(data[1], 16)
