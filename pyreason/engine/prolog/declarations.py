"""What the arguments of directives name."""

from collections.abc import Iterator

from pyreason.errors import InputError
from pyreason.language.terms import (
    Compound,
    Predicate,
    String,
    Term,
    Var,
    has_functor,
    make_term,
    operands,
    subterms,
)
from pyreason.language.writing import term_text

_CHANGING = frozenset({"assert", "asserta", "assertz", "retract", "retractall"})
_TABLE_MODES = frozenset({"min", "max", "sum", "first", "last", "-"})
_INDEX_MODES = frozenset({"index", "+"})


def path_text(named: Term) -> str:
    parts = [part.text if isinstance(part, String) else part for part in operands(named, "/")]
    if not all(isinstance(part, str) and "\0" not in part for part in parts):
        raise InputError(f"{term_text(named)} does not name a file")
    return "/".join(map(str, parts))


def indicated(named: Term) -> dict[Predicate, tuple[Term, ...]]:
    """The predicates of a declaration, each with its tabling modes if it has any."""
    match named:
        case tuple(items) | Compound(",", items):
            return {predicate: modes for item in items for predicate, modes in indicated(item).items()}
        case Compound("/", (str(name), int(arity))) if arity >= 0:
            return {Predicate(name, arity): ()}
        case Compound("//", (str(name), int(arity))) if arity >= 0:
            return {Predicate(name, arity + 2): ()}
        case Compound("as", (inner, _)):
            return indicated(inner)
        case Compound(name, modes) if name != "/" and all(map(_is_mode, modes)):
            plain = (Var(f"_#{place}") if mode in _INDEX_MODES else mode for place, mode in enumerate(modes))
            return {Predicate(name, len(modes)): tuple(plain)}
    raise InputError(f"expected Name/Arity or the tabling modes min, max, sum, first and last, not {term_text(named)}")


def _is_mode(term: Term) -> bool:
    return isinstance(term, Var) or term in _TABLE_MODES | _INDEX_MODES


def renamings(module: Term, imports: Term) -> Iterator[Term]:
    """A clause for each `Name/Arity as Other` in a list of imports."""
    for part in subterms(imports):
        match part:
            case Compound("as", (Compound("/", (str(name), int(arity))), str(other))) if other != name:
                args = tuple(Var(f"A{place}") for place in range(arity))
                goal = make_term(name, args)
                if has_functor(module, "library", 1):
                    goal = Compound(":", (path_text(module.args[0]).replace("/", "_"), goal))
                yield Compound(":-", (make_term(other, args), goal))


def changed_heads(term: Term) -> list[Term]:
    """The heads of the clauses that a term may assert or retract. A variable stands for any."""
    heads = []
    for part in subterms(term):
        if isinstance(part, Compound) and part.name in _CHANGING and len(part.args) == 1:
            clause = part.args[0]
            for head in operands(clause.args[0] if has_functor(clause, ":-", 2) else clause, ";"):
                heads.append(head.args[1] if has_functor(head, "::", 2) else head)
        elif isinstance(part, str) and part in _CHANGING:
            heads.append(Var("_"))
    return heads
