"""Terms as text that SWI-Prolog reads back."""

import math
import re
from types import MappingProxyType

from pyreason.errors import InputError
from pyreason.language.terms import Compound, String, Term, Var, has_functor, operands

_PLAIN_ATOM = r"[a-z][A-Za-z0-9_]*"
_NEEDS_ESCAPE = r"[\\'\"\x00-\x1f\x7f-\x9f\u2028\u2029]"
_MOST_BITS = 14_000
_NAMED_ESCAPES = MappingProxyType({"\n": "\\n", "\t": "\\t", "\r": "\\r", "\\": "\\\\"})

# name -> (priority, highest priority on the left, on the right)
_INFIX = MappingProxyType(
    {
        ":-": (1200, 1199, 1199),
        ";": (1100, 1099, 1100),
        "->": (1050, 1049, 1050),
        ",": (1000, 999, 1000),
        "::": (950, 949, 949),
        **dict.fromkeys(
            ["=", "\\=", "==", "\\==", "<", ">", "=<", ">=", "=:=", "=\\=", "@<", "@>", "@=<", "@>=", "is", "=.."],
            (700, 699, 699),
        ),
        **dict.fromkeys(["+", "-"], (500, 500, 499)),
        **dict.fromkeys(["*", "/", "//", "mod"], (400, 400, 399)),
        "**": (200, 199, 199),
        **dict.fromkeys(["^", ":"], (200, 199, 200)),
    }
)
_PREFIX = MappingProxyType({"\\+": (900, "\\+ "), "~": (200, "~")})
_TIGHT = frozenset({"::", ":", "^", "/"})
_WORD_OPERATORS = frozenset(
    "as discontiguous div divmod dynamic initialization is meta_predicate mod module_transparent multifile not "  # noqa: SIM905
    "public rdiv rem table tdiv thread_initialization thread_local tnot volatile xor".split()
)


def atom_text(name: str) -> str:
    """An atom, quoted only where it must be."""
    return name if re.fullmatch(_PLAIN_ATOM, name) else _quoted(name, "'")


def term_text(term: Term, priority: int = 1200) -> str:
    """A term in Prolog's syntax, in brackets if it binds more loosely than `priority`.

    >>> term_text(Compound("is_a", ("dog", "good pet")))
    "is_a(dog, 'good pet')"
    """
    if isinstance(term, str):
        return atom_text(term)
    if isinstance(term, Compound):
        return _compound_text(term, priority)
    if isinstance(term, tuple):
        return f"[{_listed(term)}]"
    if isinstance(term, String):
        return _quoted(term.text, '"')
    if isinstance(term, Var):
        return str(term)
    if isinstance(term, float):
        return _float_text(term)
    if not isinstance(term, int):
        raise InputError(f"{term!r} is not a term: use text, a number, a tuple, a Var, a String or a Compound")
    return str(term) if term.bit_length() < _MOST_BITS else _huge_integer_text(term)


def _huge_integer_text(number: int) -> str:
    """`str` refuses more than 4,300 digits."""
    from decimal import Decimal

    return f"{Decimal(number):f}"


def _quoted(text: str, quote: str) -> str:
    def escape(found: re.Match[str]) -> str:
        character = found[0]
        if character in "'\"":
            return "\\" + quote if character == quote else character
        return _NAMED_ESCAPES.get(character) or f"\\x{ord(character):x}\\"

    return quote + re.sub(_NEEDS_ESCAPE, escape, text) + quote


def _float_text(number: float) -> str:
    if not math.isfinite(number):
        return "1.5NaN" if math.isnan(number) else "1.0Inf" if number > 0 else "-1.0Inf"
    text = repr(number)
    return text if "." in text else text.replace("e", ".0e")


def _listed(items: tuple[Term, ...]) -> str:
    return ", ".join([term_text(item, 999) for item in items])


def _compound_text(term: Compound, priority: int) -> str:
    name, args = term.name, term.args
    if len(args) == 2 and name == "[|]":
        items, tail = [args[0]], args[1]
        while has_functor(tail, "[|]", 2):
            items.append(tail.args[0])
            tail = tail.args[1]
        return f"[{_listed(tuple(items))}|{term_text(tail, 999)}]"
    if len(args) == 2 and name in _INFIX:
        own, left, right = _INFIX[name]
        if name == "," and not has_functor(args[0], ",", 2):
            text = ", ".join([_operand(part, left) for part in operands(term, ",")])
        else:
            first, second = _operand(args[0], left), _operand(args[1], right)
            tight = name in _TIGHT and second[0] not in "-\\~"
            text = first + (", " if name == "," else name if tight else f" {name} ") + second
    elif len(args) == 1 and name in _PREFIX and not isinstance(args[0], int | float):
        own, sign = _PREFIX[name]
        text = sign + _operand(args[0], own if sign.endswith(" ") else 0)
    else:
        return f"{atom_text(name)}({_listed(args)})"
    return f"({text})" if own > priority else text


def _operand(term: Term, priority: int) -> str:
    if term == "!":
        return "!"
    if isinstance(term, str) and (term in _WORD_OPERATORS or term in _INFIX or term in _PREFIX):
        return f"({atom_text(term)})"
    return term_text(term, priority)
