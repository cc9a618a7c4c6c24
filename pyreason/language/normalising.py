"""From a term as it was read to the clauses that it stands for."""

from collections.abc import Callable

from pyreason.errors import InputError
from pyreason.language.program import Clause
from pyreason.language.terms import Compound, String, Term, Var, has_functor, is_ground, joined, operands, predicate_of
from pyreason.language.writing import term_text

_CONNECTIVES = frozenset({",", ";", "->", "*->"})
_RESERVED = frozenset(
    {(name, 2) for name in (*_CONNECTIVES, "=", "\\=", "==", "\\==", "is", "<", ">", "=<", ">=", "::", ":-", "[|]")}
    | {("!", 0), ("true", 0), ("fail", 0), ("false", 0), ("\\+", 1), ("call", 1), ("findall", 3)}
)
_ROUNDING = 1e-6


def clauses_of(
    term: Term, number: int, file: str, line: int, text: str, value_of: Callable[[Term], float]
) -> list[Clause]:
    """One clause for each head. A negative head is `\\+ Atom`. `value_of` evaluates arithmetic."""
    heads = term
    body: Term = "true"
    if isinstance(term, Compound) and len(term.args) == 2:
        if term.name in (":-", "<-"):
            heads, body = term.args[0], normal_body(term.args[1])
        elif term.name == "=>":
            raise InputError("single-sided rules (Head => Body) are not supported: write Head :- Body")
    if not has_functor(heads, ";", 2):
        probability, head = _weighted_head(heads, value_of)
        return [Clause(head, body, probability, number, file, line, text)]
    weighted = [_weighted_head(head, value_of) for head in operands(heads, ";")]
    alternatives = tuple([Compound("::", (weight, head)) for weight, head in weighted if weight is not None])
    if len(alternatives) < len(weighted):
        raise InputError("each head of an annotated disjunction needs a probability, as in 0.3::a; 0.7::b")
    total = sum(weight for weight, _ in weighted if isinstance(weight, float))
    if total > 1 + _ROUNDING:
        raise InputError(f"the probabilities of an annotated disjunction add up to {total:g}, which is more than 1")
    return [
        Clause(head, body, probability, number, file, line, text, alternatives, place)
        for place, (probability, head) in enumerate(weighted)
    ]


def normal_body(body: Term) -> Term:
    """With `\\+` for `not`, and `;` for `|`."""
    if not isinstance(body, Compound):
        if not isinstance(body, str | Var):
            raise InputError(f"{term_text(body)} is not a goal")
        return body
    if body.name in ("not", "\\+"):
        return Compound("\\+", (normal_body(joined(list(body.args))),))
    if len(body.args) == 2 and (body.name in _CONNECTIVES or body.name == "|"):
        return Compound(body.name.replace("|", ";"), (normal_body(body.args[0]), normal_body(body.args[1])))
    return Compound(body.name, tuple(map(_with_atom_marked, body.args)))


def _with_atom_marked(argument: Term) -> Term:
    """Only atoms match weakly, so `~"text"` can only mean `~'text'`."""
    if has_functor(argument, "~", 1) and isinstance(argument.args[0], String):
        return Compound("~", (argument.args[0].text,))
    return argument


def _weighted_head(head: Term, value_of: Callable[[Term], float]) -> tuple[Term | None, Term]:
    probability = None
    if has_functor(head, "::", 2):
        probability, head = _probability(head.args[0], value_of), head.args[1]
    if has_functor(head, "\\+", 1) or has_functor(head, "not", 1):
        return probability, Compound("\\+", (_checked(head.args[0]),))
    return probability, _checked(head)


def _checked(head: Term) -> Term:
    if not isinstance(head, str | Compound):
        raise InputError(f"{term_text(head)} cannot be the head of a clause")
    if has_functor(head, ":", 2) and any(isinstance(part, float) for part in head.args):
        raise InputError("a probability goes before the head, with two colons, as in 0.9::flies(X)")
    if has_functor(head, ",", 2) and isinstance(head.args[0], int):
        raise InputError("a probability takes a decimal point, as in 0.9::flies(X)")
    if (predicate := predicate_of(head)) in _RESERVED:
        hint = ": is there a comma in place of a full stop, or a full stop in place of a comma?" * (predicate[0] == ",")
        raise InputError(f"{predicate} is built in and cannot be defined{hint}")
    return head


def _probability(label: Term, value_of: Callable[[Term], float]) -> Term:
    if label == "?":
        raise InputError("decisions (?::) belong to DTProbLog, which is not supported")
    if isinstance(label, Compound) and label.name == "t":
        label = label.args[0]
        if isinstance(label, Var) and label.anonymous:
            raise InputError("t(_) is a weight to be learned: give a number, or run `pyreason learn --weights FILE`")
    if not is_ground(label):
        return label
    try:
        value = label if isinstance(label, float) else value_of(label)
    except InputError:
        raise InputError(f"the probability {term_text(label)} is not a number") from None
    if not 0 <= value <= 1:
        raise InputError(f"the probability {term_text(label)} is not between 0 and 1")
    return value
